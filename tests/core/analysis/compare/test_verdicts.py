import math
from itertools import combinations

import pytest
from msgspec.structs import replace

from peakscope.core.analysis.compare.comparing import compare
from peakscope.core.analysis.compare.comparison import Cause
from peakscope.core.analysis.compare.noise import Basis
from peakscope.core.analysis.compare.verdicts import Estimate, Term, Verdict, judge, total
from peakscope.core.errors import PeakscopeError
from peakscope.core.session.equipment import DeviceInfo
from peakscope.core.session.model import Arm, Result, Status, Tool
from support.sessions import (
    CPU,
    H200,
    absent,
    noisy,
    point,
    quick,
    run_of,
    session_of,
    sweep,
    widths,
)

MANY_TESTS = ("compute.fp32", *(f"other.{number}" for number in range(23)))


def verdicts(comparison, test="compute.fp32"):
    return {row.verdict for row in comparison.rows if row.test == test}


def fft_log(version, figures):
    sizes = dict(zip((128, 256, 512, 1024, 2048, 4096), figures, strict=True))
    fft = sweep("fft.2d", sizes, "N", revision=0, series="fp32", scatter=())
    tool = Tool(name="FFT library", version=version)
    return session_of(run_of(fft, device=DeviceInfo(name="Some card")), tool=tool, settings=None)


@pytest.mark.parametrize(
    ("speed", "verdict"),
    [(1 / 1.05, "slower"), (1.06, "faster"), (1.0, "same")],
)
def test_gpu_verdicts(speed, verdict):
    comparison = compare([quick(), quick(speed)])
    assert verdicts(comparison) == {verdict}
    assert verdicts(comparison, "memory.read") == {"same"}
    assert comparison.has_regression == (verdict == "slower")


@pytest.mark.parametrize("change", [{"name": "GeForce RTX 3070"}, {"shares_host_memory": True}])
def test_a_gpu_whose_clock_follows_its_temperature_may_drift(change):
    card = replace(H200, **change)
    assert verdicts(compare([quick(device=card), quick(0.96, card)])) == {"unclear"}
    assert verdicts(compare([quick(device=card), quick(0.9, card)])) == {"slower"}


def test_a_cpu_at_half_speed_is_slower_but_its_usual_drift_is_not():
    base = quick(device=CPU)
    assert verdicts(compare([base, quick(0.5, CPU)])) == {"slower"}
    assert verdicts(compare([base, quick(0.82, CPU)])) == {"unclear"}


def test_equal_figures_are_not_the_same_where_noise_could_hide_a_change():
    comparison = compare([quick(device=CPU), quick(device=CPU)])
    assert verdicts(comparison) == {"unclear"}
    assert "noise could hide" in comparison.sentences[0]
    assert "assumed" in comparison.pairs[0].noise_note


def test_a_longer_time_is_a_ratio_below_one():
    base, new = (session_of(run_of(widths("stage", value, unit="s"))) for value in (1.0, 2.0))
    row = compare([base, new]).rows[0]
    assert (row.ratio, row.verdict) == (pytest.approx(0.5), "slower")
    assert row.low < 0.5 < row.high


def test_single_figures_give_the_lead_sentence():
    old = fft_log("1", (30, 50, 80, 110, 145, 128))
    new = fft_log("2", (31, 44, 83, 92, 50, 20))
    comparison = compare([old, new])
    assert [row.x for row in comparison.rows if row.verdict == "slower"] == [2048, 4096]
    assert comparison.sentences[0].endswith(
        "is 2.9 to 6.4× slower from 2048² up; smaller sizes show no clear change."
    )
    assert "FFT library 1 and FFT library 2" in comparison.warnings[0]


@pytest.mark.parametrize(
    ("slow", "words"),
    [
        ((1, 2), "20% slower up to width 2; wider widths are the same."),
        ((2, 4), "20% slower from width 2 to width 4; other widths are the same."),
        ((1, 16), "20% slower at width 1 and width 16; other widths are the same."),
        ((1, 2, 4, 8), "20% slower up to width 8; the other point is the same."),
        ((1, 2, 4, 8, 16), "20% slower at all 5 widths."),
    ],
)
def test_sentences_say_where(slow, words):
    figures = {x: 48_000.0 if x in slow else 60_000.0 for x in (1, 2, 4, 8, 16)}
    comparison = compare(
        [session_of(run_of(widths())), session_of(run_of(sweep("compute.fp32", figures)))]
    )
    assert comparison.sentences[0].endswith(words)


