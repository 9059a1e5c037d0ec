"""Users' kernels and imported tables on a measured roofline, from made-up times."""

from importlib.resources import files

import pytest
from msgspec.structs import replace

from peakscope import core
from peakscope.core.analysis.charts.building import charts_for, sources_of
from peakscope.core.analysis.charts.chart import Role
from peakscope.core.analysis.compare.lineup import Lineup
from peakscope.core.analysis.compare.noise import learn_noise
from peakscope.core.analysis.findings.detecting import findings
from peakscope.core.analysis.placing import roofline_of
from peakscope.core.report.export.csv import to_csv
from peakscope.core.report.summary import sections
from peakscope.core.session.file import save_session
from peakscope.core.session.model import Point, Result, Status
from peakscope.core.session.own_kernel import Work
from support.command import in_process

H200 = files("peakscope.resources") / "reference" / "nvidia-h200.peakscope.json"
BYTES = 12 * 2**24


def with_kernel(share, operations=2**25, edition="a", cached=False, unverified=False, id="0"):
    """A real H200's roofline, and a kernel at `share` of its bandwidth."""
    session = core.load(H200)
    run = session.runs[0]
    time = BYTES / (share * roofline_of(run, "fp32").bandwidth) / 1e3
    work = Work(arithmetic="fp32", operations=operations, bytes=BYTES, may_be_cached=cached)
    rounds = tuple((time * (1 + step / 1000),) for step in range(-2, 3))
    large = Point(
        x=2**24,
        unit="us",
        status=Status.OK,
        value=time,
        rounds=rounds,
        work=work,
        unverified=unverified,
    )
    small = replace(large, x=2**10, value=2.0, rounds=((2.0,),) * 5, work=None)
    own = Result(
        test="kernel.saxpy", revision=1, edition=edition, x_unit="N", points=[small, large]
    )
    run.results = [run.result("roofline.fp32"), own]
    return replace(session, id=id)


def said(session):
    return " ".join(found.text for found in findings(session) if found.test == "kernel.saxpy")


def test_the_lower_roof_is_named_and_a_growing_time_is_no_cliff():
    assert said(with_kernel(0.8)).startswith("saxpy at N = 16,777,216 is limited by memory, at 80%")
    assert "limited by arithmetic" in said(with_kernel(0.05, operations=100 * BYTES))
    assert "Nothing passes a roof" in said(with_kernel(2))
    assert not any(found.is_alarm for found in findings(with_kernel(0.8)))


def test_what_may_fit_in_a_cache_is_not_called_limited_by_memory():
    text = said(with_kernel(0.9, cached=True))
    assert "may fit in a cache" in text
    assert "limited by" not in text


@pytest.mark.parametrize("tests", [(), ("kernel",)])
def test_compare_says_where_it_is_and_where_it_was(tests):
    comparison = core.compare(with_kernel(0.8), with_kernel(0.49, id="1"), tests=tests)
    assert "is limited by memory, at 49% of the roof; it was 80%." in comparison.sentences[1]


def test_five_percent_more_work_fails_the_gate_on_a_steady_gpu():
    comparison = core.compare(with_kernel(0.9), with_kernel(0.9 / 1.05, edition="b", id="1"))
    assert [row.x for row in comparison.rows if row.verdict == "slower"] == [2**24]
    assert comparison.status == 1


def test_edits_teach_no_noise():
    edits = [with_kernel(0.5 + n / 50, edition=str(n), id=str(n)) for n in range(5)]
    run = edits[0].runs[0]
    repeats = learn_noise(edits).repeats(edits[0], run)
    assert repeats.of(run.results[0])
    assert not repeats.of(run.results[1])


def test_unverified_figures_are_marked_everywhere(tmp_path):
    session, path, csv = with_kernel(0.8, unverified=True), tmp_path / "s.json", tmp_path / "s.csv"
    save_session(session, path)
    csv.write_text(to_csv([session]))
    assert core.load(csv).results[1].points[1].unverified
    assert all("unverified" in c.title for c in charts_for("kernel.saxpy", sources_of(session)))
    assert "unverified" in sections([session], ["H200"])[-1].verdict.text
    assert "µs (unverified)" in in_process("show", path).stdout
    gate = in_process("compare", path, path, "--fail-on-regression").stdout
    assert "same (unverified)" in gate
    assert "2 of them unverified" in gate


def test_side_by_side_a_smaller_size_does_not_pass_for_a_faster_device():
    whole, short = with_kernel(0.8, unverified=True), with_kernel(0.8, id="1")
    del short.results[1].points[1]
    lineup = Lineup([whole, short])
    figures = lineup.figures(*lineup.main_of("kernel.saxpy")).values()
    assert [each.marks for each in figures] == [("unverified",), ("not comparable",)]


def test_a_tables_points_sit_on_the_roofline_beside_them(tmp_path):
    (table := tmp_path / "t.csv").write_text("intensity (flop/byte),blur (GFLOPS)\n4,9260\n")
    comparison = core.compare(core.load(H200), core.load(table))
    assert "blur at 4 ops/byte is limited by memory, at 50% of the roof" in comparison.sentences[0]
    chart = charts_for("table", comparison.sides)[0]
    assert [(mark.x, mark.y) for mark in chart.curves[0].marks] == [(4, 9260)]
    assert sum(guide.role is Role.ROOF for guide in chart.guides) == 2
