"""Sampling and warm-up end early only where more could change nothing. Times are faked."""

import math
import random
import statistics
from itertools import chain, cycle, repeat
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from peakscope.core.backends.base import Clock
from peakscope.core.benchmarks.presets import effort_of
from peakscope.core.engine.worker import rounds
from peakscope.core.engine.worker.host_dips import DipWatch
from peakscope.core.engine.worker.sampler import Sampler
from peakscope.core.session.model import Arm, Settings
from support import measuring
from support.measuring import cpu, open_cpu, points_of

FLOAT16 = [("", 16)]


@pytest.fixture
def by_default(monkeypatch):
    """The preset's own rounds."""
    monkeypatch.delitem(measuring.SMALL, "rounds")


def samples_in_rounds(monkeypatch, factors, **settings):
    """`factors` scale the time of each sample of the rounds."""
    take_round = Sampler.round

    def scripted(sampler, tuned, unit):
        with monkeypatch.context() as patch:
            patch.setattr(sampler, "seconds", lambda *_, **__: 1e-3 * next(factors))
            return take_round(sampler, tuned, unit)

    monkeypatch.setattr(Sampler, "round", scripted)
    [point] = points_of("memory.read", FLOAT16, **settings)
    return [len(samples) for samples in point.rounds]


@pytest.mark.parametrize(
    ("factors", "expected"),
    [
        (lambda: cycle([1, 1.04]), [2, 2, 2]),
        (lambda: chain([1, 1.2], repeat(1)), [3, 2, 2]),
        (lambda: chain([1.2, 1.2], repeat(1)), [2, 2, 2, 2]),
        (lambda: chain([1.2, 1.2, 0.8, 0.8], repeat(1)), [2, 2, 2, 2, 2]),
    ],
    ids=["steady", "one odd sample", "one odd round", "two odd rounds"],
)
def test_only_what_agrees_ends_early(by_default, monkeypatch, factors, expected):
    assert samples_in_rounds(monkeypatch, factors()) == expected


def as_gpu():
    device = open_cpu()
    device.info = replace(cpu(), kind="gpu")
    return device


@pytest.mark.parametrize(
    ("factors", "expected"),
    [
        (lambda: cycle([1, 1.002]), [2, 1, 1]),
        (lambda: chain([1, 1, 1.01, 1], repeat(1)), [2, 2, 2, 1]),
    ],
    ids=["steady", "one odd sample"],
)
def test_a_gpus_round_ends_with_a_sample_like_the_last(by_default, monkeypatch, factors, expected):
    monkeypatch.setattr(Sampler, "check_growth", lambda *_: None)
    assert samples_in_rounds(monkeypatch, factors(), device=as_gpu()) == expected


@pytest.mark.parametrize(
    ("now", "asked", "warms_up"), [(1.002, None, False), (0.99, None, True), (1, "100", True)]
)
def test_a_gpu_warms_up_again_only_if_its_speed_has_moved(
    by_default, monkeypatch, now, asked, warms_up
):
    steps = []
    monkeypatch.setattr(rounds, "time", SimpleNamespace(perf_counter=lambda: math.inf))
    monkeypatch.setattr(Sampler, "check_growth", lambda *_: 1e-3)
    monkeypatch.setattr(Sampler, "seconds", lambda *_, **__: 1e-3 * now)
    monkeypatch.setattr(Sampler, "warm_up", lambda *step: steps.append(step) or 0)
    monkeypatch.delitem(measuring.SMALL, "warmup_ms")
    options = {"warmup_ms": asked} if asked else {}
    [point] = points_of("memory.read", FLOAT16, device=as_gpu(), options=options)
    assert point.value
    assert bool(steps) == warms_up


def test_rounds_that_were_asked_for_are_all_taken(monkeypatch):
    assert samples_in_rounds(monkeypatch, repeat(1), options={"rounds": "4"}) == [3] * 4


def test_thorough_and_experiments_never_end_early():
    assert effort_of(Settings(preset="standard"), cpu()).ends_when_settled
    assert not effort_of(Settings(preset="thorough"), cpu()).ends_when_settled
    assert not effort_of(Settings(preset="standard"), cpu(), Arm(label="a")).ends_when_settled


@pytest.mark.parametrize(
    ("kind", "clock", "within"),
    [("gpu", Clock.DEVICE, 0.003), ("gpu", Clock.HOST, 0.05), ("cpu", Clock.DEVICE, 0.05)],
)
def test_no_later_round_could_move_a_settled_figure_far(kind, clock, within):
    info, job = replace(cpu(), kind=kind), SimpleNamespace(clock=clock)
    sampler = Sampler(SimpleNamespace(info=info, clock_faults={}), effort_of(Settings(), info))
    rng, settled = random.Random(0), 0
    for _ in range(1000):
        five = [rng.gauss(1, within) for _ in range(3)] + [rng.uniform(0, 2) for _ in range(2)]
        rng.shuffle(five)
        for taken in (five[:1], five[:2], five[:3], five[:4]):
            if sampler.is_settled(job, taken, len(five)):
                settled += 1
                ratio = statistics.median(taken) / statistics.median(five)
                assert max(ratio, 1 / ratio) <= 1 + within
    assert settled > 50


@pytest.mark.parametrize(
    ("shares", "asked", "seconds"),
    [([1], None, 0.1), ([0.5, 0.5, 1], None, 0.3), ([0.5] * 8, None, 0.8), ([1] * 3, "300", 0.3)],
)
def test_a_cpu_warms_up_until_all_its_cores_are_at_work(monkeypatch, shares, asked, seconds):
    steps, shares = [], iter(shares)

    def warm_up(sampler, job, scale, step):
        steps.append(step)
        return next(shares) * cpu().compute_units

    monkeypatch.setattr(Sampler, "warm_up", warm_up)
    monkeypatch.setattr(DipWatch, "speed", lambda dips: 1.0)
    monkeypatch.delitem(measuring.SMALL, "warmup_ms")
    points_of("memory.read", FLOAT16, options={"warmup_ms": asked} if asked else {})
    assert sum(steps) == pytest.approx(seconds)


def test_a_test_of_one_core_waits_for_no_dip(monkeypatch):
    readings = []
    monkeypatch.setattr(DipWatch, "speed", lambda dips: readings.append(1.0) or 1.0)
    guest = open_cpu(replace(cpu(), virtual=True))
    points_of("memory.latency", [("", 4096)], device=guest, options={"warmup_ms": "1"})
    assert not readings
    points_of("memory.read", FLOAT16, device=guest, options={"warmup_ms": "1"})
    assert readings
