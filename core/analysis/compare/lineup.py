"""Devices side by side on their headlines. Being different, none is judged against another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...benchmarks.info import BenchmarkInfo
from ...hardware.catalogue import Entry
from ...hardware.runtimes import handicap
from ...session.description import Headline
from ...session.model import IncidentKind, Point, Result, Session, Status
from ...units import SENSOR_UNITS, SIZE_N, format_x
from ..describing import describe_tests
from ..grouping import grouped
from ..headlines import HeadlineFigure, best_point, headlines
from ..labels import device_name, same_model
from ..phrases import dotted
from ..ratings.peaks import RatedPeak
from .figures import comparable, in_unit
from .pairing import Side, sides_of

DISTURBED, UNVERIFIED, CUT_SHORT = "disturbed", "unverified", "cut short"
OLDER_METHOD = "older method"
_WORD = re.compile(r"\w{3,}")


@dataclass(frozen=True)
class Measure:
    """The best figure of a test, or of one of its series."""

    headline: Headline
    info: BenchmarkInfo
    unit: str

    @property
    def label(self) -> str:
        return self.headline.label

    @property
    def lower_is_better(self) -> bool:
        return self.info.direction(self.unit) is False


@dataclass(frozen=True, kw_only=True)
class Figure:
    value: float | None = None
    # What to know before trusting it: "rated", "disturbed", "clpeak". Of a gap, its kind.
    marks: tuple[str, ...] = ()
    # Whether a mark says that it may not be the device's speed.
    is_doubtful: bool = False
    # Of a gap.
    reason: str = ""
    point: Point | None = None


@dataclass(frozen=True, eq=False)
class Entrant:
    """A run, or a maker's rating."""

    origin: Side | Entry

    @property
    def side(self) -> Side | None:
        return self.origin if isinstance(self.origin, Side) else None

    @cached_property
    def label(self) -> str:
        """A session's own name, such as "before", may not say what its device is."""
        if isinstance(self.origin, Entry):
            return self.origin.full_name
        label, device = self.origin.label, device_name(self.origin.run.device)
        is_named = set(_WORD.findall(label.casefold())) & set(_WORD.findall(device.casefold()))
        return label if is_named or device in label else dotted(device, label)

    @cached_property
    def headlines(self) -> dict[str, HeadlineFigure]:
        side = self.side
        return {f.test: f for f in headlines(side.run, side.environment)} if side else {}


class Lineup:
    def __init__(
        self, sessions: Sequence[Session], rated: Sequence[Entry] = (), tests: Sequence[str] = ()
    ) -> None:
        """With the ids of `tests`, only they are shown, be they headlines or not."""
        self.sessions, self.rated = sessions, list(dict.fromkeys(rated))
        self.sides = list(sides_of(sessions).values())
        self.entrants = [*map(Entrant, self.sides), *map(Entrant, self.rated)]
        self._results = grouped((r.test, r) for side in self.sides for r in side.run.results)
        self.tests = describe_tests([side.run for side in self.sides])
        if self.rated:
            self.tests |= {peak.test: peak.info for peak in reversed(RatedPeak)}
        self._chosen = tests
        self._figures: dict[tuple[str, Headline], dict[Entrant, Figure]] = {}

    @cached_property
    def measures(self) -> list[Measure]:
        """The columns of the table."""
        if self._chosen:
            return [m for test in self.tests if test in self._chosen for m in self.main_of(test)]
        led = {test for entrant in self.entrants for test in entrant.headlines}
        led.update(peak.test for peak in RatedPeak if self.rated)
        return [measure for test in self.tests if test in led for measure in self.main_of(test)]

    @cached_property
    def is_mixed(self) -> bool:
        """Whether it sets different devices side by side, and so leads in place of verdicts.

        Later sessions of the first one's devices do not: they tell what changed.
        """
        if self.rated:
            return True
        known = [s.run.device for s in self.sides if s.ref.session == 0]
        if len(self.sessions) == 1 and not any(side.run.arm for side in self.sides):
            known = known[:1]
        devices = (side.run.device for side in self.sides)
        if all(any(same_model(device, other) for other in known) for device in devices):
            return False
        return any(
            sum(figure.value is not None for figure in self.figures(measure).values()) > 1
            for measure in self.measures
        )

    def main_of(self, test: str) -> list[Measure]:
        """A test's headline, or else each of its series."""
        info = self.tests[test]
        if not (card := info.headline):
            return self.series_of(test)
        bests = (best_point(result, card) for result in self._results.get(test, ()))
        unit = next((point.unit for point in bests if point), info.unit)
        return [Measure(card, info, unit)]

    def series_of(self, test: str) -> list[Measure]:
        info, points = self.tests[test], (p for r in self._results.get(test, ()) for p in r.points)
        units = {p.series: p.unit for p in points if p.value and p.unit not in SENSOR_UNITS}
        return [
            Measure(
                Headline(f"{info.title}: {series}" if series else info.title, series), info, unit
            )
            for series, unit in units.items()
            if info.direction(unit) is not None
        ]

    def figures(self, measure: Measure) -> dict[Entrant, Figure]:
        key = (measure.info.id, measure.headline)
        if key not in self._figures:
            results = self._results.get(measure.info.id, ())
            newest = max((result.revision for result in results), default=0)
            self._figures[key] = {
                each: _rating(each.origin, measure)
                if isinstance(each.origin, Entry)
                else _measured(each.origin, each.headlines.get(key[0]), measure, newest)
                for each in self.entrants
            }
            if measure.info.is_own:
                self._figures[key] = _at_one_size(self._figures[key])
        return self._figures[key]

    def ranked(self, measure: Measure) -> list[Entrant]:
        """The best first, and those without a figure last."""
        figures, sign = self.figures(measure), 1 if measure.lower_is_better else -1
        return sorted(
            self.entrants, key=lambda e: (figures[e].value is None, sign * (figures[e].value or 0))
        )


