"""Matches the points of two runs, and judges each match."""

import math
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from ..benchmarks.base import Skipped
from ..benchmarks.info import PlotKind
from ..benchmarks.registry import describe
from ..session.model import Point, PointKey, Result, Status, median_of_rounds
from ..units import SECONDS, SENSOR_UNITS, higher_is_better
from .compare_types import Cause, Place, Row, Side, Unmatched
from .noise import (
    INTERLEAVED_SHARE,
    Basis,
    Noise,
    assumed_variances,
    blend,
    has_figure,
    within_run_terms,
)
from .pairing import same_model, stand_ins
from .subject import Subject, subject_of
from .verdicts import Estimate, Term, judge, total

# A load over time is cut into this many stretches, which stand for rounds.
_STRETCHES = 5


def comparable(result: Result) -> Result:
    """A result whose points can meet another run's: no sensor readings, and no clock times."""
    points = [point for point in result.points if point.unit not in SENSOR_UNITS]
    is_timeline = describe(result.test).plot is PlotKind.TIMELINE
    if not (result.finished or is_timeline):
        points = [_settled(point) for point in points]
    result = replace(result, points=points)
    if is_timeline and result.x_unit == SECONDS and result.test != "table":
        return replace(result, points=[_whole_load(p) for p in result.by_series().values()])
    return result


def _settled(point: Point) -> Point:
    """In a test that was cut short, one round may be a first look at a kernel not yet tuned."""
    if len(point.rounds) != 1:
        return point
    reason = "The run ended before a second round."
    return replace(point, status=Status.CANCELLED, value=None, rounds=(), reason=reason)


def _whole_load(points: list[Point]) -> Point:
    if failure := next((point for point in points if point.status is Status.FAILED), None):
        return replace(failure, x=None)
    values = [point.value for point in points if point.value is not None]
    if not values:
        return replace(points[0], x=None)
    length = math.ceil(len(values) / _STRETCHES)
    rounds = tuple(tuple(values[at : at + length]) for at in range(0, len(values), length))
    return Point(
        series=points[0].series,
        unit=points[0].unit,
        status=Status.OK,
        value=median_of_rounds(rounds),
        rounds=rounds,
    )


@dataclass
class _Test:
    """One side's result, with its noise worked out once however many pairs it is in."""

    side: Side
    result: Result
    learned: Mapping[PointKey, Term]

    @cached_property
    def subject(self) -> Subject:
        return subject_of(self.result)

    @cached_property
    def points(self) -> dict[PointKey, Point]:
        return {_matching_key(p): p for points in self.result.by_series().values() for p in points}

    @cached_property
    def within(self) -> dict[PointKey, Term]:
        return within_run_terms(self.result)

    @cached_property
    def assumed(self) -> dict[PointKey, float]:
        return assumed_variances(self.side.run, self.result)


def _matching_key(point: Point) -> PointKey:
    """An x that went through text may have lost its last digits."""
    whole = point.x is None or point.x % 1 == 0
    return point.key if whole else (point.series, float(f"{point.x:.6g}"))


class Measured:
    """One side, ready to be compared."""

    def __init__(self, side: Side, noise: Noise) -> None:
        self.side = side
        self.repeats = repeats = noise.repeats(side.session, side.run)
        self.tests = {
            result.test: _Test(side, comparable(result), repeats.of(result) if repeats else {})
            for result in side.run.results
        }


def compare_points(base: Measured, new: Measured) -> tuple[list[Row], list[Unmatched]]:
    interleaved = _are_interleaved(base.side, new.side)
    one_model = same_model(base.side.run.device, new.side.run.device)
    one_tool = base.side.session.tool.name == new.side.session.tool.name
    matches, estimates, unmatched = [], [], []
    for test in base.tests | new.tests:
        before, after = base.tests.get(test), new.tests.get(test)
        first = before or new.tests[test]
        for shown, old, fresh in _meet(before, after):
            place = Place(
                base=base.side.label,
                new=new.side.label,
                test=test,
                series=shown.series,
                x=shown.x,
                x_unit=first.result.x_unit,
                unit=shown.unit,
                label=first.subject.point_name(*shown.key),
            )
            if before and after and old and fresh and (values := _figures(old, fresh)):
                error, basis = _error(before, old, after, fresh, interleaved, one_model)
                change = math.log(values[1]) - math.log(values[0])
                estimates.append(
                    Estimate(test, change if higher_is_better(old.unit) else -change, error)
                )
                matches.append((place, values, basis))
            else:
                unmatched.append(_unmatched(place, old, fresh, one_model and one_tool))
    rows = [
        Row(
            **vars(place),
            base_value=was,
            new_value=now,
            ratio=now / was if higher_is_better(place.unit) else was / now,
            low=judgement.low,
            high=judgement.high,
            p_value=judgement.p_value,
            verdict=judgement.verdict,
            basis=basis,
        )
        for (place, (was, now), basis), judgement in zip(matches, judge(estimates), strict=True)
    ]
    return rows, unmatched


