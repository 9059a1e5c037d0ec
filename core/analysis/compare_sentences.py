"""Says in plain words what changed between two runs."""

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import TypeVar

from ..benchmarks.registry import describe
from ..units import BYTES, ITERATION, SIZE_N, WIDTH, format_x
from .compare_types import Cause, Place, Row, Unmatched
from .noise import Basis
from .phrases import FACTOR_FROM, MOST_NAMED, amount, counted, factor_of, listed, times
from .verdicts import CHANGED, SAME_MARGIN, Verdict

P = TypeVar("P", bound=Place)

# More tests than this moving one way are summed up before they are listed.
_MANY_TESTS = 3
_NOUNS = {WIDTH: "widths", BYTES: "sizes", SIZE_N: "sizes", ITERATION: "iterations"}
_LOWER = {WIDTH: "narrower", BYTES: "smaller", SIZE_N: "smaller", ITERATION: "earlier"}
_HIGHER = {WIDTH: "wider", BYTES: "larger", SIZE_N: "larger", ITERATION: "later"}


def sentences(rows: Sequence[Row], unmatched: Sequence[Unmatched]) -> list[str]:
    """Broad changes first, then failures, then each test: slowdowns first, the largest first."""
    tests = by_test(rows)
    summaries, details = _changes(list(tests.values()))
    said = summaries + _losses(unmatched, Cause.FAILED, "failed") + details
    said += _losses(unmatched, Cause.UNSUPPORTED, "became unsupported")
    quiet = [row for test in tests.values() if not _moved(test, *CHANGED) for row in test]
    if quiet:
        said.append(_no_change(quiet, is_all=len(quiet) == len(rows)))
    if not rows:
        said.append("The two runs have no figure in common, so nothing can be judged.")
    return said + _left_out(unmatched)


def changes_in_test(rows: Sequence[Row]) -> list[str]:
    """What changed within one test: nothing, or a sentence for each direction."""
    return _changes([list(rows)])[1]


def describe_change(ratio: float) -> str:
    """ "+4.8%" or "−12%", or for a large change "2.9× slower"."""
    if factor_of(ratio) >= FACTOR_FROM:
        return f"{times(factor_of(ratio))} {'faster' if ratio > 1 else 'slower'}"
    return f"{ratio - 1:+z.1%}".replace("-", "−")


def describe_interval(row: Row) -> str:
    digits = 3 if row.high < 1.1 * row.low else 2
    return f"{_ratio_text(row.low, digits)} to {_ratio_text(row.high, digits)}"


def _ratio_text(ratio: float, digits: int) -> str:
    return f"{ratio:.{digits}f}" if 0.1 <= ratio < 10 else f"{ratio:#.3g}".rstrip(".")


def explain(row: Row) -> str:
    """Why a row has its verdict."""
    if row.verdict in CHANGED:
        return "More than noise explains."
    if row.verdict is Verdict.SAME:
        return f"Shown to be within {SAME_MARGIN:.0%}."
    if row.low > 1 or row.high < 1:
        return "Possibly a change, but among this many points chance gives a few like it."
    return f"Too noisy to show a change, or to rule out one of {SAME_MARGIN:.0%}."


