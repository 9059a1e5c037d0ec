"""What a benchmark declares. The engine does the timing, tuning and storing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from ..backends.base import Clock, Kernel
from ..session.checks import Checks
from ..session.equipment import DeviceInfo
from ..session.model import Point, PointKey, Status, Trial, Variant, median_of_rounds
from ..session.own_kernel import Work
from ..session.sensors import Readings
from .info import BenchmarkInfo, Option

if TYPE_CHECKING:
    from .workbench import Workbench


class WrongResult(Exception):
    """The device's answer is not the host's."""

    suspects = "Suspect the driver, the build options or an overclock."


class BadTiming(Exception):
    """The answer may be right, but its time cannot be."""


class NoFigure(Exception):
    """The point has no speed, through no fault. The message is the reason."""

    def __init__(self, reason: str, status: Status = Status.UNSUPPORTED) -> None:
        super().__init__(reason)
        self.status = status


class Skipped(NoFigure):
    """Left out for today's time or memory, which a comparison does not call a loss."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"Skipped: {reason}")


@dataclass(frozen=True)
class Config:
    """The settings that a benchmark may look at."""

    options: Mapping[str, str] = field(default_factory=dict)
    thorough: bool = False
    # The preset's, or the option's.
    rounds: int = 1

    def get(self, option: Option) -> str | None:
        return self.options.get(option.key, option.default)

    def number(self, option: Option) -> int | None:
        text = self.get(option)
        return None if text is None else int(text)


@dataclass(frozen=True)
class PointSpec:
    unit: str
    series: str = ""
    x: int | float | None = None
    # It leaves the device slower, so it is not launched until the test's other points are done.
    goes_last: bool = False

    @property
    def key(self) -> PointKey:
        return (self.series, self.x)

    @property
    def size(self) -> int:
        """x, where that is a width, a length or a count of bytes."""
        assert self.x is not None
        return int(self.x)

    def without_figure(self, status: Status, reason: str) -> Point:
        return Point(series=self.series, x=self.x, unit=self.unit, status=status, reason=reason)


@dataclass(frozen=True)
class Tunable:
    """One thing to tune. The search starts from the first value."""

    name: str
    values: tuple[int | str, ...]
    # A shared tunable is searched at a series' first point; the others inherit its winner.
    shared: bool = False
    # Further values for the thorough preset.
    thorough: tuple[int | str, ...] = ()

    def choices(self, thorough: bool) -> tuple[int | str, ...]:
        return self.values + (self.thorough if thorough else ())


class Job(ABC):
    """One candidate for one point, ready to launch.

    The engine picks `scale` so that a launch lasts one sample. Work must grow in step with it,
    and scale 1 must be short on any device.
    """

    clock = Clock.DEVICE
    max_scale = 2**24
    # None leaves it to the preset. A job that is one short event wants many.
    samples_per_round: int | None = None
    # The device idles after each timed launch, for this many times the launch's length.
    rest = 0.0
    # True where `verify` counts the work itself, so that its time need not vouch for it.
    counts_work = False
    # Where a launch cannot grow, a sample is the typical one of up to this many, each timed alone.
    launches_per_sample = 1
    # As `Point.unverified` and `Point.work`.
    is_unverified = False
    placed_work: Work | None = None
    kernels: Sequence[Kernel] = ()
    details: Mapping[str, str] = {}

    @abstractmethod
    def work(self, scale: int) -> float:
        """The operations, bytes or events of one launch."""

    @abstractmethod
    def launch(self, scale: int) -> None:
        """Queues the work. The device's clock runs from the first command to the last."""

    @abstractmethod
    def verify(self, scale: int) -> None:
        """Launches on poisoned output, and raises `WrongResult` unless the host agrees."""

    def settle(self) -> None:  # noqa: B027
        """Untimed, before each round's samples: refill the caches that other points emptied."""

    def rearm(self) -> None:  # noqa: B027
        """Untimed, before each sample."""


@dataclass
class Tuned:
    """A point's winning job, verified at the scale that it is timed at."""

    job: Job
    scale: int
    variant: Variant
    trials: tuple[Trial, ...] = ()
    # Of one launch, when it was last timed.
    seconds: float | None = None

    def point(self, spec: PointSpec, rounds: Sequence[Sequence[float]], **details: str) -> Point:
        return Point(
            series=spec.series,
            x=spec.x,
            unit=spec.unit,
            status=Status.OK,
            value=median_of_rounds(rounds),
            rounds=tuple(map(tuple, rounds)),
            details={**self.job.details, **details},
            variant=self.variant,
            trials=self.trials,
            kernels=tuple(kernel.report() for kernel in self.job.kernels),
            unverified=self.job.is_unverified,
            work=self.job.placed_work,
        )


class Benchmark(ABC):
    info: BenchmarkInfo
    # For the time estimate: set-up and verification beyond the samples, and a first tuning.
    seconds_per_point = 0.04
    tuning_seconds = 5.0
    # Whether a job is quick to set up, and builds the same kernels on small buffers or none.
    builds_ahead = False
    # Whether several GPUs run it side by side, after their other tests.
    gpus_at_once = False

    def unsupported(self, device: DeviceInfo) -> str | None:
        """Why the device cannot run this test at all."""
        return None

    @abstractmethod
    def points(self, device: DeviceInfo, config: Config) -> list[PointSpec]:
        """In the order to tune them: put first the one that best decides the shared tunables."""


class SampledBenchmark(Benchmark):
    """Its points are tuned, then sampled in shuffled rounds."""

    # On a CPU. If not, idle cores are slow to wake, which would pass for a dip in the host's speed.
    uses_every_core = True
    builds_ahead = True

    def tunables(self, point: PointSpec, bench: Workbench) -> list[Tunable]:
        return []

    @abstractmethod
    def job(self, point: PointSpec, variant: Variant, bench: Workbench) -> Job:
        """May raise `NoFigure`."""

    def smallest_launch(self, point: PointSpec, bench: Workbench) -> float | None:
        """The work at scale 1, where that can be long. Points too slow to run are then skipped."""
        return None


class TraceServices(Protocol):
    """The engine's services to a traced benchmark."""

    def tune(self, benchmark: SampledBenchmark, point: PointSpec) -> Tuned: ...

    def seconds(self, job: Job, scale: int) -> float: ...

    def sensors(self) -> Readings: ...

    def checked(self, checks: Checks) -> None:
        """The counts so far, of a test of soundness."""

    def progress(self, fraction: float, detail: str) -> None:
        """Call it at least every few seconds: a long silence counts as a hang."""


class TracedBenchmark(Benchmark):
    """Its points follow one another in time, so they cannot be shuffled.

    `points` gives those to mark if the trace cannot run or is cut short; it may yield others.
    """

    # Whether a busy host lowers its figures on a GPU too.
    needs_host = True

    @abstractmethod
    def trace(self, bench: Workbench, engine: TraceServices) -> Iterator[Point]: ...

    @abstractmethod
    def seconds(self, device: DeviceInfo, config: Config) -> float:
        """For the time estimate."""
