"""Says in plain words what changed between two runs."""

import math
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from ...benchmarks.info import BenchmarkInfo
from ...session.model import State
from ...units import BYTES, ITERATION, SIZE_N, WIDTH, format_value, format_x
from ..grouping import grouped
from ..labels import same_model
from ..phrases import FACTOR_FROM, MOST_NAMED, amount, counted, factor_of, listed, times
from .comparison import LOSSES, Cause, ComparedPoint, JudgedPoint, Unmatched
from .noise import Basis
from .pairing import Side
from .verdicts import CHANGED, SAME_MARGIN, Verdict

P = TypeVar("P", bound=ComparedPoint)

# More tests than this moving one way are summed up before they are listed.
_MANY_TESTS = 3
_FAR_BEYOND_TYPICAL = 1.5
_NOUNS = {WIDTH: "widths", BYTES: "sizes", SIZE_N: "sizes", ITERATION: "iterations"}
_LOWER = {WIDTH: "narrower", BYTES: "smaller", SIZE_N: "smaller", ITERATION: "earlier"}
_HIGHER = {WIDTH: "wider", BYTES: "larger", SIZE_N: "larger", ITERATION: "later"}
_LOST = {
    Cause.UNSOUND: "The new run fails its check. {reasons}",
    Cause.WRONG: "{tests} gave a wrong result in the new run.",
    Cause.FAILED: "{points} of {tests} failed in the new run.",
    Cause.ZERO: "{points} of {tests} fell to zero in the new run.",
    Cause.MISSING: "The new run {cut_short}lacks {points} of {tests}.",
    Cause.UNFINISHED: "The new run did not finish {tests}.",
    Cause.UNSUPPORTED: "{points} of {tests} became unsupported in the new run.",
}
_LEFT_OUT = {
    Cause.SKIPPED: "For lack of time or memory, the new run skipped",
    Cause.BASELINE_ONLY: "Only the baseline has",
    Cause.ADDED: "Only the new run has",
    Cause.INCOMPARABLE: "No ratio can be given for",
}


class Movement(NamedTuple):
    """The points of a test that moved one way. A sentence and a bar each tell of one."""

    rows: list[JudgedPoint]
    hits: list[JudgedPoint]

    @property
    def ratio(self) -> float:
        return statistics.geometric_mean(row.ratio for row in self.hits)


def movements(rows: Iterable[JudgedPoint]) -> list[Movement]:
    """Slowdowns first, and the largest first."""
    found = [
        Movement(test, hits)
        for test in by_test(rows).values()
        for verdict in CHANGED
        if (hits := _moved(test, verdict))
    ]
    return sorted(found, key=lambda each: (each.ratio > 1, -factor_of(each.ratio)))


def sentences(
    base: Side, new: Side, rows: Sequence[JudgedPoint], unmatched: Sequence[Unmatched]
) -> list[str]:
    """Losses, broad changes, each test that changed, and then the rest."""
    losses = list(_losses(base, new, unmatched))
    moved = movements(rows)
    is_best = not same_model(base.run.device, new.run.device)
    summary = _summary(moved, len(by_test(rows)), is_best)
    said = summary + losses if is_best else losses + summary
    said += changes_in_test(rows, is_best)
    said += _disturbed(rows)
    told = {row.test for row in rows if row.verdict in CHANGED or row.disturbed}
    if quiet := [row for row in rows if row.test not in told]:
        said.append(_no_change(quiet, has_changes=bool(told), has_losses=bool(said)))
    if not rows and not any(p.is_loss or p.cause is Cause.INCOMPARABLE for p in unmatched):
        said.append("The two runs have no figure in common, so nothing can be judged.")
    return said + list(_left_out(unmatched))


def changes_in_test(rows: Sequence[JudgedPoint], is_best: bool) -> list[str]:
    """What changed within each test: nothing, or a sentence for each direction."""
    return [_best_sentence(m.hits[0]) if is_best else _test_sentence(*m) for m in movements(rows)]