def _gap(kind: str, reason: str = "") -> Figure:
    return Figure(marks=(kind,), reason=reason)


def _at_one_size(figures: dict[Entrant, Figure]) -> dict[Entrant, Figure]:
    """A user's kernel is timed, so a run that stopped at a smaller size would look the fastest."""
    largest = max((each.point.x or 0 for each in figures.values() if each.point), default=0)
    gap = _gap("not comparable", f"It has no figure at {format_x(largest, SIZE_N)}.")
    return {who: gap if f.point and f.point.x != largest else f for who, f in figures.items()}


def _rating(entry: Entry, measure: Measure) -> Figure:
    for peak in RatedPeak:
        is_alike = (peak.test, measure.unit) == (measure.info.id, measure.info.unit)
        if is_alike and (value := peak.rating(entry)) is not None:
            return Figure(value=value, marks=peak.marks(entry))
    return _gap("no rating")


def _measured(side: Side, headline: HeadlineFigure | None, measure: Measure, newest: int) -> Figure:
    if (whole := side.run.result(measure.info.id)) is None:
        return _gap("not measured")
    result = comparable(whole)
    if (point := best_point(result, measure.headline)) is None:
        absent = [p for p in result.points if measure.headline.covers(p.series) and p.reason]
        first = min(absent, key=lambda p: p.status is not Status.FAILED, default=None)
        return _gap(str(first.status), first.reason) if first else _gap("not measured")
    if (value := in_unit(point, measure.unit)) is None:
        return _gap("not comparable", f"Its unit is {point.unit or 'not given'}.")
    doubts = [*_doubts(side, result)]
    standing = headline.standing if headline and headline.series == point.series else None
    if standing and standing.is_alarm and not doubts:
        doubts.append(standing.doubt)
    method = OLDER_METHOD if result.revision < newest else ""
    origin = side.session.tool.name if side.session.imported else method
    marks = tuple(filter(None, (origin, *doubts)))
    return Figure(value=value, marks=marks, is_doubtful=bool(doubts), point=point)


def _doubts(side: Side, result: Result) -> Iterator[str]:
    if result.had(IncidentKind.DISTURBED):
        yield DISTURBED
    if result.had(IncidentKind.WRONG_RESULT) or any(point.unverified for point in result.points):
        yield UNVERIFIED
    if not result.finished:
        yield CUT_SHORT
    if held := handicap(side.run.device, side.environment.processor):
        yield str(held)
