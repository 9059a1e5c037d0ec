"""What a benchmark tells people, plots and the command line about itself."""

from dataclasses import dataclass
from enum import Enum, StrEnum

from ..errors import PeakscopeError


class Group(StrEnum):
    """A branch of the test tree, and a tab of plots."""

    BANDWIDTH = "Bandwidth"
    COMPUTE = "Compute"
    ROOFLINE = "Roofline"
    TRANSFERS = "Transfers"
    WORKLOADS = "Workloads"


class PlotKind(Enum):
    WIDTHS = "a figure for each vector width"
    BARS = "a figure for each series; points have no x"
    SWEEP = "curves over a logarithmic x"
    CACHE_LEVELS = "a sweep over the working set, whose plateaus are the levels of memory"
    ROOFLINE = "operations per second over operations per byte; GB/s is value / x"
    TIMELINE = "curves over iterations or seconds"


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
class Headline:
    """A card of the overview: the best point of a test, or of one of its series."""

    label: str
    series: str | None = None


@dataclass(frozen=True, kw_only=True)
class BenchmarkInfo:
    id: str
    title: str
    explanation: str
    group: Group
    plot: PlotKind
    unit: str
    x_unit: str = ""
    x_label: str = ""
    # Raise it whenever a change to the kernels or the sampler can move the figures.
    revision: int = 2
    # The smallest preset that runs it, or None if it runs only when asked for.
    preset: str | None = "standard"
    options: tuple[Option, ...] = ()
    headline: Headline | None = None