def describe_tally(tally: Mapping[str, int]) -> str:
    """ "of 6 points, 2 slower, 4 unclear"."""
    words = ", ".join(f"{count:,} {word}" for word, count in tally.items())
    return f"of {counted(sum(tally.values()), 'point')}, {words}" if words else "no point judged"


def describe_change(row: JudgedPoint, ratio: float | None = None) -> str:
    """ "+4.8%" of a speed, "25.0% longer" of a time, or for a large and clear one "2.9× slower".

    `ratio` replaces the row's own.
    """
    ratio = ratio or row.ratio
    factor = factor_of(ratio)
    if factor >= FACTOR_FROM and row.verdict in CHANGED:
        return f"{times(factor)} {row.verdict}"
    if row.direction:
        return f"{ratio - 1:+z,.1%}".replace("-", "−")
    share = f"{abs(1 / ratio - 1):,.1%}"
    return share if share == "0.0%" else f"{share} {'shorter' if ratio > 1 else 'longer'}"


def describe_interval(row: JudgedPoint) -> str:
    digits = 3 if row.high < 1.1 * row.low else 2
    return f"{_ratio_text(row.low, digits)} to {_ratio_text(row.high, digits)}"


def _ratio_text(ratio: float, digits: int) -> str:
    return f"{ratio:.{digits}f}" if 0.1 <= ratio < 10 else f"{ratio:#.3g}".rstrip(".")


def explain(row: JudgedPoint) -> str:
    """Why a row has its verdict."""
    if row.disturbed:
        return f"The {_lower_side(row)} was disturbed, which may explain its worse figure."
    if row.verdict in CHANGED:
        return "More than noise explains."
    if row.verdict is Verdict.SAME:
        return f"Shown to be within {SAME_MARGIN:.0%}."
    if row.low > 1 or row.high < 1:
        return "Possibly a change, but among this many points chance gives a few like it."
    return f"Too noisy to show a change, or to rule out one of {SAME_MARGIN:.0%}."


def noise_note(rows: Sequence[JudgedPoint], repeats: int, *, can_learn: bool) -> str:
    bases = [row.basis for row in rows]
    if not bases:
        return ""
    if Basis.INTERLEAVED in bases:
        return (
            "The settings were interleaved in one run, so drift falls on all alike. "
            "The noise left between them is assumed."
        )
    learned = f"Run-to-run noise was learned from {repeats} other runs of the same set-up"
    if Basis.ASSUMED not in bases:
        return f"{learned}."
    if Basis.LEARNED in bases:
        return f"{learned}, and assumed for {counted(bases.count(Basis.ASSUMED), 'point')}."
    if not can_learn:
        return "Run-to-run noise is assumed, not measured, as imported figures have no repeats."
    return (
        "Run-to-run noise is assumed, not measured. It is learned once the library has "
        "three other runs of the same set-up and method revision."
    )


def by_test(points: Iterable[P]) -> dict[str, list[P]]:
    return grouped((point.test, point) for point in points)


def _moved(rows: Iterable[JudgedPoint], *verdicts: Verdict) -> list[JudgedPoint]:
    return [row for row in rows if row.verdict in verdicts]


def _summary(moved: Sequence[Movement], tests: int, is_best: bool) -> list[str]:
    """Each test is counted once, and the broadest movement leads."""
    ways = grouped(
        ("mixed" if others else first.hits[0].verdict, first.ratio)
        for first, *others in grouped((each.hits[0].test, each) for each in moved).values()
    )
    changed = sum(map(len, ways.values()))
    if changed < _MANY_TESTS:
        return []
    main, *lesser = sorted(ways, key=lambda way: -len(ways[way]))
    count = len(ways[main])
    share = "All" if count == tests else f"{count} of"
    lead = f"{'Best against best, ' + share.lower() if is_best else share} {tests} tests"
    lead += f" {_are(count)} {main}"
    if main in CHANGED:
        typical, furthest = statistics.median_low(ways[main]), max(ways[main], key=_distance)
        lead += f", typically by {amount(typical)}"
        if _distance(furthest) > _distance(typical) + _distance(_FAR_BEYOND_TYPICAL):
            lead += f" and at most by {amount(furthest)}"
    rest = [f"{len(ways[way])} {_are(len(ways[way]))} {way}" for way in lesser]
    if quiet := tests - changed:
        rest.append(f"{quiet} show{'s' * (quiet == 1)} no clear change")
    return [f"{lead}; {listed(rest)}." if rest else f"{lead}."]


