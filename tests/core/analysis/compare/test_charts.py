import pytest
from msgspec.structs import replace

from peakscope.core.analysis.charts.chart import Role
from peakscope.core.analysis.compare.charts import overview_chart, ratio_charts
from peakscope.core.analysis.compare.comparing import compare
from peakscope.core.library.folder import Library
from peakscope.core.library.history import history, history_chart
from peakscope.core.session.equipment import Environment, Machine, Processor
from peakscope.core.session.model import Tool
from support.sessions import CPU, H200, absent, point, quick, run_of, session_of, sweep, widths


def test_a_ratio_chart_has_intervals_a_baseline_and_the_lost_points():
    new = session_of(run_of(sweep("compute.fp32", {1: 30_000.0, 2: absent(2), 4: 60_000.0})))
    (chart,) = ratio_charts("compute.fp32", compare([session_of(run_of(widths())), new]))
    (curve,) = chart.curves
    assert [(m.x, m.y) for m in curve.marks] == [(1, pytest.approx(0.5)), (4, pytest.approx(1))]
    assert all(mark.spread[0] < mark.y < mark.spread[1] for mark in curve.marks)
    assert [(gap.x, gap.status) for gap in curve.gaps] == [(2, "failed")]
    assert [(guide.role, guide.y) for guide in chart.guides] == [(Role.BASELINE, 1)]


def test_many_named_bars_are_shared_out_so_that_their_names_fit():
    names = [f"{number}, {mode}" for number in ("fp32", "fp64") for mode in "abc"]
    bars = {name: point(None, 600.0, series=name) for name in names}
    both = [session_of(run_of(sweep("compute.matrix", bars, x_unit=""))) for _ in range(2)]
    charts = ratio_charts("compute.matrix", compare(both))
    assert [list(chart.x.categories) for chart in charts] == [names[:3], names[3:]]
    assert [len(chart.curves[0].marks) for chart in charts] == [3, 3]
    assert [chart.title for chart in charts] == ["Tensor cores: fp32", "Tensor cores: fp64"]


def test_a_ratio_plot_of_several_series_names_the_one_run_that_has_them():
    def streaming(name):
        points = {series: point(4, 100.0, "GB/s", series) for series in ("copy", "triad")}
        return session_of(run_of(widths(), sweep("memory.stream", points)), name=name)

    comparison = compare(
        [streaming("Base"), session_of(run_of(widths()), name="Short"), streaming("Long")]
    )
    [chart] = ratio_charts("memory.stream", comparison)
    [note] = chart.notes
    assert "Long" in note


def test_compared_runs_keep_the_processor_that_their_limits_and_cache_names_need():
    host = Environment(processor=Processor(physical_cores=2, cache_bytes=(2**15, 2**19)))
    comparison = compare([quick(device=CPU, environment=host) for _ in range(2)])
    assert [source.environment for source in comparison.sides] == [host, host]


def test_the_overview_puts_the_worst_test_first():
    chart = overview_chart(compare([quick(), quick(0.8)]).pairs[0])
    bars = [(curve.label, mark.x, mark.text) for curve in chart.curves for mark in curve.marks]
    assert bars == [("clear change", 0, "−20.0%"), ("no clear change", 1, "+0.0%")]


@pytest.mark.parametrize(("worst", "more"), [(40.0, ""), (10.0, " and at most by 9.0×")])
def test_a_typical_slowdown_does_not_hide_a_far_worse_one(worst, more):
    def measured(*values):
        return session_of(run_of(*map(widths, "abc", values)))

    (pair,) = compare([measured(90.0, 90.0, 90.0), measured(45.0, 45.0, worst)]).pairs
    assert pair.sentences[0] == f"All 3 tests are slower, typically by 2.0×{more}."


def test_a_test_that_moved_both_ways_counts_once_and_its_bars_say_what_the_text_does():
    def measured(slow, fast):
        mixed = sweep("mixed", {1: slow, 2: 90.0, 4: fast})
        return session_of(run_of(mixed, widths("a", fast), widths("b", fast), widths("still")))

    (pair,) = compare([measured(90.0, 90.0), measured(30.0, 180.0)]).pairs
    assert pair.sentences[0] == (
        "2 of 4 tests are faster, typically by 2.0×; 1 is mixed and 1 shows no clear change."
    )
    chart = overview_chart(pair)
    bars = [(chart.x.categories[mark.x], mark.text) for mark in chart.curves[0].marks]
    assert bars[0] == ("mixed, 1 point", "3.0× slower")
    assert len(bars) == 4
    for name, text in bars:
        assert any(s.startswith(f"{name.partition(',')[0]} is {text}") for s in pair.sentences)


def test_between_devices_best_is_set_against_best():
    def measured(device, figures):
        return session_of(
            run_of(sweep("compute.fp32", figures), widths("memory.read"), device=device)
        )

    cpu, gpu = measured(CPU, {1: 10.0, 16: 200.0}), measured(H200, {1: 6e4, 16: 5e4})
    (pair,) = compare([cpu, gpu]).pairs
    assert pair.sentences[0].endswith("300× faster, with a best of 60.0 TFLOPS against 200 GFLOPS.")
    assert [mark.text for mark in overview_chart(pair).curves[0].marks] == ["300× faster"]


def test_history_follows_one_device_and_marks_its_driver_changes():
    library, updated = Library(), replace(H200, driver="590.2")
    for each in (
        quick(1.0, hour=0),
        quick(0.9, updated, hour=2),
        quick(0.8, updated, hour=3),
        quick(0.1, CPU, hour=1),
        quick(0.2, replace(H200, position=1), hour=1),
        quick(0.3, hour=1, tool=Tool(name="clpeak")),
        session_of(run_of(replace(widths(value=4.0), finished=False)), hour=1),
    ):
        library.add(each)
    chart = history_chart(history(library.entries().entries, H200, "compute.fp32", Machine()))
    marks = [mark for curve in chart.curves for mark in curve.marks]
    assert [mark.y for mark in marks] == pytest.approx([60_000, 54_000, 48_000])
    (marker,) = chart.guides
    assert marker.label == "driver 590.2"
    assert marks[0].x < marker.x < marks[1].x


@pytest.mark.parametrize(
    ("drivers", "markers"),
    [(("3.1", "3.0"), []), (("3.0", "3.1", "3.0"), []), (("3.1", "7.1", "7.1"), ["driver 7.1"])],
)
def test_history_marks_an_upgrade_of_pocl_but_not_two_side_by_side(drivers, markers):
    library = Library()
    for hour, driver in enumerate(drivers):
        library.add(quick(float(driver), replace(CPU, driver=driver), hour=hour))
    chart = history_chart(history(library.entries().entries, CPU, "compute.fp32", Machine()))
    assert [marker.label for marker in chart.guides] == markers
    assert len({curve.colour_key for curve in chart.curves}) == 2
    if len(drivers) == 3:
        figure = f"{60 * float(drivers[-1]):.0f} TFLOPS"
        assert chart.notes[0].count(figure) == 2


def test_history_marks_a_new_method_and_draws_no_trend_across_it():
    library, notes = Library(), []
    for hour, (revision, value) in enumerate([(1, 100.0), (1, 100.0), (2, 200.0), (2, 202.0)]):
        library.add(session_of(run_of(widths(value=value, revision=revision)), hour=hour))
        chart = history_chart(history(library.entries().entries, H200, "compute.fp32", Machine()))
        notes += chart.notes
    assert [marker.label for marker in chart.guides] == ["method revision 2"]
    assert notes[2].startswith("The method was revised")
    assert notes[3].endswith("by the same method, is 200 GFLOPS.")
