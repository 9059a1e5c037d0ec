"""Which run is compared with which, and which point stands in where a figure has no x."""

from collections.abc import Sequence
from typing import NamedTuple

from ..session.hardware import DeviceInfo
from ..session.model import DeviceRun, Point, Result, Session
from ..units import BYTES, WIDTH
from .labels import device_name


class RunRef(NamedTuple):
    """An index into the compared sessions, and one into that session's runs."""

    session: int
    run: int


class Pair(NamedTuple):
    base: RunRef
    new: RunRef


def model_name(device: DeviceInfo) -> str:
    """A name that outlasts driver updates, which pad it and add or drop the vendor."""
    words = device_name(device).casefold().split()
    return " ".join(words[1:] if len(words) > 1 and words[0] in ("nvidia", "amd") else words)


def same_model(one: DeviceInfo, other: DeviceInfo) -> bool:
    return model_name(one) == model_name(other)


def all_runs(sessions: Sequence[Session]) -> list[RunRef]:
    return [RunRef(s, r) for s, session in enumerate(sessions) for r in range(len(session.runs))]


def default_pairs(sessions: Sequence[Session], baseline: int = 0) -> list[Pair]:
    """Every other session against the baseline. A lone session compares its own runs."""
    if len(sessions) == 1:
        return _within(sessions[0].runs)
    return [
        Pair(RunRef(baseline, base), RunRef(index, new))
        for index, session in enumerate(sessions)
        if index != baseline
        for base, new in _across(sessions[baseline].runs, session.runs)
    ]


def pairs_against(sessions: Sequence[Session], baseline: RunRef) -> list[Pair]:
    """Every other run against one, whatever their devices."""
    return [Pair(baseline, run) for run in all_runs(sessions) if run != baseline]


def stand_ins(vague: Result, exact: Result) -> dict[str, Point]:
    """For each series whose figure in `vague` has no x, the point of `exact` to set it against.

    clpeak moves one large block, of a size that depends on its version and the device and that it
    does not print. Published tables give the best of the vector widths.
    """
    unplaced = {point.series for point in vague.points if point.x is None}
    if not unplaced or vague.x_unit not in (BYTES, WIDTH):
        return {}
    return {
        series: max(points, key=lambda p: (p.x if vague.x_unit == BYTES else p.value) or 0.0)
        for series, points in exact.by_series().items()
        if series in unplaced and all(point.x is not None for point in points)
    }


def _within(runs: Sequence[DeviceRun]) -> list[Pair]:
    """Arms go against the first arm of their own device, and other runs against the first run."""
    hardware = [(model_name(run.device), run.device.platform, run.device.position) for run in runs]

    def first_arm(index: int) -> int:
        # An import's arms are repeats, between which the driver may have been updated. An
        # experiment on two runtimes of one CPU has a first arm for each.
        alike = [at for at, each in enumerate(hardware) if each == hardware[index]]
        firsts = (at for at in alike if runs[at].arm == runs[alike[0]].arm)
        return next((at for at in firsts if runs[at].device == runs[index].device), alike[0])

    bases = [first_arm(index) if run.arm else 0 for index, run in enumerate(runs)]
    if bases == list(range(len(runs))):  # no device has a second arm
        bases = [0] * len(runs)
    return [Pair(RunRef(0, base), RunRef(0, at)) for at, base in enumerate(bases) if base != at]


def _across(base: Sequence[DeviceRun], new: Sequence[DeviceRun]) -> list[tuple[int, int]]:
    ranked = sorted(
        ((b, n) for b in range(len(base)) for n in range(len(new))),
        key=lambda pair: _likeness(base[pair[0]], new[pair[1]]),
        reverse=True,
    )
    alike = [(b, n) for b, n in ranked if same_model(base[b].device, new[n].device)]
    # Where the sessions share a device, the rest stay unpaired: a CPU that is slower than the
    # baseline's GPU is no regression. Where they share none, each is set against its own kind.
    chosen: dict[int, int] = {}
    if alike:
        for b, n in alike:
            if n not in chosen and b not in chosen.values():
                chosen[n] = b
    for b, n in alike or ranked:
        if not alike or new[n].arm:
            chosen.setdefault(n, b)
    return [(chosen[n], n) for n in sorted(chosen)]


def _likeness(one: DeviceRun, other: DeviceRun) -> tuple[bool, ...]:
    """The strongest evidence first. The driver only breaks ties, since it is what gets updated."""
    a, b = one.device, other.device
    return (
        bool({result.test for result in one.results} & {result.test for result in other.results}),
        a.kind == b.kind,
        a.platform.strip() == b.platform.strip(),
        bool(a.pci_address) and a.pci_address == b.pci_address,
        one.arm == other.arm,
        a.position == b.position,
        a.driver == b.driver,
    )
