"""What sweeps over a size, an intensity or a vector width show."""

from collections.abc import Iterator, Sequence

from ...session.description import PlotKind
from ...units import BYTES, GBPS, OPS_PER_BYTE, format_value
from ..phrases import times
from ..shapes.cliffs import Cliff, falls, jumps
from ..shapes.curves import sweep_readings
from ..shapes.plateaus import find_hierarchy
from ..shapes.roofline import fit_roofline
from .finding import Evidence, Finding, Kind

_MOST_CLIFFS = 3
# Packed half precision doubles a healthy GPU's rate, so the bar lies below one half.
_SCALAR_SHARE = 0.4


def roofline_findings(evidence: Evidence) -> Iterator[Finding]:
    roofline = fit_roofline(evidence.result, evidence.run.device)
    advice = (
        "the longer loop may have outgrown the registers or the instruction cache, so try "
        "another value of the unroll option"
    )
    for cliff in roofline.cliffs[:_MOST_CLIFFS]:
        yield _cliff_finding(evidence, cliff, advice)
    if roofline.ridge and roofline.bandwidth and roofline.peak:
        curve, info = sweep_readings(evidence.result.points), evidence.info
        past = next(reading for reading in curve if reading.x >= roofline.ridge)
        ridge = f"{roofline.ridge:.0f}" if roofline.ridge >= 10 else f"{roofline.ridge:.2g}"
        precision = info.bound("").quantity.upper() or "this"
        text = (
            f"Memory limits {precision} work below {ridge} {OPS_PER_BYTE}, at "
            f"{format_value(roofline.bandwidth, GBPS)}; code that does more with each byte can "
            f"reach {format_value(roofline.peak, past.point.unit)}."
        )
        yield evidence.finding(Kind.RIDGE, past.point.series, past.x, text, is_alarm=False)


def cliff_findings(evidence: Evidence) -> Iterator[Finding]:
    info = evidence.info
    least = info.cliffs.on_cpu if evidence.on_cpu else info.cliffs.on_gpu
    for series, points in evidence.series.items():
        if info.uses_host and not info.is_direct(series, evidence.run.device):
            continue  # a copy by the CPU slows as it leaves each cache
        direction = info.direction(points[0].unit)
        if direction is None:
            continue
        for cliff in (falls if direction else jumps)(sweep_readings(points), least)[:_MOST_CLIFFS]:
            if info.x_unit == BYTES and not info.cliffs.advice:
                advice = (
                    "that is expected if a cache ends there, so compare it with the cache sizes"
                )
                yield _cliff_finding(evidence, cliff, advice, is_alarm=False)
            else:
                yield _cliff_finding(evidence, cliff, info.cliffs.advice or _advice(evidence))


def level_findings(evidence: Evidence) -> Iterator[Finding]:
    processor = evidence.environment.processor
    hierarchy = find_hierarchy(evidence.result, evidence.run.device, processor)
    if hierarchy is None:
        return
    levels = ", ".join(plateau.describe(hierarchy.unit) for plateau in hierarchy.plateaus)
    doubt = f"; {hierarchy.doubt}" if hierarchy.doubt else ""
    text = f"{evidence.info.title} shows {levels}{doubt}."
    at = next((cache.last for cache in hierarchy.caches), None)
    yield evidence.finding(Kind.LEVELS, evidence.result.points[0].series, at, text, is_alarm=False)


def vector_findings(of_run: Sequence[Evidence]) -> Iterator[Finding]:
    """One for arithmetic and one for memory at most, as the other tests share the cause."""
    told = set()
    for evidence in of_run:
        group = evidence.info.group
        curve = sweep_readings(evidence.series.get("", ()))
        if evidence.info.plot is not PlotKind.WIDTHS or group in told or not curve:
            continue
        scalar, best = curve[0], max(curve, key=lambda reading: reading.value)
        if scalar.x != 1 or scalar.value >= _SCALAR_SHARE * best.value:
            continue
        told.add(group)
        unit, wide = best.point.unit, evidence.info.point_name("", best.x)
        text = (
            f"{evidence.info.title} with scalar code reaches {scalar.value / best.value:.0%} "
            f"of its peak ({format_value(scalar.value, unit)} against "
            f"{format_value(best.value, unit)} with {wide}); the compiler may not vectorise by "
            "itself here, so use vector types in your own kernels."
        )
        yield evidence.finding(Kind.NEEDS_VECTORS, "", scalar.x, text, is_alarm=False)


def _advice(evidence: Evidence) -> str:
    if evidence.info.x_unit == OPS_PER_BYTE:
        return "the longer loop may have outgrown the registers, so try another unroll factor"
    return (
        "the code may switch methods or stride badly through memory there, so try sizes nearby "
        "and compare another library or driver version"
    )


def _cliff_finding(
    evidence: Evidence, cliff: Cliff, advice: str, *, is_alarm: bool = True
) -> Finding:
    info, point = evidence.info, cliff.first.point
    before, after = (format_value(end.value, point.unit) for end in (cliff.top, cliff.bottom))
    verb = "falls" if cliff.bottom.value < cliff.top.value else "jumps"
    if cliff.bottom is cliff.first:
        change = f"at {info.x_phrase(cliff.first.x)}, from {before} to {after}"
    else:
        change = (
            f"from {info.x_phrase(cliff.first.x)} on, from {before} to {after} "
            f"at {info.x_phrase(cliff.bottom.x)}"
        )
    text = f"{info.series_name(point.series)} {verb} {times(cliff.factor)} {change}; {advice}."
    return evidence.finding(Kind.CLIFF, point.series, cliff.first.x, text, is_alarm=is_alarm)
