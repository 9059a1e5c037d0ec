"""Tunes a test's points, then samples them in shuffled rounds."""

import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from ...benchmarks.base import PointSpec, SampledBenchmark, Skipped, Tuned
from ...benchmarks.presets import WARMUP_MS
from ...session.model import median_of_rounds
from ...units import figure, higher_is_better
from ..events import Phase
from .arm import ArmRunner
from .host_dips import DipWatch

# Sizes whose single pass is predicted to take longer are skipped. A long pass is two launches or
# more, and a GPU's must stay under 200 ms each for display watchdogs.
_LONGEST_CPU_PASS_SECONDS, _LONGEST_GPU_PASS_SECONDS = 2.0, 0.4
_WARMUP_STEP_SECONDS = 0.1
# Of a CPU's cores. The rest is lost between launches.
_ALL_AT_WORK = 0.85
# Of a test's progress bar.
_TUNING_SHARE = 0.4
_FIRST_LOOK = "A first look, from before the rounds. The device may be faster."


@dataclass
class _Sampled:
    arm: ArmRunner
    spec: PointSpec
    tuned: Tuned
    rounds: list[list[float]] = field(default_factory=list)
    tuned_at: float = field(default_factory=time.perf_counter)

    def speed(self) -> float:
        value = median_of_rounds(self.rounds)
        return value if higher_is_better(self.spec.unit) else 1 / value

    def is_done(self) -> bool:
        sampler, medians = self.arm.sampler, list(map(statistics.median, self.rounds))
        planned = sampler.effort.rounds
        return len(medians) == planned or sampler.is_settled(self.tuned.job, medians, planned)

    def take_round(self) -> None:
        sampler = self.arm.sampler
        self.rounds.append(sampler.round(self.tuned, self.spec.unit))
        timer = sampler.clock_of(self.tuned.job).value
        self.arm.publish(self.tuned.point(self.spec, self.rounds, timer=timer))


def sample_in_rounds(
    benchmark: SampledBenchmark,
    arms: list[ArmRunner],
    dips: DipWatch,
    before_search: Callable[[], None],
) -> None:
    """`before_search` is called once the plot has something to show, if a search follows."""
    todo = [(arm, spec) for arm in arms for spec in arm.specs]
    for goes_last in (False, True):
        batch = [(arm, spec) for arm, spec in todo if spec.goes_last == goes_last]
        _sample_all(benchmark, arms, _tune_all(benchmark, batch, before_search), dips)


def _sample_all(
    benchmark: SampledBenchmark, arms: list[ArmRunner], live: list[_Sampled], dips: DipWatch
) -> None:
    while live and not _warm_up(live[0], benchmark.uses_every_core):
        del live[0]
    rounds = max(arm.sampler.effort.rounds for arm in arms)
    for number in range(rounds):
        # Shuffled, so that heat cannot pose as an effect of size or of an arm's setting.
        visits = [each for each in live if len(each.rounds) == number and not each.is_done()]
        random.shuffle(visits)
        for index, each in enumerate(visits):
            sampled = (number + index / len(visits)) / rounds
            fraction = _TUNING_SHARE + (1 - _TUNING_SHARE) * sampled
            step = f"round {number + 1} of {rounds}"
            with each.arm.attempt(each.spec, Phase.MEASURING, step, fraction):
                if each.arm.sampler.effort.warmup_seconds and benchmark.uses_every_core:
                    dips.wait_out_dip(each.arm.report_waiting)
                each.take_round()
    for arm in arms:
        if whole := [point for point in live if point.arm is arm and point.is_done()]:
            _verify_again(max(whole, key=_Sampled.speed))


def _verify_again(point: _Sampled) -> None:
    """An overclocked or failing device may go wrong only once it is hot."""
    with point.arm.attempt(point.spec, Phase.VERIFYING, "", 1.0):
        point.tuned.job.verify(point.tuned.scale)


def _warm_up(point: _Sampled, uses_every_core: bool) -> bool:
    """False if the point failed. It goes in steps, because a long silence counts as a hang."""
    sampler = point.arm.sampler
    wanted = _ALL_AT_WORK * point.arm.bench.compute_units if uses_every_core else 0
    with point.arm.attempt(point.spec, Phase.MEASURING, "warming up", _TUNING_SHARE):
        left = sampler.effort.warmup_seconds + sampler.effort.spreading_seconds
        if point.arm.bench.config.get(WARMUP_MS) is None and sampler.is_steady(point.tuned):
            left -= time.perf_counter() - point.tuned_at  # the other points' launches did as well
        while left > 0:
            step = min(left, _WARMUP_STEP_SECONDS)
            busy_cores = sampler.warm_up(point.tuned.job, point.tuned.scale, step)
            point.arm.report(Phase.MEASURING)
            left = round(left - step, 6)
            if busy_cores >= wanted and left <= sampler.effort.spreading_seconds:
                break
        return True
    return False


def _tune_all(
    benchmark: SampledBenchmark,
    todo: list[tuple[ArmRunner, PointSpec]],
    before_search: Callable[[], None],
) -> list[_Sampled]:
    def show_early(arm: ArmRunner, spec: PointSpec, first_guess: Tuned) -> None:
        _first_look(arm, spec, first_guess)
        before_search()

    live: list[_Sampled] = []
    seconds_per_work: dict[tuple[int, str], float] = {}
    for index, (arm, spec) in enumerate(todo):
        with arm.attempt(spec, Phase.TUNING, "", _TUNING_SHARE * index / len(todo)):
            work = benchmark.smallest_launch(spec, arm.bench)
            predicted = (work or 0) * seconds_per_work.get((arm.run, spec.series), 0)
            limit = _LONGEST_CPU_PASS_SECONDS if arm.bench.is_cpu else _LONGEST_GPU_PASS_SECONDS
            if predicted > limit:
                raise Skipped(f"one pass would take about {predicted:.1f} s here.")
            early = None if live else partial(show_early, arm, spec)
            tuned = arm.tuner(benchmark).tune(spec, early)
            seconds_per_work[arm.run, spec.series] = _first_look(arm, spec, tuned)
            live.append(_Sampled(arm, spec, tuned))
    return live


def _first_look(arm: ArmRunner, spec: PointSpec, tuned: Tuned) -> float:
    """Gives the plot something to show. Returns the seconds that a unit of work took."""
    work = tuned.job.work(tuned.scale)
    seconds = tuned.seconds or arm.seconds(tuned.job, tuned.scale)
    point = tuned.point(spec, [[figure(spec.unit, work, seconds)]], note=_FIRST_LOOK)
    arm.publish(replace(point, provisional=True))
    return seconds / work
