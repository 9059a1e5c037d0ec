import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peakscope.core.analysis.charts.building import charts_for, sources_of
from peakscope.core.analysis.findings.detecting import findings
from peakscope.core.session.equipment import DeviceInfo
from peakscope.core.session.model import Arm, KernelReport
from support.sessions import (
    ACME,
    CPU,
    H200,
    INTENSITIES,
    KIB,
    MIB,
    cache_sweep,
    curve,
    jittered,
    ok,
    result,
    roofline,
    run_of,
    session_of,
    sustained,
)

UNKNOWN = DeviceInfo(name="A table")
SIZES = [128, 256, 512, 1024, 2048, 4096]


def found(*results, device=H200):
    return findings(session_of(run_of(*results, device=device)))


def alarms(*results, device=H200):
    return [(f.kind, f.series, f.at) for f in found(*results, device=device) if f.is_alarm]


def test_a_healthy_roofline_gives_only_its_ridge():
    (ridge,) = found(roofline(4000, 56000))
    assert (ridge.kind, ridge.is_alarm, ridge.at) == ("ridge", False, 16)
    assert "below 14 ops/byte" in ridge.text


def test_a_roofline_that_falls_has_a_cliff_and_no_ridge_through_it():
    (cliff,) = found(roofline(50, 9999, lambda x, value: 120 if x >= 32 else value), device=ACME)
    assert (cliff.kind, cliff.at, cliff.is_alarm) == ("cliff", 32, True)
    assert "from 800 GFLOPS to 120 GFLOPS" in cliff.text
    assert "unroll" in cliff.text


@pytest.mark.parametrize("factor", [0.4, 2.5])
def test_a_lone_outlier_is_no_cliff(factor):
    spoilt = roofline(spoil=lambda x, value: value * factor if x == 64 else value)
    assert not alarms(spoilt, device=ACME)


def test_a_fall_within_the_spread_of_the_rounds_is_no_cliff():
    def sweep(rounds):
        points = roofline().points[:-1]
        return result(
            "roofline.fp32", "ops/byte", [*points[:-1], top, ok(256, 30000, rounds=rounds)]
        )

    top = ok(128, 64000, rounds=((64000,), (64000,)))
    assert alarms(sweep(((29000,), (31000,))))
    assert not alarms(sweep(((10000,), (60000,))))


def test_an_unfinished_sweep_is_not_judged():
    sweep = roofline(spoil=lambda x, value: 120 if x >= 32 else value)
    sweep.finished = False
    assert not found(sweep)


def test_an_fft_that_collapses_is_one_cliff_from_where_it_starts():
    (cliff,) = found(result("fft.2d", "N", curve(SIZES, [30, 50, 80, 90, 45, 18], series="fp32")))
    assert (cliff.kind, cliff.series, cliff.at) == ("cliff", "fp32", 2048)
    assert "5.0×" in cliff.text


def test_leaving_a_cache_is_expected():
    fft = result("fft.2d", "N", curve(SIZES, [40, 42, 38, 30, 16, 13], series="fp32"))
    sizes = [4 * KIB * 16**power for power in range(5)]
    copy = result("transfer", "bytes", curve(sizes, [1, 40, 60, 9, 8], "GB/s", "to device, pinned"))
    caches = cache_sweep([(32 * KIB, 300), (MIB, 100), (math.inf, 20)])
    assert not alarms(fft, copy, caches, device=CPU)
    assert alarms(copy) == [("cliff", "to device, pinned", sizes[3])]


def test_times_may_grow_with_size_but_not_jump():
    def table(values):
        return result("table", "N", curve(SIZES, values, "s", "solve"))

    assert not alarms(table([1, 1, 8, 64, 512, 4096]), device=UNKNOWN)
    assert alarms(table([1, 4, 16, 400, 1600, 6400]), device=UNKNOWN) == [("cliff", "solve", 1024)]


def test_a_stage_that_doubles_is_a_step_in_that_stage_alone():
    iterations = range(1, 21)
    y = jittered([0.3] * 4 + [0.7 - 0.012 * i for i in range(16)], 0.06)
    z = jittered([1.1] * 4 + [1.0] * 16, 0.04)
    points = curve(iterations, y, "s", "Y") + curve(iterations, z, "s", "Z")
    (step,) = found(result("table", "iteration", points), device=UNKNOWN)
    assert (step.kind, step.series, step.at) == ("step", "Y", 5)
    assert step.text.startswith("Y slows by 2.")


@pytest.mark.parametrize("interval", [0.25, 0.5])
@pytest.mark.parametrize("seed", range(5))
def test_a_competing_load_is_found_within_two_seconds(interval, seed):
    half = round(15 / interval)
    values = jittered([140] * half + [92] * half, 0.15, seed)
    ((kind, _, at),) = alarms(sustained(values, interval), device=CPU)
    assert kind == "step"
    assert abs(at - 15) <= 2


def test_a_load_that_passes_is_an_alarm_and_its_end_is_not():
    steps = [f for f in found(sustained([100] * 300 + [60] * 20 + [100] * 300)) if f.kind == "step"]
    assert [(step.at, step.is_alarm) for step in steps] == [(150.5, True), (160.5, False)]


@pytest.mark.parametrize("seed", range(10))
def test_a_noisy_but_healthy_cpu_raises_no_alarm(seed):
    noise = dict(zip(INTENSITIES, jittered([1] * len(INTENSITIES), 0.2, seed), strict=True))
    sweep = roofline(30, 150, lambda x, value: value * noise[x])
    assert not alarms(sweep, sustained(jittered([140] * 120, 0.2, seed)), device=CPU)


