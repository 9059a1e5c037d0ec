"""The load that draws the most power, with every launch's result checked on the device."""

import math
import time
from collections.abc import Iterator
from itertools import cycle

import numpy as np

from ... import units
from ...backends.base import Clock
from ...session.checks import Fault
from ...session.description import Group, PlotKind
from ...session.model import Point
from ...session.sensors import Sensor
from ..base import PointSpec, TraceServices, Tuned, WrongResult
from ..info import BenchmarkInfo
from ..workbench import Workbench
from .burn_job import BurnJob, BurnLoads
from .course import BATCH_SECONDS, OPTIONS, Course, HealthTest

FULL_LOAD, CHANGING_LOAD = "full load", "changing load"
# The detail of its first figure that tells which load was chosen. Saved checks are matched by its
# text, so that must keep its spelling.
INTENSITY = "intensity"

# Of the test's time. Heat builds up first; then clocks peak, and the supply must follow.
_FULL_SHARE = 0.75
# Seconds of work and then of rest, each kept up for `_RHYTHM_SECONDS`. 0 is a single launch.
_RHYTHMS = ((0.0, 0.02), (0.1, 0.1), (0.0, 0.1), (1.0, 0.5))
_RHYTHM_SECONDS = 3.0
# A long launch leaves the device less idle at its ends, and makes its check cheap.
_LAUNCH_SECONDS = 0.025
_MOST_IN_A_BATCH = 64
# NVML's power is the mean of the last second.
_POWER_TRIAL_SECONDS = 1.3
# A load this near the power limit cannot be bettered, and one must draw this much more to win.
_POWER_MARGIN = 0.03


class Burn(HealthTest):
    info = BenchmarkInfo(
        id="health.burn",
        title="Burn",
        explanation=(
            "Loads memory and arithmetic at once, so as to draw the most power, first steadily "
            "and then in bursts. Every result is checked."
        ),
        group=Group.HEALTH,
        plot=PlotKind.TIMELINE,
        unit=units.GFLOPS,
        x_unit=units.SECONDS,
        x_label="Time",
        revision=2,
        preset=None,
        options=OPTIONS,
    )
    share = 0.7
    series = FULL_LOAD
    gpus_at_once = True

    def trace(self, bench: Workbench, engine: TraceServices) -> Iterator[Point]:
        course = Course(self, bench, engine)
        load = _hottest_load(BurnLoads(self.info), bench, engine, course)
        course.take_work()  # that of the trials is no figure of this load
        is_described = False
        for series, work, rest in _schedule(course):
            spec = PointSpec(self.info.unit, series)
            for _ in load.keep_busy(work, series):
                for point in course.points(spec):
                    if not is_described and point.value and point.series == series:
                        point, is_described = load.described(point), True
                    yield point
            time.sleep(rest)
        course.end()


def _schedule(course: Course) -> Iterator[tuple[str, float, float]]:
    """The kind of load, and its next seconds of work and of rest."""
    while not course.ending and course.fraction < _FULL_SHARE:
        yield FULL_LOAD, BATCH_SECONDS, 0.0
    for rhythm in cycle(_RHYTHMS):
        end = course.elapsed + _RHYTHM_SECONDS
        while course.elapsed < end:
            if course.ending:
                return
            yield CHANGING_LOAD, *rhythm