def _distance(ratio: float) -> float:
    return abs(math.log(ratio))


def _are(count: int) -> str:
    return "is" if count == 1 else "are"


def _best_sentence(row: JudgedPoint) -> str:
    subject = _subject(row.info, [row.series], 2 if row.series else 1)
    new, base = (format_value(value, row.unit) for value in (row.new_value, row.base_value))
    which = f"at {row.label} with" if row.info.is_own else "with a best of"
    return f"{subject} {amount(row.ratio)} {row.verdict}, {which} {new} against {base}."


def _disturbed(rows: Sequence[JudgedPoint]) -> Iterator[str]:
    for way, is_drop in (("worse", True), ("better", False)):
        if hits := [row for row in rows if row.disturbed and (row.ratio < 1) is is_drop]:
            yield (
                f"No verdict on {_tests(hits)}: {counted(len(hits), 'point')} came out "
                f"{amount(*(row.ratio for row in hits))} {way}, but the {_lower_side(hits[0])} "
                "was disturbed."
            )


def _lower_side(row: JudgedPoint) -> str:
    return "new run" if row.ratio < 1 else "baseline"


def _test_sentence(rows: list[JudgedPoint], hits: list[JudgedPoint]) -> str:
    """ "2D FFT is 2.9 to 6.4× slower from 2048² up; smaller sizes show no clear change." """
    ratios = [row.ratio for row in hits]
    change = f"{amount(*ratios)} {hits[0].verdict}"
    if max(map(factor_of, ratios)) < FACTOR_FROM and not any(row.direction for row in hits):
        # The same change of a time is another percentage, and that is what its figures show.
        way = "more" if ratios[0] < 1 else "less"
        change += f" ({amount(*(1 / ratio for ratio in ratios))} {way} time)"
    names = list(dict.fromkeys(row.series for row in hits))
    # Where the change keeps to some series, the others are no part of "where".
    peers = [row for row in rows if row.series in names]
    subject = _subject(rows[0].info, names, len({row.series for row in rows}))
    where, rest = _where(peers, hits)
    others = [row for row in peers if row.verdict is not hits[0].verdict]
    if not others or _moved(others, *CHANGED):
        return f"{subject} {change}{where}."
    steady = all(row.verdict is Verdict.SAME for row in others)
    state = "are the same" if steady else "show no clear change"
    if len(others) == 1:
        rest = "the other point"
        state = "is the same" if steady else "shows no clear change"
    return f"{subject} {change}{where}; {rest} {state}."


def _subject(info: BenchmarkInfo, names: Sequence[str], series: int) -> str:
    """ "2D FFT (fp64) is", or for a table the columns' own names."""
    if info.is_free_form and all(names):
        return f"{listed(names, 'column')} {_are(len(names))}"
    title = info.title
    verb = "are" if title.partition(",")[0].endswith("s") or " and " in title else "is"
    verb = "is" if info.is_own else verb
    if len(names) == series:
        return f"{title} {verb}"
    share = f"{len(names)} of {series} series"
    return f"{title} ({listed(names) if len(names) < MOST_NAMED else share}) {verb}"


