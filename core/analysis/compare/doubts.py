"""How far a comparison can be trusted: what stops a gate, and what differed between the runs."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from ...benchmarks.info import ids_named
from ...errors import PeakscopeError
from ...session.model import IncidentKind, Session, State, Status
from ...units import BYTES, format_bytes
from ..describing import describe_tests
from ..grouping import grouped
from ..labels import device_name, same_model, session_title, tool_name
from ..phrases import attributed, listed, times
from ..setup import LOAD, describe_setup
from .comparison import (
    Cause,
    ComparedPoint,
    Difference,
    Doubt,
    JudgedPoint,
    Obstacle,
    PairComparison,
    Unmatched,
)
from .figures import comparable, stand_ins
from .health import judged_by_verdicts, was_cut_short
from .noise import began_busy
from .own_kernels import unverified_warnings
from .pairing import RunRef, Side
from .sentences import by_test
from .verdicts import Verdict

# No ordinary noise costs a whole test this factor, so `unclear` then means wild rounds.
_COLLAPSE = 3.0
_OFTEN_UNVERSIONED = ("clpeak", "mixbench")
_UNKNOWN = "–"
_UNPAIRED = "Paired with no other run, and so left out."
# The load of an idle computer wanders by less than this.
_OTHER_LOAD = 0.10
# With a revision. The sentences tell of the rest, and comparing two devices is no mistake.
_PROMINENT = (Doubt.TOOL, Doubt.DISTURBED, Doubt.CUT_SHORT, Doubt.NOISY)


def chosen_tests(sessions: Sequence[Session], names: Sequence[str]) -> dict[str, set[str]]:
    """The ids that each id or family stands for. Empty where everything is asked for."""
    ids = sorted({result.test for session in sessions for result in session.results})
    chosen = {}
    for name in (name.strip().casefold() for name in names):
        chosen[name] = set(ids_named(name, ids))
        if not chosen[name]:
            held = f"They have {', '.join(ids)}." if ids else "They have no results."
            raise PeakscopeError(f"None of these runs has a test '{name}'. {held}")
    return {} if "all" in chosen else chosen


def obstacles(
    base: Side,
    new: Side,
    rows: Sequence[JudgedPoint],
    unmatched: Sequence[Unmatched],
    is_narrowed: bool,
) -> Iterator[Obstacle]:
    if not same_model(base.run.device, new.run.device):
        yield Obstacle(Doubt.DEVICE, "The devices differ. Record a baseline on the same one.")
    yield from _other_method(base, new)
    yield from _cut_short(base, unmatched, is_narrowed)
    if not any(point.cause in (Cause.MISSING, Cause.UNFINISHED) for point in unmatched):
        yield from _cut_short(new, (), is_narrowed)
    yield from _failed_baseline(base)
    yield from _disturbed(base, new, rows)
    yield from _too_noisy(new, rows)
    if rows or unmatched or not judged_by_verdicts(base, new):
        yield from _without_ratio(rows, unmatched, is_narrowed)


def left_unjudged(
    sessions: Sequence[Session], pairs: Sequence[PairComparison], chosen: Mapping[str, set[str]]
) -> Iterator[Obstacle]:
    """The tests asked for by name, and the runs of `sessions`, that no pair accounts for."""
    judged = {row.test for pair in pairs for row in pair.rows}
    judged |= {test for pair in pairs for test in judged_by_verdicts(pair.base, pair.new)}
    for name, tests in chosen.items():
        if not tests & judged:
            text = f"No figure of {name} is in both runs. Run it on both sides."
            yield Obstacle(Doubt.NO_RATIO, text, tuple(sorted(tests)))
    paired = {side.ref for pair in pairs for side in (pair.base, pair.new)}
    for index, session in enumerate(sessions):
        met = [RunRef(index, run) in paired for run in range(len(session.runs))]
        # Of a lone session, nothing tells whether such a run was lost or added.
        if not any(met) or (len(sessions) == 1 and not all(met)):
            what = "a run with nothing to set it against" if met else "no results"
            yield Obstacle(Doubt.NO_RATIO, f"{session_title(session)} has {what}.")


def _other_method(base: Side, new: Side) -> Iterator[Obstacle]:
    """Two versions of another tool are none: that may be just what is on trial."""
    revisions = {
        result.test: {result.revision, other.revision}
        for result in base.run.results
        if (other := new.run.result(result.test))
    }
    revised = tuple(test for test, both in revisions.items() if len(both) > 1)
    tools = base.session.tool, new.session.tool
    one_name = tools[0].name == tools[1].name
    # A CSV file of several tools' results names none, but another tool's revision is 0.
    if not one_name or any(0 in revisions[test] for test in revised):
        names = "" if one_name else f", {listed([*map(tool_name, tools)])}"
        yield Obstacle(
            Doubt.TOOL,
            f"Measured by different tools{names}. A change may come from their kernels and "
            "timing, and not from the device.",
        )
    elif revised:
        which = "every test" if len(revised) == len(revisions) > 1 else _named(base, revised)
        yield Obstacle(
            Doubt.REVISION,
            f"The method revision differs for {which}. A change there may come from "
            "Peakscope and not from the device or its driver. Record the baseline again.",
            revised,
        )


def _cut_short(side: Side, unmatched: Sequence[Unmatched], is_narrowed: bool) -> Iterator[Obstacle]:
    """A gate that is narrowed to the tests that a run did finish need not mind the rest."""
    is_cut = side.session.state is not State.COMPLETE
    gaps = {point.test for point in unmatched if is_cut and point.cause is Cause.ADDED}
    for result in side.run.results:
        # Another tool's cancelled point is one that it chose to skip.
        points = comparable(result).points if result.revision else ()
        if was_cut_short(result) or any(point.status is Status.CANCELLED for point in points):
            gaps.add(result.test)
    if gaps or (is_cut and not is_narrowed):
        tests = tuple(sorted(gaps))
        where = f", and lacks figures of {_named(side, tests, unmatched)}" if tests else ""
        text = f"{side.label} was cut short{where}. Finish that run, or repeat it."
        yield Obstacle(Doubt.CUT_SHORT, text, tests)


def _failed_baseline(base: Side) -> Iterator[Obstacle]:
    if tests := tuple(
        result.test
        for result in base.run.results
        if result.failed_points() and all(p.settled().value is None for p in result.points)
    ):
        text = f"{_named(base, tests)} failed in the baseline. Record it again, or narrow the gate."
        yield Obstacle(Doubt.NO_RATIO, text, tests)


def _disturbed(base: Side, new: Side, rows: Sequence[JudgedPoint]) -> Iterator[Obstacle]:
    if tests := tuple(by_test(row for row in rows if row.disturbed and row.ratio < 1)):
        yield Obstacle(
            Doubt.DISTURBED,
            f"Another program disturbed {new.label} during {_named(new, tests)}, so its worse "
            "figures there prove nothing. Repeat it while the computer is idle.",
            tests,
        )
    lowered = {result.test for result in base.run.results if result.had(IncidentKind.DISTURBED)}
    if tests := tuple(test for test in by_test(rows) if test in lowered):
        yield Obstacle(
            Doubt.DISTURBED,
            f"Another program disturbed the baseline, {base.label}, during {_named(base, tests)}, "
            "so a slowdown there may not show. Record it again while the computer is idle.",
            tests,
        )


def _too_noisy(new: Side, rows: Sequence[JudgedPoint]) -> Iterator[Obstacle]:
    if tests := tuple(
        test
        for test, its_rows in by_test(rows).items()
        if all(row.verdict is Verdict.UNCLEAR and not row.disturbed for row in its_rows)
        and statistics.geometric_mean(row.ratio for row in its_rows) < 1 / _COLLAPSE
    ):
        yield Obstacle(
            Doubt.NOISY,
            f"In {new.label}, {_named(new, tests)} came out over {times(_COLLAPSE)} worse, but too "
            "scattered for a verdict. Repeat both runs with more rounds.",
            tests,
        )


def _without_ratio(
    rows: Sequence[JudgedPoint], unmatched: Sequence[Unmatched], is_narrowed: bool
) -> Iterator[Obstacle]:
    gaps = [point for point in unmatched if point.cause is Cause.INCOMPARABLE]
    gaps += _unvouched_skips(rows, unmatched)
    reasons = grouped((first.reason, first) for first, *_ in by_test(gaps).values())
    for reason, points in reasons.items():
        tests = tuple(by_test(points))
        titles = listed([point.info.title for point in points], "test")
        text = f"There is no ratio in {titles}, as at {points[0].label}. {reason}"
        yield Obstacle(Doubt.NO_RATIO, text, tests)
    if not (rows or gaps) and (unmatched or not is_narrowed):
        yield Obstacle(
            Doubt.NO_RATIO,
            "Two of these runs have no figure in common, so a regression could not show. "
            "Run the same tests on both sides.",
        )


def _unvouched_skips(
    rows: Sequence[JudgedPoint], unmatched: Sequence[Unmatched]
) -> Iterator[Unmatched]:
    """The judged sizes of a series speak for as many larger ones, and for no others."""
    skips = grouped(((p.test, p.series), p) for p in unmatched if p.cause is Cause.SKIPPED)
    for series, points in skips.items():
        judged = [row.x or 0.0 for row in rows if (row.test, row.series) == series]
        if len(judged) < len(points) or max(judged) >= min(point.x or 0.0 for point in points):
            yield from points


def _named(side: Side, tests: Sequence[str], others: Sequence[ComparedPoint] = ()) -> str:
    infos = describe_tests([side.run]) | {place.test: place.info for place in others}
    return listed([infos[test].title for test in tests], "test")


def differences(sides: Sequence[Side], pairs: Sequence[PairComparison]) -> list[Difference]:
    column = {side.ref: index for index, side in enumerate(sides)}

    def differs(item: Difference, pair: PairComparison) -> bool:
        if item.label == LOAD:
            base, new = (side.session.environment.load for side in (pair.base, pair.new))
            return abs((base or 0.0) - (new or 0.0)) >= _OTHER_LOAD
        return item.values[column[pair.base.ref]] != item.values[column[pair.new.ref]]

    return [item for item in setup_items(sides) if any(differs(item, pair) for pair in pairs)]


def setup_items(sides: Sequence[Side]) -> list[Difference]:
    """Everything recorded about how the runs were made, whether it differs or not."""
    setups = [describe_setup(side.session, side.run) for side in sides]
    return [
        Difference(label=label, values=tuple(setup.get(label, _UNKNOWN) for setup in setups))
        for label in dict.fromkeys(label for setup in setups for label in setup)
    ] + _revision_items(sides)


def _revision_items(sides: Sequence[Side]) -> list[Difference]:
    """Only those that differ. Tests that were revised together share an item."""
    revisions = [{r.test: r.revision for r in side.run.results if r.revision} for side in sides]
    holders = Counter(test for each in revisions for test in each)
    shared = [test for test, count in holders.items() if count > 1]
    groups = grouped((tuple(str(each.get(t, _UNKNOWN)) for each in revisions), t) for t in shared)
    return [
        Difference(
            label="Method revision" + ("" if tests == shared else f" of {listed(tests, 'test')}"),
            values=values,
        )
        for values, tests in groups.items()
        if len(set(values) - {_UNKNOWN}) > 1
    ]


def warnings(pairs: Sequence[PairComparison]) -> list[str]:
    """That of a revision names no run by itself, unlike the others."""
    revised = {
        pair.title: each.text
        for pair in pairs
        for each in pair.obstacles
        if each.kind is Doubt.REVISION
    }
    others = dict.fromkeys(text for pair in pairs for text in _warnings(pair))
    return [*attributed(revised, len(pairs)), *others]


def _warnings(pair: PairComparison) -> Iterator[str]:
    if not pair.rows and pair.places_a_table:
        return  # it is placed on a roofline, and no change is in question
    yield from (each.text for each in pair.obstacles if each.kind in _PROMINENT)
    yield from unverified_warnings(pair.base, pair.new)
    base, new = pair.base.session.tool, pair.new.session.tool
    if pair.base.session.imported and base.name == new.name and base.version != new.version:
        yield (
            f"Measured by different versions, {tool_name(base)} and {tool_name(new)}. A change may "
            "come from the tool's own code and not from the device or its driver."
        )


def caveats(
    everyone: Sequence[Side], pairs: Sequence[PairComparison]
) -> tuple[list[str], list[str]]:
    """The comparison's own, and those that are the sessions' warnings."""
    paired = {side.ref for pair in pairs for side in (pair.base, pair.new)}
    unlike = dict.fromkeys(
        device_name(side.run.device)
        for pair in pairs
        if not pair.is_one_model
        for side in (pair.base, pair.new)
    )
    notes = [f"{listed(list(unlike))} are different devices."] if len(unlike) > 1 else []
    notes += [f"These are {name} devices of different sizes." for name in unlike if len(unlike) < 2]
    for pair in pairs:
        base, new = pair.base, pair.new
        if base.session.id == new.session.id and base.ref.run == new.ref.run:
            notes.append(f"{base.label} and {new.label} are one and the same run.")
        notes += _stand_in_notes(pair)
    # The sentences tell of a device that was lost.
    told = {point.base for pair in pairs for point in pair.unmatched}
    notes += _said_once(
        (side, _conditions(side) if side.ref in paired else [_UNPAIRED])
        for side in everyone
        if side.ref in paired or side.label not in told
    )
    theirs = _said_once((side, side.session.warnings) for side in everyone if side.ref in paired)
    return list(dict.fromkeys(notes)), theirs


def _said_once(texts: Iterable[tuple[Side, Iterable[str]]]) -> list[str]:
    subjects = grouped((text, side.label) for side, own in texts for text in own)
    return [f"{listed(labels)}: {text}" for text, labels in subjects.items()]


def _stand_in_notes(pair: PairComparison) -> Iterator[str]:
    judged = {(row.test, row.series) for row in pair.rows}
    for vague, exact in permutations((pair.base, pair.new)):
        for result in vague.run.results:
            other = exact.run.result(result.test)
            points = stand_ins(result, other).values() if other else ()
            xs = [p.x for p in points if p.x and (result.test, p.series) in judged]
            if xs and result.x_unit == BYTES:
                yield (
                    f"{vague.session.tool.name} does not give the size of its transfers, so they "
                    f"are set against the largest of {exact.label}, {format_bytes(max(xs))}."
                )
            elif xs:
                yield f"{vague.label}: a figure with no vector width is set against the best width."


def _conditions(side: Side) -> Iterator[str]:
    if began_busy(side.session, side.run):
        yield "Other programs kept the CPU busy just before the run."
    if side.session.tool.name in _OFTEN_UNVERSIONED and not side.session.tool.version:
        yield "The log does not give the tool's version, and versions measure differently."
