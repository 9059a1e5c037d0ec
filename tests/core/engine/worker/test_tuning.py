"""Tuning and sampling, with real kernels and with a job whose clock is faked."""

import time

import pytest

from peakscope.core.backends.base import Clock
from peakscope.core.benchmarks.base import BadTiming, Job, PointSpec, WrongResult
from peakscope.core.benchmarks.memory.read import MemoryRead
from peakscope.core.benchmarks.presets import Effort
from peakscope.core.engine.events import PointMeasured, WentWrong
from peakscope.core.engine.worker.sampler import Sampler
from peakscope.core.errors import PeakscopeError
from peakscope.core.session.equipment import DeviceInfo
from peakscope.core.session.model import Arm, IncidentKind, Status, median_of_rounds
from support.locales import german_numbers
from support.measuring import messages_of, points_of, sabotage, small_plan

FLOAT16 = [("", 16)]
TUNED = {"tuning": "cached"}


class Fake(Job):
    """Both the job and the device that times it."""

    clock = Clock.HOST
    clock_faults = {}
    info = DeviceInfo(name="Acme", kind="cpu")

    def __init__(self, seconds_at):
        self.seconds_at = seconds_at
        self.scales = []

    def work(self, scale):
        return scale

    def launch(self, scale):
        self.scales.append(scale)

    def verify(self, scale):
        raise NotImplementedError

    def time(self, launch, clock):
        launch()
        return (self.seconds_at(self.scales[-1]),) * 2


def sampler_of(fake):
    return Sampler(fake, Effort(5, 3, 0.010, 0, 2))


@pytest.mark.parametrize("seconds_each", [1e-9, 1e-6, 1e-3, 4e-3])
def test_a_launch_grows_from_tiny_to_one_sample_without_overshooting(seconds_each):
    fake = Fake(lambda scale: 2e-5 + scale * seconds_each)
    scale = sampler_of(fake).size(fake)
    assert 0.005 <= fake.seconds_at(scale) <= 0.020
    assert fake.scales[0] == 1
    assert fake.seconds_at(max(fake.scales)) <= 0.020


def test_time_that_ignores_the_work_fails():
    fake = Fake(lambda scale: 1e-5)
    sampler = sampler_of(fake)
    with pytest.raises(BadTiming, match="does not grow"):
        sampler.check_growth(fake, sampler.size(fake))


def test_launches_that_are_counted_do_not_fail_for_a_busy_schedulers_delay(monkeypatch):
    monkeypatch.setattr(Sampler, "seconds", lambda *_, **__: 1e-5)
    assert {point.status for point in points_of("launch")} == {Status.OK}


def test_a_time_of_zero_is_taken_again_and_never_becomes_a_rate():
    times = iter([0.0, -1.0, 0.004])
    fake = Fake(lambda scale: next(times))
    assert sampler_of(fake).seconds(fake, 1) == 0.004
    fake = Fake(lambda scale: 0.0)
    with pytest.raises(BadTiming):
        sampler_of(fake).seconds(fake, 1)


@pytest.mark.parametrize(("clock", "scales"), [(Clock.DEVICE, [10, 160]), (Clock.HOST, [160])])
def test_a_lead_in_is_never_timed(clock, scales):
    fake = Fake(lambda scale: scale * 1e-5)
    fake.clock = clock
    assert sampler_of(fake).seconds(fake, 160, lead_in=True) == pytest.approx(0.0016)
    assert fake.scales == scales


def test_a_job_that_asks_for_rest_gets_it_after_each_launch(monkeypatch):
    rests = []
    monkeypatch.setattr(time, "sleep", rests.append)
    fake = Fake(lambda scale: scale * 0.001)
    sampler_of(fake).seconds(fake, 4)
    fake.rest = 5
    assert sampler_of(fake).seconds(fake, 4) == 0.004
    sampler_of(fake).seconds(fake, 1000)  # held up by something else, such as a compiler
    assert rests == pytest.approx([0.02, 0.1])


def test_a_point_that_fails_while_warming_up_stays_failed(monkeypatch):
    warm_up, warmed = Sampler.warm_up, []

    def failing_once(sampler, job, scale, seconds):
        warmed.append(job)
        if len(warmed) == 1:
            raise WrongResult("Not this time.")
        return warm_up(sampler, job, scale, seconds)

    monkeypatch.setattr(Sampler, "warm_up", failing_once)
    first, second = points_of("memory.read", [("", 8), ("", 16)], options={"warmup_ms": "1"})
    assert (first.status, second.status) == (Status.FAILED, Status.OK)
    assert len(set(warmed)) == 2