def test_false_alarms_stay_rare_among_many_points():
    runs = [noisy(seed, 0.007, MANY_TESTS[:8], points=10) for seed in range(60)]
    pairs = [compare(pair) for pair in zip(runs[::2], runs[1::2], strict=True)]
    assert sum(any(r.p_value < 0.05 for r in each.rows) for each in pairs) > 15
    alarms = [{row.verdict for row in each.rows} & {"faster", "slower"} for each in pairs]
    assert sum(map(bool, alarms)) <= 2


def test_five_percent_in_one_test_is_found_among_a_standard_run():
    base = noisy(1, 0.001, MANY_TESTS, points=15)
    new = noisy(2, 0.001, MANY_TESTS, points=15, slowed={"compute.fp32": 0.957})
    slower = {row.test for row in compare([base, new]).rows if row.verdict == "slower"}
    assert slower == {"compute.fp32"}


def test_intervals_and_degrees_of_freedom_match_the_tables():
    (judgement,) = judge([Estimate("a", 0.2228, Term(0.01, 10))])
    assert judgement.p_value == pytest.approx(0.05, abs=1e-4)
    assert judgement.low == pytest.approx(1, abs=1e-4)
    assert total(Term(1, 4), Term(1, 4)) == (2, 8)
    assert total(Term(1), Term(1)).degrees == math.inf


def test_a_sure_but_tiny_change_raises_no_alarm():
    assert judge([Estimate("a", -0.01, Term(1e-8))])[0].verdict is Verdict.SAME


def test_scattered_rounds_make_a_change_unclear_but_one_bad_round_does_not():
    def verdicts_with(scatter):
        new = session_of(run_of(widths(value=54_000.0, scatter=scatter)))
        return verdicts(compare([session_of(run_of(widths())), new]))

    assert verdicts_with((-0.3, -0.2, 0, 0.2, 0.3)) == {"unclear"}
    assert verdicts_with((-0.7, -0.001, 0, 0.001, 0.002)) == {"slower"}


def test_host_timed_tests_and_cache_edges_get_more_room():
    def measured(speed):
        launch = Result(test="launch", points=[point(None, 20 / speed, "us", "round trip")])
        levels = {1: 900 * speed, 2: 900 * speed, 4: 900 * speed, 8: 500 * speed, 16: 200 * speed}
        return session_of(run_of(launch, sweep("memory.cache", levels, "bytes", unit="GB/s")))

    rows = compare([measured(1), measured(0.88)]).rows
    assert [(row.test, row.x) for row in rows if row.verdict == "slower"] == [
        ("memory.cache", 1),
        ("memory.cache", 2),
    ]


def test_interleaved_arms_are_judged_more_finely_than_separate_runs():
    first = run_of(widths(value=100.0), device=CPU, arm=Arm(label="usual"))
    second = run_of(widths(value=82.0), device=CPU, arm=Arm(label="capped"))
    experiment = compare([session_of(first, second)])
    assert {(r.verdict, r.basis) for r in experiment.rows} == {("slower", Basis.INTERLEAVED)}
    assert experiment.pairs[0].title == "capped against usual"
    assert verdicts(compare([session_of(first), session_of(second)])) == {"unclear"}


def test_points_without_a_ratio_are_reported():
    base = session_of(
        run_of(sweep("compute.fp32", {1: 9.0, 2: 9.0, 4: 9.0, 8: absent(8), 16: 9.0}))
    )
    figures = {1: 9.0, 2: absent(2), 8: 9.0, 16: absent(16, Status.UNSUPPORTED)}
    comparison = compare([base, session_of(run_of(sweep("compute.fp32", figures)))])
    assert {each.x: each.cause for each in comparison.unmatched} == {
        2: Cause.FAILED,
        4: Cause.MISSING,
        8: Cause.ADDED,
        16: Cause.UNSUPPORTED,
    }
    assert comparison.has_regression
    assert comparison.sentences[0] == "1 point of Single precision (fp32) failed in the new run."


def test_what_another_device_never_had_is_no_loss():
    figures = {1: 60_000.0, 2: absent(2, Status.UNSUPPORTED)}
    other = run_of(sweep("compute.fp32", figures), device=DeviceInfo(name="Other", kind="gpu"))
    assert not compare([session_of(run_of(widths())), session_of(other)]).has_regression


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (point(1, 5.0, "", scatter=()), point(1, 9.0, "", scatter=())),
        (point(1, 5.0, "s"), point(1, 5.0, "GB/s")),
        (point(1, 0.0, scatter=()), point(1, 5.0)),
        (point(1, -3.0, scatter=()), point(1, 5.0)),
        (point(1, 1e-300, scatter=()), point(1, 1e300, scatter=())),
    ],
)
def test_figures_that_have_no_ratio(old, new):
    comparison = compare([session_of(run_of(sweep("table", {1: each}))) for each in (old, new)])
    assert not comparison.rows
    assert comparison.unmatched[0].cause is Cause.INCOMPARABLE


