"""A declared kernel as a benchmark. Only `job` runs any of the user's code."""

from ... import units
from ...backends.base import language_of
from ...backends.registry import backend_of
from ...session.description import Group, Headline, PlotKind
from ...session.equipment import DeviceInfo
from ...session.model import Variant
from ...session.own_kernel import GROUP, OwnKernel, tuned_value
from ..base import Config, Job, PointSpec, SampledBenchmark, Tunable
from ..info import BenchmarkInfo, Option
from ..workbench import Workbench
from .faults import UsersFault

_LARGEST_VALUE = 2**31 - 1


class OwnBenchmark(SampledBenchmark):
    seconds_per_point = 0.5
    tuning_seconds = 2.0
    builds_ahead = False

    def __init__(self, kernel: OwnKernel) -> None:
        self.kernel = kernel
        what = f"{kernel.function} in {kernel.source_name}" if kernel.source_name else "Your kernel"
        self.info = BenchmarkInfo(
            id=kernel.test,
            title=kernel.name,
            explanation=f"{what}, as {kernel.file_name} sets it up: the time of one launch.",
            group=Group.OWN,
            plot=PlotKind.SWEEP,
            headline=Headline(kernel.name),
            unit=units.MICROSECONDS,
            x_unit=units.SIZE_N,
            x_label="Size",
            revision=3,
            edition=kernel.edition,
            preset=None,
            options=tuple(_option(key, values) for key, values in kernel.tune.items()),
        )

    def unsupported(self, device: DeviceInfo) -> str | None:
        name = self.kernel.source_name
        if language_of(name) in backend_of(device).languages:
            return None
        return (
            f"{name} is CUDA, which OpenCL cannot build. Run it on an NVIDIA card with the CUDA "
            "back end, or write it as a .cl file."
        )

    def points(self, device: DeviceInfo, config: Config) -> list[PointSpec]:
        """A file that could not be read has one, to bear the reason."""
        return [PointSpec(self.info.unit, x=size) for size in self.kernel.sizes or [None]]

    def tunables(self, point: PointSpec, bench: Workbench) -> list[Tunable]:
        return [
            Tunable(
                option.key, (tuned_value(asked),) if (asked := bench.config.get(option)) else values
            )
            for option, values in zip(self.info.options, self.kernel.tune.values(), strict=True)
        ]

    def job(self, point: PointSpec, variant: Variant, bench: Workbench) -> Job:
        from .job import OwnJob

        if self.kernel.problem:
            raise UsersFault(self.kernel.problem)
        try:
            return OwnJob(self.kernel, point.size, variant, bench)
        except MemoryError as error:
            if not bench.device.responds():
                raise
            raise UsersFault(
                f"{self.kernel.file_name}: the arrays of all its sizes do not fit at once "
                f"({error}). Give fewer sizes, or smaller ones."
            ) from None


def _option(key: str, values: tuple[int | str, ...]) -> Option:
    is_number = all(isinstance(value, int) for value in values)
    return Option(
        key,
        "Work-group size" if key == GROUP else key,
        "Of your kernel. Left empty, it is tuned.",
        choices=tuple(map(str, values)),
        bounds=(int(key == GROUP), _LARGEST_VALUE) if is_number else None,
    )
