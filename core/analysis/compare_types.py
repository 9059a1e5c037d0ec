"""What a comparison consists of. All text is plain, and may hold a user's or a driver's words."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from ..session.model import DeviceRun, Session
from .charts import Source
from .noise import Basis
from .pairing import RunRef
from .verdicts import Verdict


@dataclass(frozen=True, kw_only=True)
class Side:
    """One run in a comparison."""

    ref: RunRef
    session: Session
    # Its label and colour differ from those of every other side.
    source: Source

    @property
    def label(self) -> str:
        return self.source.label

    @property
    def run(self) -> DeviceRun:
        return self.source.run


@dataclass(frozen=True, kw_only=True)
class Place:
    """One point of one pair of runs."""

    # The labels of the two sides.
    base: str
    new: str
    test: str
    series: str
    x: float | None
    x_unit: str
    unit: str
    # "float8", "to device, pinned · 16 MiB".
    label: str


@dataclass(frozen=True, kw_only=True)
class Row(Place):
    base_value: float
    new_value: float
    # Above 1 where the new run is better, for times as for rates.
    ratio: float
    # The 95% confidence interval of the ratio and the p-value, each for this point alone.
    low: float
    high: float
    p_value: float
    verdict: Verdict
    basis: Basis


class Cause(StrEnum):
    # The baseline has a figure, and the new run has none.
    FAILED = "now fails"
    UNSUPPORTED = "now unsupported"
    MISSING = "not measured"
    # The new run has a figure, and the baseline has none.
    ADDED = "no baseline"
    INCOMPARABLE = "not comparable"


@dataclass(frozen=True, kw_only=True)
class Unmatched(Place):
    """A point that has a figure on at least one side, yet no ratio."""

    cause: Cause
    reason: str
    base_value: float | None
    new_value: float | None

    @property
    def is_loss(self) -> bool:
        return self.cause in (Cause.FAILED, Cause.UNSUPPORTED)


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One item of the set-up, with its text for each of `Comparison.sides`."""

    label: str
    values: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class PairComparison:
    base: Side
    new: Side
    rows: tuple[Row, ...]
    unmatched: tuple[Unmatched, ...]
    # What changed, the most important first. There is always one.
    sentences: tuple[str, ...]
    # Says whether the run-to-run noise was learned or assumed.
    noise_note: str

    @property
    def title(self) -> str:
        return f"{self.new.label} against {self.base.label}"

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(row.verdict for row in self.rows)

    @property
    def has_changed(self) -> bool:
        return self.has_regression or bool(self.counts[Verdict.FASTER])

    @property
    def has_regression(self) -> bool:
        """Something is slower, or no longer works. A test that was left out is no regression."""
        return bool(self.counts[Verdict.SLOWER]) or any(point.is_loss for point in self.unmatched)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    pairs: tuple[PairComparison, ...]
    # Every run that takes part, baselines first.
    sides: tuple[Side, ...]
    # Only the items on which two paired runs disagree.
    differences: tuple[Difference, ...]
    # To be shown prominently: the tool or the method differs, so a change may be no real one.
    warnings: tuple[str, ...]
    # Lesser caveats: a run that was left unpaired, cut short or disturbed.
    notes: tuple[str, ...]

    @property
    def rows(self) -> list[Row]:
        return [row for pair in self.pairs for row in pair.rows]

    @property
    def unmatched(self) -> list[Unmatched]:
        return [point for pair in self.pairs for point in pair.unmatched]

    @property
    def sentences(self) -> list[str]:
        """The lead: all that is said of a single pair, or the main sentence of each of several."""
        if len(self.pairs) == 1:
            return list(self.pairs[0].sentences)
        return [f"{pair.title}: {pair.sentences[0]}" for pair in self.pairs]

    @property
    def sources(self) -> list[Source]:
        return [side.source for side in self.sides]

    @property
    def tests(self) -> list[str]:
        """The tests that any side has, for `charts_for`."""
        return list(dict.fromkeys(r.test for side in self.sides for r in side.run.results))

    @property
    def has_regression(self) -> bool:
        return any(pair.has_regression for pair in self.pairs)