@pytest.mark.parametrize("count", [12, 40, 600])
def test_a_gradual_slowdown_is_drift_and_without_sensors_never_throttling(count):
    values = jittered([100 - 30 * i / count for i in range(count)], 0.005)
    assert [kind for kind, _, _ in alarms(sustained(values))] == ["drift"]


def test_throttling_needs_the_clock_to_fall_with_the_figure():
    def throttling(values, clock):
        run = sustained(values, clock=clock, power=[695] * 60, temperature=[80] * 60)
        return [f for f in found(run) if f.kind == "throttling"]

    falling, steady = [1980] * 30 + [1700] * 30, [1980] * 60
    (finding,) = throttling(falling, falling)
    assert finding.at == 15.5
    assert "1,980 MHz to 1,700 MHz" in finding.text
    assert "power limit of 700 W" in finding.text
    assert not throttling(falling, steady)
    assert not throttling(steady, falling)


def test_stability_is_the_worst_window_over_the_best():
    (note,) = found(sustained([100] * 30 + [97] * 30))
    assert (note.kind, note.is_alarm) == ("stability", False)
    assert "97%" in note.text


def spilling(value, spill_bytes, options=""):
    kernel = KernelReport(
        name="fft", source="s", registers=32, spill_bytes=spill_bytes, build_options=options
    )
    return result("fft.batched", "N", [ok(512, value, series="fp64", kernels=(kernel,))])


def test_a_spill_is_weighed_against_the_other_arm():
    free = run_of(spilling(5000, 0), arm=Arm(label="default"))
    capped = run_of(spilling(3500, 96, "-cl-nv-maxrregcount=32"), arm=Arm(label="capped"))
    (spill,) = findings(session_of(free, capped))
    assert (spill.kind, spill.run, spill.device, spill.at) == ("spill", 1, "capped", 512)
    assert spill.is_alarm
    assert "96 bytes" in spill.text
    assert "30% slower than “default”" in spill.text


def test_alone_only_a_heavy_spill_is_an_alarm():
    assert [f.is_alarm for f in found(spilling(5000, 8))] == [False]
    assert alarms(spilling(5000, 1036)) == [("spill", "fp64", 512)]


def test_a_subnormal_penalty_says_whether_flushing_helps():
    def texts(subnormal, flushed):
        rates = {"normal": 780, "subnormal": subnormal, "flushed": flushed}
        points = [ok(None, rate, series=f"fp32, {mode}") for mode, rate in rates.items()]
        return [f.text for f in found(result("subnormal", "", points)) if f.kind == "subnormal"]

    assert "195×" in texts(4, 770)[0]
    assert "gives 770 GFLOPS" in texts(4, 770)[0]
    assert "does not help" in texts(4, 4)[0]
    assert not texts(700, 770)


def test_disturbed_rounds_are_no_subnormal_penalty():
    modes = {"normal": (48, 49, 175, 196, 175), "subnormal": (64, 59, 49, 60, 60)}
    points = [
        ok(None, sorted(rates)[2], series=f"fp32, {mode}", rounds=tuple(zip(rates)))
        for mode, rates in modes.items()
    ]
    assert not [f for f in found(result("subnormal", "", points)) if f.kind == "subnormal"]


def test_needs_vectors_is_told_once():
    widths = [1, 2, 4, 8, 16]
    tests = [
        result(test, "width", curve(widths, [18, 36, 72, 144, 140]))
        for test in ("compute.fp32", "compute.fp64")
    ]
    (note,) = found(*tests, device=CPU)
    assert (note.kind, note.test, note.is_alarm) == ("needs-vectors", "compute.fp32", False)
    assert not found(result("compute.fp16", "width", curve(widths, [65, 130, 130, 130, 130])))


def test_noise_that_is_usual_on_a_cpu_is_an_alarm_on_a_gpu():
    rounds = ((80,), (90,), (100,), (110,), (120,))
    peak = result("compute.fp32", "width", [ok(x, 100, rounds=rounds) for x in (1, 2, 4)])
    assert not alarms(peak, device=CPU)
    assert [kind for kind, _, _ in alarms(peak, device=ACME)] == ["noisy"]


FIGURES = st.one_of(st.floats(-1e12, 1e12), st.sampled_from([0.0, 1.0, 2.0, 1e-300, 1e300]))


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(
    test=st.sampled_from(
        [
            "table",
            "new.test",
            "roofline.fp32",
            "memory.cache",
            "sustained",
            "compute.fp32",
            "launch",
        ]
    ),
    x_unit=st.sampled_from(["", "bytes", "s", "N"]),
    unit=st.sampled_from(["GB/s", "s", "MHz", ""]),
    figures=st.dictionaries(st.none() | st.integers(-1, 20) | FIGURES, FIGURES, max_size=16),
)
def test_any_figures_give_findings_and_drawable_charts(test, x_unit, unit, figures):
    session = session_of(run_of(result(test, x_unit, curve(figures, figures.values(), unit))))
    assert all(finding.text.endswith(".") for finding in findings(session))
    charts = charts_for(test, sources_of(session))
    assert bool(charts) == bool(figures)
    for chart in charts:
        for mark in (mark for line in chart.curves for mark in line.marks):
            for axis, place in ((chart.x, mark.x), (chart.y, mark.y)):
                assert math.isfinite(place)
                assert place > 0 or not axis.scale.name.startswith("LOG")
