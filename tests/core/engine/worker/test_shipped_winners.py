"""A search starts from what won on the same architecture, and owes it nothing."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from peakscope.core import load
from peakscope.core.benchmarks.registry import benchmark_of
from peakscope.core.benchmarks.workbench import Workbench
from peakscope.core.engine.worker import tuner
from peakscope.core.engine.worker.sampler import Sampler
from peakscope.core.library.references import find_reference
from support.measuring import points_of


def first_guesses(info, test):
    guesses = {}
    bench = Workbench(SimpleNamespace(info=info))
    for point, variant in tuner.likely_candidates(benchmark_of(test, ()), bench):
        guesses.setdefault(point.key, variant)
    return guesses


def test_a_card_starts_from_the_reference_of_its_architecture():
    [run] = load(find_reference("h100")).runs
    won = {point.key: point.variant for point in run.result("memory.stream").points}
    assert first_guesses(run.device, "memory.stream") == won
    other = replace(run.device, nvidia=replace(run.device.nvidia, compute_capability=(8, 6)))
    unknown = first_guesses(other, "memory.stream")
    assert unknown != won
    assert unknown == first_guesses(replace(run.device, nvidia=None), "memory.stream")


@pytest.mark.parametrize(
    "shipped", [{}, {"loads": 2, "pattern": "neighbours"}, {"loads": 8, "group": "x", "gone": 1}]
)
def test_a_wrong_or_stale_winner_does_not_hide_the_best(monkeypatch, shipped):
    def speed(sampler, job, scale, unit):
        return 1 + job.streams + ("-DLOADS=4" in job.kernels[0].report().build_options)

    monkeypatch.setattr(tuner, "shipped_winner", lambda *_: shipped)
    monkeypatch.setattr(Sampler, "sample", speed)
    points = points_of("memory.read", [("", 16), ("", 8)], options={"tuning": "fresh"})
    assert {(p.variant["loads"], p.variant["pattern"]) for p in points} == {(4, "streams")}
    assert (points[0].trials[0].variant["loads"] == 2) == (shipped.get("loads") == 2)
