import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peakscope.core.analysis.charts.chart import Axis, Scale
from peakscope.gui.plots.ruler import Ruler


def labels(scale, unit, values, room, **more):
    ruler = Ruler(Axis(label="It", unit=unit, scale=scale, **more), values, (0.04, 0.04))
    return ruler.title, [text for _, text in ruler.ticks(0, 1, room)]


@pytest.mark.parametrize(
    ("scale", "unit", "values", "room", "expected"),
    [
        (Scale.LOG2, "bytes", [2**10, 2**30], 5, ["1 KiB", "32 KiB", "1 MiB", "32 MiB", "1 GiB"]),
        (Scale.LOG2, "ops/byte", [0.25, 64], 5, ["0.25", "1", "4", "16", "64"]),
        (Scale.LOG10, "GFLOPS", [9, 210], 6, ["10", "20", "50", "100", "200"]),
        (Scale.LOG10, "GFLOPS", [1, 1000], 4, ["1", "10", "100", "1,000"]),
        (Scale.LOG10, "ns", [61, 79], 4, ["65", "70", "75"]),
        (Scale.LINEAR, "iteration", [1, 3], 10, ["1", "2", "3"]),
        (Scale.LINEAR, "", [1, 2, 3], 10, ["1", "2", "3"]),
        (Scale.LOG2, "N", [2**16, 2**24], 4, ["65,536", "1,048,576", "16,777,216"]),
        (Scale.LINEAR, "×", [0.1, 0.3], 3, ["0.1×", "0.2×", "0.3×"]),
    ],
)
def test_ticks_are_round(scale, unit, values, room, expected):
    assert labels(scale, unit, values, room)[1] == expected


def test_the_title_names_the_multiple_that_the_ticks_use():
    assert labels(Scale.LINEAR, "GFLOPS", [66000], 4, from_zero=True) == (
        "It (TFLOPS)",
        ["0", "20", "40", "60"],
    )
    assert labels(Scale.LINEAR, "s", [0.004], 3, from_zero=True) == ("It (ms)", ["0", "2", "4"])


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from([Scale.LINEAR, Scale.LOG2, Scale.LOG10, Scale.DATE]),
    st.sampled_from(["", "GB/s", "s", "bytes"]),
    st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=3),
    st.integers(0, 12),
    st.booleans(),
)
def test_any_figures_get_a_range_and_ticks_within_it(scale, unit, values, room, from_zero):
    ruler = Ruler(Axis(label="", unit=unit, scale=scale, from_zero=from_zero), values, (0.04, 0.04))
    assert all(0 <= ruler.place(value) <= 1 for value in values)
    ticks = ruler.ticks(0, 1, room)
    assert len(ticks) <= max(room, 2)
    assert all(-0.01 <= place <= 1.01 for place, _ in ticks)