def test_all_names_every_test():
    assert {"launch", "sustained", "subnormal"} <= set(small_plan("All").settings.tests)


def test_an_experiment_cannot_vary_the_warm_up():
    arms = tuple(Arm(label=ms, options={"warmup_ms": ms}) for ms in ("0", "500"))
    with pytest.raises(PeakscopeError, match="after one warm-up"):
        small_plan("launch", arms=arms)


def test_the_value_is_the_median_of_round_medians():
    assert median_of_rounds([[1, 2, 900], [5], [7, 9]]) == 5


def test_the_winner_is_remembered_until_asked_afresh_or_damaged(home):
    [first] = points_of("compute.fp32", FLOAT16, options=TUNED)
    assert len({trial.variant["registers"] for trial in first.trials}) == 2
    assert first.variant in [trial.variant for trial in first.trials]

    [again] = points_of("compute.fp32", FLOAT16, options=TUNED)
    assert again.trials == first.trials
    assert again.rounds != first.rounds
    [fresh] = points_of("compute.fp32", FLOAT16, options={"tuning": "fresh"})
    assert fresh.trials != first.trials

    [cache] = (home / "cache" / "tuning").iterdir()
    cache.write_bytes(b'{"half')
    [rebuilt] = points_of("compute.fp32", FLOAT16, options=TUNED)
    assert rebuilt.status is Status.OK
    assert points_of("compute.fp32", FLOAT16, options=TUNED)[0].trials == rebuilt.trials


def test_a_candidate_that_is_fast_and_wrong_loses(monkeypatch):
    sabotage(monkeypatch, "read.cl", "trip < trips;", "trip < (LOADS == 2 ? 1 : trips);")
    [point] = points_of("memory.read", FLOAT16, options=TUNED)
    assert point.status is Status.OK
    assert point.variant["loads"] != 2
    [wrong] = [trial for trial in point.trials if trial.variant["loads"] == 2]
    assert wrong.value is None
    assert "Wrong result" in wrong.reason
    again = messages_of("memory.read", FLOAT16, options=TUNED)
    [incident] = [message.incident for message in again if isinstance(message, WentWrong)]
    assert (incident.kind, incident.point) == (IncidentKind.WRONG_RESULT, FLOAT16[0])
    assert "a kernel of memory.read gave a wrong result" in incident.text


def test_a_device_that_goes_wrong_once_it_is_hot_is_found(monkeypatch):
    take_round = Sampler.round

    def corrupting(sampler, tuned, unit):
        device, data = tuned.job._bench.device, tuned.job.data
        device.poison(data.buffer, data.size)
        return take_round(sampler, tuned, unit)

    monkeypatch.setattr(Sampler, "round", corrupting)
    [point] = points_of("memory.read", FLOAT16)
    assert (point.status, point.value) == (Status.FAILED, None)


def test_unroll_can_be_set():
    [point] = points_of("roofline.fp32", [("", 32)], options={"unroll": "3"})
    assert point.status is Status.OK
    assert "-DUNROLL=3" in point.kernels[0].build_options


def test_rounds_visit_points_in_changing_orders():
    messages = messages_of("memory.read", options={"rounds": "6"})
    orders = {}
    for message in messages:
        if isinstance(message, PointMeasured) and "timer" in message.point.details:
            orders.setdefault(len(message.point.rounds), []).append(message.point.x)
    assert [sorted(order) for order in orders.values()] == [[1, 2, 4, 8, 16]] * 6
    assert len(set(map(tuple, orders.values()))) > 1


def test_a_point_that_slows_the_device_is_not_launched_before_the_others_are_done(monkeypatch):
    specs = [PointSpec("GB/s", x=width, goes_last=width == 16) for width in (16, 8, 4)]
    monkeypatch.setattr(MemoryRead, "points", lambda *_: specs)
    messages = messages_of("memory.read")
    worked_on = [m.point.x for m in messages if isinstance(m, PointMeasured)]
    first = worked_on.index(16)
    assert (set(worked_on[:first]), set(worked_on[first:])) == ({4, 8}, {16})
    assert [len(point.rounds) for point in points_of("memory.read")] == [2, 2, 2]


def test_kernels_are_the_same_under_a_comma_decimal_locale(tmp_path):
    with german_numbers(tmp_path):
        [point] = points_of("roofline.fp32", [("", 0.5)])
    assert point.status is Status.OK, point.reason
    assert "," not in point.kernels[0].build_options