def noise_note(rows: Sequence[Row], repeats: int, *, can_learn: bool) -> str:
    bases = [row.basis for row in rows]
    if not bases:
        return ""
    if Basis.INTERLEAVED in bases:
        return (
            "The arms were interleaved in one run, so drift falls on all alike. "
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
    tests: dict[str, list[P]] = {}
    for point in points:
        tests.setdefault(point.test, []).append(point)
    return tests


def _moved(rows: Iterable[Row], *verdicts: Verdict) -> list[Row]:
    return [row for row in rows if row.verdict in verdicts]


def _changes(tests: Sequence[list[Row]]) -> tuple[list[str], list[str]]:
    summaries: list[tuple[int, str]] = []
    details = []
    for verdict in CHANGED:
        moved = [(rows, hits) for rows in tests if (hits := _moved(rows, verdict))]
        moved.sort(key=lambda test: -max(factor_of(row.ratio) for row in test[1]))
        details += [_test_sentence(rows, hits) for rows, hits in moved]
        if len(moved) >= _MANY_TESTS:
            typical = statistics.median_low(
                statistics.median_low(row.ratio for row in hits) for _, hits in moved
            )
            share = "All" if len(moved) == len(tests) else f"{len(moved)} of"
            worst = max(moved[0][1], key=lambda row: factor_of(row.ratio))
            summary = (
                f"{share} {len(tests)} tests are {verdict}, typically by {amount(typical)}. The "
                f"largest change is {amount(worst.ratio)}, in {describe(worst.test).title}."
            )
            summaries.append((len(moved), summary))
    # The broader movement leads.
    return [summary for _, summary in sorted(summaries, key=lambda each: -each[0])], details


def _test_sentence(rows: list[Row], hits: list[Row]) -> str:
    """ "2D FFT is 2.9 to 6.4× slower from 2048² up; smaller sizes show no clear change." """
    change = f"{amount(*(row.ratio for row in hits))} {hits[0].verdict}"
    names = list(dict.fromkeys(row.series for row in hits))
    # Where the change keeps to some series, the others are no part of "where".
    peers = [row for row in rows if row.series in names]
    subject = _subject(rows[0].test, names, len({row.series for row in rows}))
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


def _subject(test: str, names: Sequence[str], series: int) -> str:
    """ "2D FFT (fp64) is", or for a table the columns' own names."""
    if test == "table" and all(names):
        return f"{listed(names, 'column')} {'is' if len(names) == 1 else 'are'}"
    title = describe(test).title
    verb = "are" if title.partition(",")[0].endswith("s") or " and " in title else "is"
    if len(names) == series:
        return f"{title} {verb}"
    share = f"{len(names)} of {series} series"
    return f"{title} ({listed(names) if len(names) < MOST_NAMED else share}) {verb}"


def _where(rows: list[Row], hits: list[Row]) -> tuple[str, str]:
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


def _x_text(row: Row, x: float) -> str:
    return f"{x:.0f}²" if row.test == "fft.2d" else format_x(x, row.x_unit)


def _no_change(rows: list[Row], is_all: bool) -> str:
    same = len(_moved(rows, Verdict.SAME))
    points = counted(len(rows), "point")
    if same == len(rows):
        subject = "No change: the figures are" if is_all else "The other tests are"
        return f"{subject} the same to within {SAME_MARGIN:.0%} ({points})."
    lead = "No clear change" if is_all else "No clear change in the other tests"
    if same:
        return (
            f"{lead}: of {points}, {same} shown to be the same to within {SAME_MARGIN:.0%} "
            f"and {len(rows) - same} too noisy to tell."
        )
    reach = statistics.median(math.sqrt(row.high) / math.sqrt(row.low) for row in rows)
    return f"{lead} ({points}), but noise could hide one of about {amount(reach)}."


def _losses(unmatched: Sequence[Unmatched], cause: Cause, verb: str) -> list[str]:
    lost = [point for point in unmatched if point.cause is cause]
    if not lost:
        return []
    return [f"{counted(len(lost), 'point')} of {_tests(lost)} {verb} in the new run."]


def _left_out(unmatched: Sequence[Unmatched]) -> list[str]:
    leads = {
        Cause.MISSING: "Only the baseline has",
        Cause.ADDED: "Only the new run has",
        Cause.INCOMPARABLE: "No ratio can be given for",
    }
    return [
        f"{lead} {counted(len(points), 'point')} of {_tests(points)}.{_common_reason(points)}"
        for cause, lead in leads.items()
        if (points := [point for point in unmatched if point.cause is cause])
    ]


def _common_reason(points: Sequence[Unmatched]) -> str:
    reasons = {point.reason for point in points}
    is_telling = points[0].cause is Cause.INCOMPARABLE and len(reasons) == 1
    return f" {points[0].reason}" if is_telling else ""


def _tests(points: Sequence[Unmatched]) -> str:
    return name_tests(by_test(points))


def name_tests(tests: Iterable[str]) -> str:
    return listed([describe(test).title for test in tests], "test")