def _are_interleaved(base: Side, new: Side) -> bool:
    # An import uses arms too, for runs that merely share a file.
    arms = base.run.arm and new.run.arm and base.session.settings
    return bool(arms) and base.session is new.session and base.run.device == new.run.device


def _meet(
    before: _Test | None, after: _Test | None
) -> Iterator[tuple[Point, Point | None, Point | None]]:
    """Every point with a figure on either side: that figure's point, the old and the new."""
    olds, news = _placed(before, after), _placed(after, before)
    for key in olds | news:
        old, fresh = olds.get(key), news.get(key)
        if figures := [p for p in (old, fresh) if p and p.value is not None]:
            yield min(figures, key=lambda point: point.x is None), old, fresh


def _placed(own: _Test | None, other: _Test | None) -> dict[PointKey, Point]:
    """One side's points, by the key under which they meet the other side's."""
    if own is None or other is None:
        return own.points if own else {}
    moved: dict[PointKey, PointKey] = {
        (series, None): _matching_key(point)
        for series, point in stand_ins(own.result, other.result).items()
    }
    return {moved.get(key, key): point for key, point in own.points.items()}


def _figures(old: Point, fresh: Point) -> tuple[float, float] | None:
    if old.unit != fresh.unit or higher_is_better(old.unit) is None or _classes(old, fresh):
        return None
    if not (old.value and fresh.value and has_figure(old) and has_figure(fresh)):
        return None
    # Figures too far apart for a float to hold their ratio come from a damaged file.
    return (old.value, fresh.value) if 1e-100 < old.value / fresh.value < 1e100 else None


def _classes(old: Point, fresh: Point) -> str:
    """ "A and C" for the times of different problems. Unasked, NPB FT suits the device."""
    names = dict.fromkeys(filter(None, (old.details.get("class"), fresh.details.get("class"))))
    return " and ".join(names) if len(names) > 1 else ""


def _error(
    before: _Test, old: Point, after: _Test, fresh: Point, interleaved: bool, one_model: bool
) -> tuple[Term, Basis]:
    """The variance of the log ratio: each run's sampling error, and its run-to-run term."""
    within = [t for t in (before.within.get(old.key), after.within.get(fresh.key)) if t]
    assumed = before.assumed[old.key], after.assumed[fresh.key]
    if interleaved:
        return total(*within, Term(sum(assumed) * INTERLEAVED_SHARE**2)), Basis.INTERLEAVED
    learned = [before.learned.get(old.key), after.learned.get(fresh.key)]
    one_method = before.result.revision == after.result.revision
    if one_model and one_method and old.rounds and fresh.rounds:
        # The first run under a new driver has no repeats yet, but its device has.
        learned = [learned[0] or learned[1], learned[1] or learned[0]]
    between = [
        blend(a, seen) if seen else Term(a) for a, seen in zip(assumed, learned, strict=True)
    ]
    if learned[0] and learned[0] is learned[1]:
        # One estimate used twice is no surer than when used once.
        shared = blend(statistics.fmean(assumed), learned[0])
        between = [Term(2 * shared.variance, shared.degrees)]
    return total(*within, *between), Basis.LEARNED if all(learned) else Basis.ASSUMED


def _unmatched(place: Place, old: Point | None, fresh: Point | None, is_rerun: bool) -> Unmatched:
    was, now = (old.value if old else None), (fresh.value if fresh else None)
    if fresh is None:
        cause, reason = Cause.MISSING, "The new run does not have this point."
    elif now is None:
        cause, reason = Cause.MISSING, _status(fresh)
        if fresh.status is Status.FAILED:
            cause = Cause.FAILED
        elif fresh.status is Status.UNSUPPORTED and is_rerun:
            # What another device or tool never had is no loss. Nor is a size that was skipped for
            # the time or the memory that it needed that day: the sizes before it show a slowdown.
            skipped = fresh.reason.startswith(Skipped.PREFIX)
            cause = Cause.MISSING if skipped else Cause.UNSUPPORTED
    elif old is None:
        cause, reason = Cause.ADDED, "The baseline does not have this point."
    elif was is None:
        cause, reason = Cause.ADDED, f"In the baseline: {_status(old)}"
    else:
        cause, reason = Cause.INCOMPARABLE, _why_incomparable(old, fresh)
        # `place` has room for one unit.
        now = now if old.unit == fresh.unit else None
    return Unmatched(**vars(place), cause=cause, reason=reason, base_value=was, new_value=now)


def _status(point: Point) -> str:
    return f"{point.status}: {point.reason}"


def _why_incomparable(old: Point, fresh: Point) -> str:
    if old.unit != fresh.unit:
        return f"The units differ: {old.unit or 'none'} and {fresh.unit or 'none'}."
    if classes := _classes(old, fresh):
        return f"The problem classes differ: {classes}. Choose one with --set class=NAME."
    if higher_is_better(old.unit) is None:
        return "Without a unit of speed or time, such as [GFLOPS] or [s], neither is better."
    return "A ratio needs two positive figures of a plausible size."
