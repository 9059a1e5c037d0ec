"""What a benchmark declares about itself: how it is shown, set and judged."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from msgspec.structs import fields, replace

from .. import units
from ..errors import PeakscopeError
from ..session.description import Description, Group
from ..session.equipment import DeviceInfo

SEPARATOR = " · "
# What bounds a test, beside the rates a clock in resources/limits.toml.
MEMORY_BUS, LINK = "memory bus", "link"
# The detail of a point that ran on matrix units, in a series that may run on ordinary ones.
MATRIX_INSTRUCTION = "matrix instruction"


@dataclass(frozen=True)
class Option:
    """A setting for `--set KEY=VALUE`: one of `choices`, or a whole number within `bounds`."""

    key: str
    title: str
    explanation: str
    # None leaves it to the tuner or the preset.
    default: str | None = None
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] | None = None

    @property
    def allowed(self) -> str:
        if self.bounds:
            return f"a whole number from {self.bounds[0]} to {self.bounds[1]}"
        return "one of " + ", ".join(self.choices)

    def parse(self, text: str) -> str:
        """The value in its usual spelling."""
        text = text.strip()
        for choice in self.choices:
            if choice.casefold() == text.casefold():
                return choice
        is_number = text.isascii() and text.isdigit() and len(text) < 20
        if self.bounds and is_number and self.bounds[0] <= int(text) <= self.bounds[1]:
            return str(int(text))
        raise PeakscopeError(f"'{text}' is no value for {self.key}. Give {self.allowed}.")


@dataclass(frozen=True)
class Bound:
    """What limits one series."""

    # MEMORY_BUS, LINK, or a rate such as "fp32". Empty where only a typed limit can.
    quantity: str = ""
    # The test that measures this peak, whose typed limit holds here too.
    peak_test: str = ""
    # The number type that a typed limit holds for, in a test that has several.
    scope: str = ""
    # How many directions of the link it uses. None of it bounds a map, which may move nothing.
    ways: int = 1
    # Why a figure stays below it: on any device, and by NVIDIA's compute capability.
    caveat: str = ""
    caveats_on: Mapping[tuple[int, int], str] = field(default_factory=dict)
    # What holds instead, if a point of the series has a MATRIX_INSTRUCTION.
    on_matrix_units: "Bound | None" = None


def ids_named(name: str, ids: Iterable[str]) -> list[str]:
    """Those that a user means by an id, a family such as "compute", or "all"."""
    wanted = name.strip().casefold()
    return [test for test in ids if wanted in (test.casefold(), test.partition(".")[0], "all")]


def series_family(series: str) -> str:
    """ "to device" of "to device, pinned", or "fp32" of "fp32, square"."""
    return series.partition(",")[0]


@dataclass(frozen=True)
class Cliffs:
    """The fall of a sweep that is no longer ordinary, and what to try then."""

    on_gpu: float = 2.0
    on_cpu: float = 2.0
    advice: str = ""


class Detector(Enum):
    """Findings to look for, beyond those of the test's kind of plot."""

    STABILITY = auto()
    # Its series are named "TYPE, normal", "TYPE, subnormal" and "TYPE, flushed".
    SUBNORMAL = auto()


class BenchmarkInfo(Description, kw_only=True, frozen=True):
    id: str
    unit: str
    x_unit: str = ""
    # Raise it whenever a change to the kernels or the sampler can move the figures.
    revision: int = 5
    # As `Result.edition`.
    edition: str = ""
    # The smallest preset that runs it, or None if it runs only when asked for.
    preset: str | None = "standard"
    options: tuple[Option, ...] = ()
    bound: Callable[[str], Bound] = lambda series: Bound(scope=series_family(series))
    # The `Bound.quantity` whose rating, by its maker, this one test is set beside.
    rated_as: str = ""
    # How far whole runs differ, as a share, where that is not the device's usual spread.
    spread: float | None = None
    # The operations of one launch at a series and x, where the host's launches can set the pace.
    launch_operations: Callable[[str, float], float] | None = None
    # Whether its figures depend on the host's processor, and the series that go round it.
    uses_host: bool = False
    direct_series: frozenset[str] = frozenset()
    cliffs: Cliffs = Cliffs()
    detectors: tuple[Detector, ...] = ()
    # True for an imported table: its series and its x bear the user's own headings.
    is_free_form: bool = False

    def description(self) -> Description:
        """The part that is saved with a result."""
        own = {each.name: getattr(self, each.name) for each in fields(Description)}
        return replace(Description(**own), higher_is_better=self.direction(self.unit))

    def direction(self, unit: str) -> bool | None:
        """Whether a higher figure is better. None where neither is, as for a temperature."""
        by_unit = units.higher_is_better(unit)
        return self.higher_is_better if by_unit is None and unit == self.unit else by_unit

    @property
    def measures_a_peak(self) -> bool:
        """Whether its headline is all that the hardware can do, unlike a workload's."""
        return bool(self.headline) and self.group in (Group.BANDWIDTH, Group.COMPUTE)

    @property
    def is_own(self) -> bool:
        """A user's kernel: its time grows with x, and a fault in it is not the device's."""
        return self.group is Group.OWN

    def is_direct(self, series: str, device: DeviceInfo) -> bool:
        """Whether this series leaves the host's processor out, on this device."""
        has_own_memory = device.kind != "cpu" and not device.shares_host_memory
        return series in self.direct_series and has_own_memory

    def series_name(self, series: str) -> str:
        """The subject of a sentence: "2D FFT (fp32)", or a table's column."""
        if not series:
            return self.title
        return series if self.is_free_form else f"{self.title} ({series})"

    def point_name(self, series: str, x: float | None) -> str:
        if self.scalar:
            where = self.scalar if x in (None, 1) else f"{self.scalar}{x:g}"
        elif x is not None:
            where = self.x_phrase(x) if self.is_free_form else units.format_x(x, self.x_unit)
        else:
            where = ""
        return SEPARATOR.join(filter(None, (series, where)))

    def x_phrase(self, x: float) -> str:
        """The words after "at": "32 MiB", "iteration 5", "N = 2048"."""
        if self.x_unit == units.ITERATION:
            return f"iteration {x:g}"
        if self.x_unit == units.OPS_PER_BYTE:
            return f"{x:g} {units.OPS_PER_BYTE}"
        if self.x_unit in (units.BYTES, units.ROW, units.SECONDS, units.SIZE_N):
            return units.format_x(x, self.x_unit)
        return f"{self.x_unit or 'x'} = {x:.10g}"
