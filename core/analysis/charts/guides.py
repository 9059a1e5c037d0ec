"""The lines drawn over curves: limits, cache levels and roofs, with the notes that go with them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...session.description import PlotKind
from ...session.model import Result
from ...units import GBPS, OPS_PER_BYTE, format_bytes, format_value
from ..describing import describe
from ..limits import UserLimits, limit_for
from ..phrases import listed
from ..shapes.curves import sweep_readings
from ..shapes.plateaus import Plateau, find_hierarchy
from ..shapes.roofline import fit_roofline
from .chart import Guide, Level, Marker, Role, Segment
from .tracks import Track, source_count

# Guides are labelled for a lone source. With more than this many they would bury the curves.
_MOST_GUIDED = 4
# A limit further above the curves than this would squash them against the axis.
_FARTHEST_LIMIT = 3


@dataclass
class Annotations:
    guides: list[Guide] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def limit_guides(tracks: Sequence[Track], user_limits: UserLimits | None) -> Annotations:
    """One line for each distinct limit that is near enough to show."""
    tallest = max((p.value for t in tracks for p in t.points if p.value is not None), default=0.0)
    lines: dict[float, Level] = {}
    owners: dict[float, dict[str, None]] = {}
    for track in tracks:
        source = track.source
        device, host = source.run.device, source.environment
        limit = limit_for(
            track.info, track.series, track.unit, device, host, user_limits, track.result
        )
        best = max((point.value or 0 for point in track.points), default=0)
        if limit is None or limit.is_disproved_by(best) or limit.value > tallest * _FARTHEST_LIMIT:
            continue
        owners.setdefault(limit.value, {})[source.label] = None
        if limit.value not in lines:
            word = "nominal" if limit.is_only_nominal(best) else "limit"
            label = f"{word} {format_value(limit.value, limit.unit)}"
            lines[limit.value] = Level(
                role=Role.LIMIT,
                y=limit.value,
                label=label,
                hover=f"{source.label}: {label}\n{limit.source}\n{limit.caveat}".strip(),
                colour_key=source.colour_key,
            )
    credited = (_credited(line, [*owners[line.y]], source_count(tracks)) for line in lines.values())
    return Annotations(list(credited) if len(lines) <= 2 else [])


def _credited(line: Level, owners: Sequence[str], everyone: int) -> Level:
    """A limit that several share takes the colour of none."""
    whose = "" if len(owners) == everyone else f"{listed(owners)}: "
    return replace(line, label=whose + line.label, colour_key=line.colour_key * (len(owners) == 1))


def plateau_guides(tracks: Sequence[Track]) -> Annotations:
    found, sources = Annotations(), source_count(tracks)
    for track in tracks:
        source = track.source
        hierarchy = find_hierarchy(track.result, source.run.device, source.environment.processor)
        if hierarchy is None:
            continue
        if track.result.finished and (doubt := hierarchy.doubt):
            found.notes.append(f"{source.label}: {doubt}.")
        if sources > _MOST_GUIDED:
            continue
        for plateau in hierarchy.plateaus:
            size = f" to {format_bytes(round(plateau.last))}" if plateau.has_edge else ""
            found.guides.append(
                Segment(
                    role=Role.PLATEAU,
                    start=(plateau.first, plateau.value),
                    end=(plateau.last, plateau.value),
                    label=plateau.name + (size if sources == 1 else ""),
                    hover=f"{source.label}\n{plateau.describe(hierarchy.unit)}",
                    colour_key=source.colour_key,
                )
            )
    return found


def roof_guides(tracks: Sequence[Track], leftmost: float = math.inf) -> Annotations:
    """The slopes reach down to the intensity `leftmost`, if the sweep does not."""
    found, sources = Annotations(), source_count(tracks)
    for track in tracks:
        roofline = fit_roofline(track.result, track.source.run.device)
        if roofline.cliffs and track.result.finished:
            place = track.info.x_phrase(roofline.cliffs[0].first.x)
            found.notes.append(
                f"{track.source.label}: the roofs ignore points from the cliff at {place} on."
            )
        if sources <= _MOST_GUIDED and (roofline.bandwidth or roofline.peak):
            roofs = _Roofs(track, leftmost, labelled=sources == 1)
            found.guides += roofs.measured(roofline.bandwidth, roofline.peak)
            if sources == 1 and roofline.bandwidth and roofline.peak:
                found.guides += roofs.of_caches(roofline.bandwidth, roofline.peak)
    return found


class _Roofs:
    def __init__(self, track: Track, leftmost: float, *, labelled: bool) -> None:
        self._track = track
        self._labelled = labelled
        curve = sweep_readings(track.points)
        self._left, self._right = min(curve[0].x, leftmost), curve[-1].x
        self._fastest = max(reading.value for reading in curve)

    def measured(self, bandwidth: float | None, peak: float | None) -> list[Guide]:
        guides: list[Guide] = []
        corner = (peak or self._fastest) / bandwidth if bandwidth else self._left
        if bandwidth:
            label = f"memory {format_value(bandwidth, GBPS)}"
            guides.append(self._slope(Role.ROOF, label, bandwidth, self._left, corner))
        if peak:
            label = format_value(peak, self._track.unit)
            guides.append(self._segment(Role.ROOF, label, (corner, peak), (self._right, peak)))
        if bandwidth and peak:
            label = f"ridge {corner:.3g} {OPS_PER_BYTE}"
            guides.append(
                Marker(
                    role=Role.RIDGE,
                    x=corner,
                    label=label if self._labelled else "",
                    hover=f"{self._track.source.label}: {label}\n"
                    "Memory limits work to the left of it, and arithmetic to the right.",
                    colour_key=self._track.source.colour_key,
                )
            )
        return guides

    def of_caches(self, bandwidth: float, peak: float) -> list[Guide]:
        guides: list[Guide] = []
        for cache in self._caches():
            if cache.value > bandwidth:
                corner = peak / cache.value
                label = f"{cache.name} {format_value(cache.value, GBPS)}"
                # A fast cache may meet the compute roof left of the sweep's first point.
                left = min(self._left, corner / 2)
                guides.append(self._slope(Role.CACHE_ROOF, label, cache.value, left, corner))
        return guides

    def _caches(self) -> Sequence[Plateau]:
        source = self._track.source
        sweep = next(filter(_is_bandwidth_by_level, source.run.results), None)
        found = sweep and find_hierarchy(sweep, source.run.device, source.environment.processor)
        return found.caches if found else ()

    def _slope(self, role: Role, label: str, gbps: float, left: float, right: float) -> Segment:
        return self._segment(role, label, (left, left * gbps), (right, right * gbps))

    def _segment(
        self, role: Role, label: str, start: tuple[float, float], end: tuple[float, float]
    ) -> Segment:
        source = self._track.source
        return Segment(
            role=role,
            start=start,
            end=end,
            label=label if self._labelled else "",
            hover=f"{source.label}: measured roof, {label}",
            colour_key=source.colour_key,
        )


def _is_bandwidth_by_level(result: Result) -> bool:
    info = describe(result)
    return info.plot is PlotKind.CACHE_LEVELS and info.unit == GBPS
