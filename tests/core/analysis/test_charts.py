import math

import pytest
from msgspec.structs import replace

from peakscope.core.analysis.charts.building import charts_for, sources_of
from peakscope.core.analysis.charts.chart import Form, Role, Scale
from peakscope.core.session.model import Status
from support.sessions import (
    CPU,
    H200,
    KIB,
    MIB,
    absent,
    cache_sweep,
    curve,
    ok,
    result,
    roofline,
    run_of,
    session_of,
    sustained,
)

HOPPER = [(256 * KIB, 30000), (32 * MIB, 7000), (math.inf, 4000)]


def charts(*runs):
    return charts_for(runs[0].results[0].test, sources_of(session_of(*runs)))


def guides(chart, role):
    return [guide for guide in chart.guides if guide.role is role]


def test_a_chart_that_one_source_fills_alone_says_whose_it_is():
    points = [ok(4, 4000, "GB/s", series) for series in ("copy", "triad")]
    alone = run_of(result("memory.stream", "width", points))
    assert charts(alone)[0].notes == ()
    assert "H200" in charts(alone, run_of(roofline(), device=CPU))[0].notes[0]


def test_widths_are_overlaid_with_spread_reasons_and_the_limit():
    fast = ok(4, 66000, rounds=((65000,), (66000,), (66500,)))
    gpu = run_of(result("compute.fp32", "width", [fast, absent(1)]))
    cpu = run_of(result("compute.fp32", "width", [ok(1, 20)]), device=CPU)
    (chart,) = charts(gpu, cpu)
    assert (chart.form, chart.x.categories) == (Form.BARS, ("1", "4"))
    assert [line.label for line in chart.curves] == ["NVIDIA H200", "AMD EPYC 7B13"]
    assert chart.curves[0].colour_key != chart.curves[1].colour_key
    (mark,) = chart.locate("", 4)
    assert (mark.x, mark.spread) == (1, (65000, 66500))
    assert "failed: wrong answer" in chart.curves[0].gaps[0].hover
    assert round(guides(chart, Role.LIMIT)[0].y) == 66908


@pytest.mark.parametrize(("value", "word"), [(66000, "limit"), (70000, "nominal")])
def test_a_limit_that_turbo_passed_is_called_nominal(value, word):
    (chart,) = charts(run_of(result("compute.fp32", "width", [ok(4, value)])))
    assert guides(chart, Role.LIMIT)[0].label == f"{word} 66.9 TFLOPS"


def test_a_test_that_a_device_lacks_says_why():
    points = [absent(x, Status.UNSUPPORTED, "not offered by this driver") for x in (1, 2)]
    (chart,) = charts(run_of(result("compute.fp16", "width", points)))
    assert chart.notes == ("NVIDIA H200: unsupported. not offered by this driver",)


def test_the_roofline_has_roofs_ridge_cache_roofs_and_a_bandwidth_chart():
    main, bandwidth = charts(run_of(roofline(4000, 64000), cache_sweep(HOPPER)))
    assert (main.x.scale, main.y.scale) == (Scale.LOG2, Scale.LOG10)
    slope, flat = guides(main, Role.ROOF)
    assert (slope.start, slope.end, flat.end) == ((0.25, 1000), (16, 64000), (256, 64000))
    assert guides(main, Role.RIDGE)[0].x == 16
    assert [roof.label[:2] for roof in guides(main, Role.CACHE_ROOF)] == ["L1", "L2"]
    assert "2.00 TB/s" in main.locate("", 32)[0].hover
    assert (bandwidth.y.unit, bandwidth.locate("", 32)[0].y) == ("GB/s", 2000)


def test_no_roof_is_fitted_through_a_cliff():
    main, _ = charts(run_of(roofline(50, 9999, lambda x, value: 120 if x >= 32 else value)))
    (slope,) = main.guides
    assert slope.end == (16, 800)
    assert "cliff at 32 ops/byte" in main.notes[0]


def test_cache_levels_are_labelled():
    (chart,) = charts(run_of(cache_sweep(HOPPER)))
    labels = [guide.label for guide in guides(chart, Role.PLATEAU)]
    assert labels == ["L1 to 256 KiB", "L2 to 32 MiB", "memory"]


