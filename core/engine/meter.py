"""One test under one setting: its workbench, its tuners, and what it reports."""

import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from ..benchmarks.base import (
    Benchmark,
    Job,
    NoFigure,
    PointSpec,
    SampledBenchmark,
    TracedBenchmark,
    Tuned,
)
from ..benchmarks.workbench import Workbench
from ..device.device import Device
from ..session.model import Arm, Point, PointKey, Status, Variant
from .events import Phase, PointMeasured, Warned
from .faults import SUSPECTS, point_for
from .messages import Measure, Message, Working
from .presets import build_options_of, config_of, effort_of
from .sampler import Sampler
from .tuner import Tuner


class ArmMeter:
    """An experiment has one for each arm. It is also the `Meter` of a traced benchmark."""

    def __init__(
        self,
        benchmark: Benchmark,
        device: Device,
        request: Measure,
        run: int,
        arm: Arm | None,
        resources: dict[Hashable, Any],
        send: Callable[[Message], None],
    ) -> None:
        settings, test = request.settings, benchmark.info.id
        self.run = run
        self.bench = Workbench(
            device,
            config_of(settings, arm),
            build_options_of(settings, arm),
            lambda: self.report(Phase.COMPILING),
            resources,
        )
        self.sampler = Sampler(device, effort_of(settings, device.info, arm))
        avoid = request.avoid if test == request.tests[0] else []
        specs = benchmark.points(device.info, self.bench.config)
        self.specs = [spec for spec in specs if (run, spec.key) not in avoid]
        banned = request.banned if test == request.tests[0] else []
        self._banned = [trial for its_run, trial in banned if its_run == run]
        self._benchmark = benchmark
        self._send = send
        self._warned = False
        self._tuners: dict[SampledBenchmark, Tuner] = {}
        self._working = Working(run, test, None, Phase.STARTING, "", 0.0)

    def tuner(self, benchmark: SampledBenchmark) -> Tuner:
        if benchmark not in self._tuners:
            self._tuners[benchmark] = Tuner(benchmark, self.bench, self.sampler, self)
        return self._tuners[benchmark]

    def tune(self, benchmark: SampledBenchmark, point: PointSpec) -> Tuned:
        return self.tuner(benchmark).tune(point)

    def seconds(self, job: Job, scale: int) -> float:
        return self.sampler.seconds(job, scale)

    def progress(self, fraction: float, detail: str) -> None:
        self._working.fraction, self._working.detail = fraction, detail
        self.report(Phase.MEASURING)

    def report(self, phase: Phase) -> None:
        self._working.phase = phase
        self._send(self._working)

    def warn_of_wrong_candidate(self) -> None:
        if not self._warned:
            self._warned = True
            self._send(
                Warned(
                    f"On {self.bench.info.name}, a kernel that {self._benchmark.info.id} tried "
                    f"gave a wrong result. The figures come from kernels that passed. {SUSPECTS}"
                )
            )

    @contextmanager
    def challenging(self, variant: Variant) -> Iterator[None]:
        for trial in self._banned:
            if trial.variant == variant:
                raise NoFigure(trial.reason, Status.FAILED)
        self._working.challenger = variant
        self.report(Phase.TUNING)
        try:
            yield
        finally:
            self._working.challenger = None
            self.report(Phase.TUNING)

    def publish(self, point: Point) -> None:
        self._send(PointMeasured(self.run, self._benchmark.info.id, point))

    def give_up(self, error: Exception, specs: list[PointSpec]) -> None:
        if not isinstance(error, NoFigure) and not self.bench.device.responds():
            # Every later point would fail too. The supervisor starts a new process.
            sys.exit(f"the device stopped responding ({error})")
        for spec in specs:
            self.publish(point_for(error, spec))

    @contextmanager
    def attempt(self, spec: PointSpec, phase: Phase, step: str, fraction: float) -> Iterator[None]:
        """Work on one point. Whatever goes wrong in it costs that point only."""
        label = self._benchmark.label(spec.series, spec.x)
        self._working.point, self._working.fraction = spec.key, fraction
        self._working.detail = f"{label} · {step}" if step else label
        self.report(phase)
        try:
            yield
        except Exception as error:
            self.give_up(error, [spec])

    def trace(self, benchmark: TracedBenchmark) -> Iterator[Point]:
        given: set[PointKey] = set()
        self.report(Phase.STARTING)
        try:
            for point in benchmark.trace(self.bench, self):
                given.add(point.key)
                self.publish(point)
                yield point
        except Exception as error:
            self.give_up(
                error, [spec for spec in self.specs if spec.key not in given] or self.specs
            )