def _where(rows: list[JudgedPoint], hits: list[JudgedPoint]) -> tuple[str, str]:
    """Where in a test the change is, and a name for the rest."""
    unit = rows[0].x_unit
    noun = _NOUNS.get(unit, "points")
    xs = sorted({row.x for row in rows if row.x is not None})
    hit_xs = sorted({row.x for row in hits if row.x is not None})
    if len(hits) == len(rows):
        if len(xs) == 1:
            return f" at {_x_text(rows[0], xs[0])}", ""
        every = "both" if len(xs) == 2 else f"all {len(xs)}"
        return (f" at {every} {noun}" if xs else ""), ""
    first, last = (_x_text(rows[0], x) for x in (hit_xs[0], hit_xs[-1])) if hit_xs else ("", "")
    span = f", between {first} and {last}" if first != last else ""
    scattered = f" at {len(hits)} of {len(rows)} points{span}", "the others"
    if not hit_xs or sum(row.x in hit_xs for row in rows) > len(hits):
        named = f" at {listed([row.label for row in hits])}", "the other points"
        return named if len(hits) <= MOST_NAMED else scattered
    if len(hit_xs) > 1 and hit_xs == [x for x in xs if hit_xs[0] <= x <= hit_xs[-1]]:
        if hit_xs[-1] == xs[-1]:
            return f" from {first} up", f"{_LOWER.get(unit, 'lower')} {noun}"
        if hit_xs[0] == xs[0]:
            return f" up to {last}", f"{_HIGHER.get(unit, 'higher')} {noun}"
        return f" from {first} to {last}", f"other {noun}"
    if len(hit_xs) <= MOST_NAMED:
        return f" at {listed([_x_text(rows[0], x) for x in hit_xs])}", f"other {noun}"
    return scattered


def _x_text(row: JudgedPoint, x: float) -> str:
    return f"{x:.0f}²" if row.info.is_square else format_x(x, row.x_unit)


def _no_change(rows: list[JudgedPoint], *, has_changes: bool, has_losses: bool) -> str:
    same = len(_moved(rows, Verdict.SAME))
    points = counted(len(rows), "point")
    others = "tests" if has_changes else "figures" if has_losses else ""
    if same == len(rows):
        subject = f"The other {others} are" if others else "No change: the figures are"
        return f"{subject} the same to within {SAME_MARGIN:.0%} ({points})."
    lead = f"No clear change in the other {others}" if others else "No clear change"
    if same:
        return (
            f"{lead}: of {points}, {same} shown to be the same to within {SAME_MARGIN:.0%} "
            f"and {len(rows) - same} too noisy to tell."
        )
    reach = statistics.median(math.sqrt(row.high) / math.sqrt(row.low) for row in rows)
    return f"{lead} ({points}), but noise could hide one of about {amount(reach)}."


def _losses(base: Side, new: Side, unmatched: Sequence[Unmatched]) -> Iterator[str]:
    if devices := list(dict.fromkeys(p.base for p in unmatched if p.base != base.label)):
        yield f"The new session lacks {listed(devices, 'device')}, which the baseline has."
    cut_short = "" if new.session.state is State.COMPLETE else "was cut short, and "
    for cause in LOSSES:
        if lost := [p for p in unmatched if p.cause is cause and p.base == base.label]:
            points = counted(len(lost), "point")
            reasons = " ".join(point.reason for point in lost)
            yield _LOST[cause].format(
                points=points, tests=_tests(lost), cut_short=cut_short, reasons=reasons
            )


def _left_out(unmatched: Sequence[Unmatched]) -> Iterator[str]:
    readings = [point for point in unmatched if _is_reading(point)]
    if changes := [
        f"{p.label} is {format_value(p.new_value, p.unit)} against "
        f"{format_value(p.base_value, p.unit)}"
        for p in readings
        if p.base_value is not None and p.new_value is not None
    ]:
        yield "Readings that are neither speeds nor times get no verdict."
        yield from (f"On average, {change}." for change in changes)
    for cause, lead in _LEFT_OUT.items():
        if points := [p for p in unmatched if p.cause is cause and not _is_reading(p)]:
            reasons = {point.reason for point in points}
            why = f" {points[0].reason}" if cause is Cause.INCOMPARABLE and len(reasons) < 2 else ""
            yield f"{lead} {counted(len(points), 'point')} of {_tests(points)}.{why}"


def _is_reading(point: Unmatched) -> bool:
    """A sensor's mean on both sides."""
    has_both = point.base_value is not None and point.new_value is not None
    return has_both and point.x is None and bool(point.unit) and point.direction is None


def _tests(points: Sequence[ComparedPoint]) -> str:
    """Their tests, or a table's columns."""
    names = (p.series if p.info.is_free_form and p.series else p.info.title for p in points)
    return listed(list(dict.fromkeys(names)), "test")