def test_each_unit_gets_a_chart_with_the_figures_first():
    run = sustained([100] * 4, temperature=[60] * 4, power=[300] * 4)
    run.points.reverse()
    assert [chart.y.unit for chart in charts(run_of(run))] == ["GFLOPS", "W", "°C"]


def test_a_long_timeline_is_thinned_but_keeps_its_dips_and_places():
    values = [100.0] * 2400
    values[1001] = 10
    (chart,) = charts(run_of(sustained(values)))
    assert len(chart.curves[0].marks) <= 400
    (mark,) = chart.locate("compute", 501.0)
    assert mark.spread == (10, 100)


@pytest.mark.parametrize("devices", [1, 2, 8])
def test_many_series_are_shared_out_and_none_is_lost(devices):
    series = [
        f"{way} device, {memory}{mode}"
        for way in ("to", "from")
        for memory in ("pageable", "pinned")
        for mode in ("", ", non-blocking")
    ]
    series += ["both ways, pinned", "map to read", "map to write", "copy from mapped", "copy to"]
    points = [ok(size, 5, "GB/s", name) for name in series for size in (4096, 8192)]
    runs = [
        run_of(result("transfer", "bytes", points), device=replace(H200, position=position))
        for position in range(devices)
    ]
    drawn = charts(*runs)
    assert sum(len(chart.curves) for chart in drawn) == 13 * devices
    assert len({chart.title for chart in drawn}) == len(drawn)
    for chart in drawn:
        assert len({(line.colour_key, line.style) for line in chart.curves}) == len(chart.curves)
        assert len(chart.curves) <= 8


def test_series_without_x_are_bars():
    launch = result("launch", "", [ok(None, 22, "us", "round trip"), ok(None, 2, "us", "queued")])
    (alone,) = charts(run_of(launch))
    assert (alone.form, alone.x.categories) == (Form.RANKED_BARS, ("round trip", "queued"))
    assert alone.curves[0].marks[0].text == "22.0 µs"
    (both,) = charts(run_of(launch), run_of(launch, device=CPU))
    assert (both.form, [len(line.marks) for line in both.curves]) == (Form.BARS, [2, 2])


@pytest.mark.parametrize("test", ["table", "from.the.future"])
@pytest.mark.parametrize(
    ("xs", "scale"), [([1, 2, 4, 8, 16], Scale.LOG2), ([0, 10, 20, 30, 40], Scale.LINEAR)]
)
def test_tables_and_unknown_tests_plot_on_a_fitting_axis(test, xs, scale):
    (chart,) = charts(run_of(result(test, "threads", curve(xs, [5, 4, 3, 2, -1], "", "gain"))))
    assert (chart.x.label, chart.x.scale, len(chart.curves[0].marks)) == ("threads", scale, 5)


def test_a_roofline_whose_bandwidth_would_overflow_still_plots():
    sweep = result("roofline.fp32", "ops/byte", curve([1e-300, 1.0], [1e300, 1.0], "GFLOPS"))
    assert len(charts_for("roofline.fp32", sources_of(session_of(run_of(sweep))))) == 1


def test_overlaid_series_of_widths_stay_bars():
    points = [ok(x, 9.0, "GB/s", name) for name in ("write", "copy", "triad") for x in (1, 2)]
    runs = [run_of(result("memory.stream", "width", points), device=each) for each in (H200, CPU)]
    assert [chart.form for chart in charts(*runs)] == [Form.BARS] * 3


@pytest.mark.parametrize("status", [Status.CANCELLED, Status.FAILED])
def test_a_test_over_time_that_was_cut_short_is_marked_where_it_ended(status):
    points = [*curve([10, 11, 12], [30, 31, 30], "GB/s"), absent(0.0, status, unit="GB/s")]
    (chart,) = charts(run_of(result("health.memory", "s", points)))
    (gap,) = chart.curves[0].gaps
    assert (gap.x, gap.status) == (12, status) and "0 s" not in gap.hover