class _CheckedLoad:
    """Its launches are all the same, so each must match the first, which the host confirmed."""

    def __init__(
        self, tuned: Tuned, bench: Workbench, engine: TraceServices, course: Course
    ) -> None:
        job = tuned.job
        assert isinstance(job, BurnJob)
        self._tuned, self._job, self._device, self._course = tuned, job, bench.device, course
        seconds = engine.seconds(job, tuned.scale)
        self._scale = min(job.max_scale, math.ceil(tuned.scale * _LAUNCH_SECONDS / seconds))
        self._launch_seconds = seconds * self._scale / tuned.scale
        right = job.confirmed_results(self._scale)
        self._items = right.size // 2
        self._buffers = bench.output(right.nbytes), bench.device.upload(right)
        self._compare = bench.kernel("burn.cl", "compare", job.defines)
        self._empty_log = np.zeros((_MOST_IN_A_BATCH, 2), np.uint32)
        self._log = bench.device.upload(self._empty_log)
        # The first comparison spoils the results, and the second must see that.
        self._check(0)
        self._check(1)
        if self._take_log(2)[1] != [1, self._items]:
            raise WrongResult("The burn's checker missed results that were spoilt to try it.")

    def keep_busy(self, seconds: float, during: str) -> Iterator[None]:
        """At least one launch. It pauses after each batch."""
        end = self._course.elapsed + seconds
        while True:
            fitting = round(min(seconds, BATCH_SECONDS) / self._launch_seconds)
            self._run_batch(max(1, min(fitting, _MOST_IN_A_BATCH)), during)
            self._course.look(f"{during} · {self._course.checks.count:,} launches checked")
            yield
            if self._course.ending or self._course.elapsed + BATCH_SECONDS / 2 >= end:
                return

    def described(self, point: Point) -> Point:
        assert point.value
        spec = PointSpec(point.unit, point.series, point.x)
        details = {INTENSITY: f"{self._job.turns} flop/byte", "timer": Clock.HOST.value}
        return self._tuned.point(spec, [[point.value]], **details)

    def _run_batch(self, launches: int, during: str) -> None:
        def launch() -> None:
            for number in range(launches):
                self._job.launch(self._scale)
                self._check(number)

        seconds = self._device.time(launch, Clock.HOST)[1]
        self._launch_seconds = seconds / launches
        self._course.worked(launches * self._job.work(self._scale), seconds)
        # A launch whose check did not run has no right result to show.
        counts = [wrong if ran == 1 else self._items for ran, wrong in self._take_log(launches)]
        self._course.passed(launches)
        if faults := [Fault(seconds=0, during=during, wrong_values=n) for n in counts if n]:
            self._course.found(len(faults), faults)

    def _check(self, number: int) -> None:
        self._compare.launch(self._items, None, *self._buffers, np.uint32(number), self._log)

    def _take_log(self, launches: int) -> list[list[int]]:
        log = self._device.read(self._log, np.uint32, 2 * launches)
        self._device.write(self._log, self._empty_log)
        rows: list[list[int]] = log.reshape(-1, 2).tolist()
        return rows


def _hottest_load(
    loads: BurnLoads, bench: Workbench, engine: TraceServices, course: Course
) -> _CheckedLoad:
    """The one at the ridge, where memory and arithmetic are both busy, or a hotter neighbour."""
    specs = loads.points(bench.info, bench.config)
    ends = (engine.tune(loads, spec) for spec in (specs[0], specs[-1]))
    low, high = (end.job.work(end.scale) / engine.seconds(end.job, end.scale) for end in ends)
    ridge = specs[0].size * high / low
    middle = min(range(len(specs)), key=lambda index: abs(math.log(specs[index].size / ridge)))
    limit = bench.info.board.power_limit_watts if bench.info.board else None
    best, most = middle, 0.0
    for index in (middle, middle - 1, middle + 1):
        if index not in range(len(specs)):
            continue
        load = _CheckedLoad(engine.tune(loads, specs[index]), bench, engine, course)
        if Sensor.POWER not in engine.sensors() or course.fraction > 0.1:
            break
        for _ in load.keep_busy(_POWER_TRIAL_SECONDS, FULL_LOAD):
            pass
        watts = engine.sensors().get(Sensor.POWER, 0)
        if watts > most * (1 + _POWER_MARGIN):
            best, most = index, watts
        if limit and watts >= limit * (1 - _POWER_MARGIN):
            break
    if index == best:
        return load
    return _CheckedLoad(engine.tune(loads, specs[best]), bench, engine, course)
