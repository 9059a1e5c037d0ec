"""Where a user's kernel, or a point of an imported table, stands on a measured roofline."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..session.model import DeviceRun, IncidentKind, Point, Result
from ..session.own_kernel import roof_test
from ..units import GBPS, GFLOPS, GIOPS, OPS_PER_BYTE, SECONDS_IN, format_share, format_value
from .describing import describe
from .shapes.roofline import Roofline, fit_roofline

# Roofs come from kernels that only read, and a mix of reads and writes can pass them a little.
_ABOVE_ROOF = 1.15
_FAR_BELOW = 0.3
# A GPU takes a few microseconds to start and drain even an empty launch.
_SHORT_SECONDS = 10e-6
_PRECISIONS = {"fp64": re.compile(r"fp64|double", re.I), "fp16": re.compile(r"fp16|half", re.I)}


@dataclass(frozen=True)
class Rates:
    """What a point achieved. Zero where it does not say."""

    point: Point
    arithmetic: str
    operations: float
    gbps: float

    @property
    def unit(self) -> str:
        return GIOPS if self.arithmetic.startswith("int") else GFLOPS

    @property
    def may_be_cached(self) -> bool:
        return bool(self.point.work and self.point.work.may_be_cached)


@dataclass(frozen=True)
class Placing:
    rates: Rates
    # Whether memory gives the lower roof at its intensity, and that roof in its own unit.
    by_memory: bool
    roof: float
    is_roof_disturbed: bool

    @property
    def share(self) -> float:
        return (self.rates.gbps if self.by_memory else self.rates.operations) / self.roof

    @property
    def is_flattered(self) -> bool:
        return self.by_memory and self.rates.may_be_cached

    @property
    def brief(self) -> str:
        share = format_share(self.share)
        if self.is_flattered:
            return f"may fit in a cache; {share} of the memory roof"
        return f"{share} of the {self._limit} roof"

    @property
    def _limit(self) -> str:
        return "memory" if self.by_memory else "arithmetic"

    def sentence(self, subject: str, before: "Placing | None" = None) -> str:
        """ "saxpy is limited by memory, at 49% of the roof; it was 80%." """
        share = format_share(self.share)
        text = f"{subject} is limited by {self._limit}, at {share} of the roof"
        if self.is_flattered:
            text = f"{subject} runs at {share} of the memory roof"
        if before is None:
            unit = GBPS if self.by_memory else self.rates.unit
            own, roof = (format_value(v, unit) for v in (self.share * self.roof, self.roof))
            text += f" ({own} of {roof})"
        elif before.by_memory is self.by_memory:
            text += f"; it was {format_share(before.share)}"
        else:
            text += f"; it was limited by {before._limit}, at {format_share(before.share)}"
        return f"{text}. {self._caveat()}".strip()

    def _caveat(self) -> str:
        point = self.rates.point
        is_short = bool(point.work) and _seconds(point) < _SHORT_SECONDS
        if self.is_flattered and self.share < _FAR_BELOW and not is_short:
            return "Its arrays may even fit in a cache, so look for scattered access or atomics."
        if self.is_flattered:
            return "But its arrays may fit in a cache, which is faster, so add a larger size."
        if self.is_roof_disturbed:
            return "But another program disturbed the measuring of that roof, so it may be higher."
        if self.share > _ABOVE_ROOF:
            return (
                "Nothing passes a roof: its operations or bytes are overstated, a cache serves "
                "it, or the roof was measured too low."
            )
        if is_short:
            return "So short a launch is mostly its start and its end, so add a larger size."
        if self.share < _FAR_BELOW:
            causes = "scattered access, atomics" if self.by_memory else "dependent steps, branches"
            return f"So far below it, look for {causes} or too few work-items."
        return ""


def _seconds(point: Point) -> float:
    return (point.value or 0.0) * SECONDS_IN.get(point.unit, 0.0)


def work_rates(point: Point) -> Rates | None:
    """Of a user's kernel."""
    if not (point.work and (nanoseconds := _seconds(point) * 1e9) > 0):
        return None
    work = point.work
    return Rates(point, work.arithmetic, work.operations / nanoseconds, work.bytes / nanoseconds)


def rates_of(result: Result) -> list[Rates]:
    """Of the points that can be placed, each series in the order of x."""
    points = [point for series in result.by_series().values() for point in series]
    if result.is_table and result.x_unit == OPS_PER_BYTE:
        return [
            Rates(point, _arithmetic(point), point.value, point.value / point.x)
            for point in points
            if point.unit in (GFLOPS, GIOPS)
            and point.value
            and point.x
            and min(point.value, point.x) > 0
        ]
    return [rates for point in points if (rates := work_rates(point))]


def _arithmetic(point: Point) -> str:
    named = (name for name, words in _PRECISIONS.items() if words.search(point.series))
    return "int32" if point.unit == GIOPS else next(named, "fp32")


def roofline_of(run: DeviceRun, arithmetic: str) -> Roofline | None:
    result = run.result(roof_test(arithmetic))
    roofline = fit_roofline(result, run.device) if result and result.finished else None
    return roofline if roofline and (roofline.bandwidth or roofline.peak) else None


def place(rates: Rates | None, runs: Iterable[DeviceRun]) -> Placing | None:
    """On the first of `runs` that has the roofs for it."""
    for run in runs:
        if rates and (roofline := roofline_of(run, rates.arithmetic)):
            roofs = ((True, roofline.bandwidth), (False, roofline.peak))
            sweep = run.result(roof_test(rates.arithmetic))
            disturbed = bool(sweep and sweep.had(IncidentKind.DISTURBED))
            placings = [
                Placing(rates, by_memory, roof, disturbed) for by_memory, roof in roofs if roof
            ]
            best = max(placings, key=lambda each: each.share)
            return best if best.share > 0 else None
    return None


def subject_of(result: Result, point: Point) -> str:
    """ "saxpy at N = 1,048,576"."""
    info = describe(result)
    where = "" if point.x is None else f" at {info.x_phrase(point.x)}"
    return info.series_name(point.series) + where