def test_a_sustained_load_is_compared_whole_and_without_its_sensors():
    def load(speed, offset):
        times = [second + offset for second in range(20)]
        points = [point(t, 900 * speed, series="compute", scatter=(0,)) for t in times]
        points += [point(t, 70, "°C", "temperature", scatter=()) for t in times]
        return session_of(run_of(Result(test="sustained", x_unit="s", points=points)))

    comparison = compare([load(1, 0.1), load(0.9, 0.3)])
    assert [(r.series, r.x, r.verdict) for r in comparison.rows] == [("compute", None, "slower")]
    assert not comparison.unmatched


def test_another_tool_or_method_revision_is_warned_of():
    base = quick()
    assert not compare([base, quick(tool=replace(base.tool, version="1.1"))]).warnings
    assert "different tools" in compare([base, quick(tool=Tool(name="clpeak"))]).warnings[0]
    revised = compare([session_of(run_of(widths())), session_of(run_of(widths(revision=2)))])
    assert "method revision differs" in revised.warnings[0]
    assert [each.values for each in revised.differences] == [("1", "2")]


def test_a_revision_that_differs_in_one_pair_of_several_names_that_pair():
    runs = (session_of(run_of(widths(revision=revision))) for revision in (2, 2, 1))
    comparison = compare(list(runs))
    (warning,) = comparison.warnings
    assert warning.startswith(f"{comparison.pairs[1].title}: The method revision differs")


def test_tests_that_were_revised_together_get_one_warning_and_one_difference():
    def revised(*revisions):
        tests = ("compute.fp32", "compute.fp64", "compute.fp16")
        return session_of(
            run_of(*(widths(t, revision=r) for t, r in zip(tests, revisions, strict=True)))
        )

    every = compare([revised(1, 1, 1), revised(2, 2, 2)])
    (warning,) = every.warnings
    assert warning.startswith("The method revision differs for every test.")
    assert [(d.label, d.values) for d in every.differences] == [("Method revision", ("1", "2"))]
    (some,) = compare([revised(1, 1, 1), revised(2, 2, 1)]).differences
    assert some.label == "Method revision of compute.fp32 and compute.fp64"


def test_a_verdict_does_not_depend_on_which_other_sessions_are_compared():
    base, *others = [noisy(seed, 0.03) for seed in range(4)]
    for one, other in combinations(others, 2):
        together = compare([base, one, other]).pairs[0]
        assert together.tally == compare([base, one]).pairs[0].tally


def test_nothing_to_compare():
    for sessions in ([], [session_of(run_of(widths()))]):
        with pytest.raises(PeakscopeError, match="nothing to compare"):
            compare(sessions)


def test_a_virtual_cpu_needs_a_larger_change_in_memory_than_in_arithmetic():
    def judged(device):
        before, after = (
            session_of(
                run_of(
                    widths("memory.read", value, unit="GB/s"), widths(value=value), device=device
                )
            )
            for value in (56.0, 33.0)
        )
        return {row.test: row.verdict for row in compare([before, after]).rows}

    assert judged(CPU) == {"memory.read": "slower", "compute.fp32": "slower"}
    virtual = replace(CPU, virtual=True)
    assert judged(virtual) == {"memory.read": "unclear", "compute.fp32": "slower"}


def test_the_broader_movement_leads():
    names = [f"other.{number}" for number in range(8)]
    before = session_of(run_of(*(widths(name, 100.0) for name in names)))
    after = session_of(
        run_of(*(widths(name, 50.0 if name < "other.3" else 200.0) for name in names))
    )
    assert compare([before, after]).sentences[0].startswith("5 of 8 tests are faster")


def test_a_pinned_copy_in_shared_memory_is_as_unsteady_as_any_by_the_host():
    def judged(device):
        sweeps = (
            sweep("transfer", {2**28: rate}, "bytes", unit="GB/s", series="to device, pinned")
            for rate in (20.0, 15.0)
        )
        return verdicts(compare([session_of(run_of(s, device=device)) for s in sweeps]), "transfer")

    assert judged(H200) == {"slower"}
    assert judged(replace(H200, shares_host_memory=True)) == {"unclear"}


@pytest.mark.parametrize(("virtual", "is_called"), [(True, False), (False, True)])
def test_other_guests_may_move_the_edge_of_a_virtual_cpus_last_cache(virtual, is_called):
    def with_edge(edge):
        figures = {2**power: 17.0 if power <= edge else 160.0 for power in range(16, 30)}
        latency = sweep("memory.latency", figures, x_unit="bytes", unit="ns")
        return session_of(run_of(latency, device=replace(CPU, virtual=virtual)))

    rows = compare([with_edge(24), with_edge(22)]).rows
    assert any(row.verdict is Verdict.SLOWER for row in rows) == is_called
