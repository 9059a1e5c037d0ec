"""What differed in how compared runs were made, and how far that lets a verdict be trusted."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from ..session.model import State
from ..units import BYTES, format_bytes
from .compare_sentences import name_tests
from .compare_sides import setup_items
from .compare_types import Difference, PairComparison, Side
from .labels import device_name, tool_name
from .pairing import same_model, stand_ins
from .phrases import listed
from .setup import LOAD

_OFTEN_UNVERSIONED = ("clpeak", "mixbench")
_UNPAIRED = "Paired with no other run, and so left out."
# Above this share of the cores, other programs cost a CPU run more than its noise allows for.
_BUSY_LOAD = 0.25
# The load of an idle computer wanders by less than this.
_OTHER_LOAD = 0.10


def differences(sides: Sequence[Side], pairs: Sequence[PairComparison]) -> list[Difference]:
    column = {side.ref: index for index, side in enumerate(sides)}

    def differs(item: Difference, pair: PairComparison) -> bool:
        if item.label == LOAD:
            base, new = (side.session.environment.load for side in (pair.base, pair.new))
            return abs((base or 0.0) - (new or 0.0)) >= _OTHER_LOAD
        return item.values[column[pair.base.ref]] != item.values[column[pair.new.ref]]

    return [item for item in setup_items(sides) if any(differs(item, pair) for pair in pairs)]


def method_warnings(pairs: Iterable[PairComparison]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_method_warning, pairs))))


def _method_warning(pair: PairComparison) -> str:
    base, new = pair.base.session, pair.new.session
    tools = f"{tool_name(base.tool)} and {tool_name(new.tool)}"
    revisions = {
        result.test: {result.revision, other.revision}
        for result in pair.base.run.results
        if (other := pair.new.run.result(result.test))
    }
    revised = [test for test, both in revisions.items() if len(both) > 1]
    one_name = base.tool.name == new.tool.name
    # A CSV file of several tools' results names none, but another tool's revision is 0.
    if not one_name or any(0 in revisions[test] for test in revised):
        return (
            f"Measured by different tools{'' if one_name else f', {tools}'}. A change may come "
            "from their kernels and timing, and not from the device."
        )
    if base.imported and base.tool.version != new.tool.version:
        return (
            f"Measured by different versions, {tools}. A change may come from the tool's own "
            "code and not from the device or its driver."
        )
    if not revised:
        return ""
    which = "every test" if len(revised) == len(revisions) > 1 else name_tests(revised)
    return (
        f"The method revision differs for {which}. A change there may come from "
        "Peakscope and not from the device or its driver. Run the baseline again to be sure."
    )


def caveats(everyone: Iterable[Side], pairs: Sequence[PairComparison]) -> list[str]:
    paired = {side.ref for pair in pairs for side in (pair.base, pair.new)}
    unlike = dict.fromkeys(
        device_name(side.run.device)
        for pair in pairs
        if not same_model(pair.base.run.device, pair.new.run.device)
        for side in (pair.base, pair.new)
    )
    notes = [f"{listed(list(unlike))} are different devices."] if unlike else []
    for pair in pairs:
        base, new = pair.base, pair.new
        if base.session.id == new.session.id and base.ref.run == new.ref.run:
            notes.append(f"{base.label} and {new.label} are one and the same run.")
        notes += _stand_in_notes(pair)
    # What holds for several runs is said once.
    subjects: dict[str, list[str]] = {}
    for side in everyone:
        for text in _conditions(side) if side.ref in paired else [_UNPAIRED]:
            subjects.setdefault(text, []).append(side.label)
    notes += [f"{listed(labels)}: {text}" for text, labels in subjects.items()]
    return list(dict.fromkeys(notes))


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
    if side.session.state is not State.COMPLETE:
        yield "The run was cut short, so some points may be missing."
    if (side.session.environment.load or 0.0) > _BUSY_LOAD and side.run.device.kind == "cpu":
        yield "Other programs kept the CPU busy just before the run."
    if side.session.tool.name in _OFTEN_UNVERSIONED and not side.session.tool.version:
        yield "The log does not give the tool's version, and versions measure differently."
    yield from side.session.warnings
