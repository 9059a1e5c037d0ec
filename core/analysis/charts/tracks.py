"""Turns the points of each source and series into curves, and shares them out among charts."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from textwrap import shorten
from typing import TypeVar

from ... import units
from ...benchmarks.info import SEPARATOR, BenchmarkInfo, series_family
from ...session.description import PlotKind
from ...session.equipment import Environment
from ...session.model import DeviceRun, Point, Result
from ...units import GBPS, OPS_PER_BYTE, format_value
from ..grouping import grouped
from ..phrases import dotted
from ..shapes.curves import spread
from .chart import Axis, Curve, Gap, Mark, Scale

T = TypeVar("T")

# More than these in one chart cannot be told apart.
_MOST_SERIES = 5
_MOST_CURVES = 8
# A longer series is drawn as the medians of equal stretches, which keeps live plots cheap.
_MOST_MARKS = 400
_MOST_NOTES = 3
_NOTE_WIDTH = 160
_X_LABELS = {
    units.BYTES: "Size",
    units.ITERATION: "Iteration",
    units.OPS_PER_BYTE: "Arithmetic intensity",
    units.ROW: "Row",
    units.SECONDS: "Time",
    units.SIZE_N: "N",
    units.WIDTH: "Vector width",
}


@dataclass(frozen=True)
class ChartSource:
    """One run as it is shown among others."""

    label: str
    run: DeviceRun
    colour_key: str
    # A CPU's limits and the names of its caches depend on it.
    environment: Environment = field(default_factory=Environment)


@dataclass(frozen=True)
class Track:
    """The points of one series of one source, in the order of x. They share a unit."""

    source: ChartSource
    result: Result
    info: BenchmarkInfo
    series: str
    points: list[Point]

    @property
    def unit(self) -> str:
        return self.points[0].unit

    def curve(self, label: str, style: int, position: Callable[[Point], float]) -> Curve:
        measured = [point for point in self.points if point.value is not None]
        # Powers of two, so that the stretches of a growing series seldom change.
        stride = 2 ** math.ceil(math.log2(max(1, len(measured) / _MOST_MARKS)))
        return Curve(
            label=label,
            colour_key=self.source.colour_key,
            style=style,
            marks=tuple(
                self._mark(measured[i : i + stride], position(measured[i]))
                for i in range(0, len(measured), stride)
            ),
            gaps=tuple(self._gap(p, position(p)) for p in self.points if p.value is None),
        )

    def _mark(self, points: Sequence[Point], x: float) -> Mark:
        point = points[0]
        values = [p.value for p in points if p.value is not None]
        value = statistics.median(values)
        lines = [
            self._heading(point),
            format_value(value, self.unit) + " (unverified)" * point.unverified,
        ]
        if self.info.x_unit == OPS_PER_BYTE and point.x and self.unit != GBPS:
            lines[-1] += SEPARATOR + format_value(value / point.x, GBPS)
        band: tuple[float, float] | None
        if len(points) > 1:
            band, basis = (min(values), max(values)), f"The {len(points)} points from here"
        else:
            band = spread(point)
            basis = f"{len(point.rounds)} rounds" if len(point.rounds) > 1 else "Half the samples"
        if band:
            low, high = (format_value(end, self.unit) for end in band)
            lines.append(f"{basis}: {low} to {high}")
        lines += [f"{name}: {text}" for name, text in point.details.items()]
        hover, through = "\n".join(lines), points[-1].x if len(points) > 1 else None
        return Mark(x=x, y=value, spread=band, hover=hover, key=point.key, through=through)

    def _gap(self, point: Point, x: float) -> Gap:
        heading = self._heading(point)
        if self.info.plot is PlotKind.TIMELINE and not self.info.is_free_form and not point.x:
            # It stands for the rest of a test that was cut short, so it goes where that ended.
            x = max(each.x or 0.0 for each in self.result.points)
            heading = self.source.label
        hover = f"{heading}\n{point.status}: {point.reason}"
        return Gap(x=x, status=str(point.status), hover=hover, key=point.key)

    def _heading(self, point: Point) -> str:
        return dotted(self.source.label, self.info.point_name(point.series, point.x))


def series_of(tracks: Sequence[Track]) -> list[str]:
    return list(dict.fromkeys(track.series for track in tracks))


def source_count(tracks: Sequence[Track]) -> int:
    return len({id(track.source) for track in tracks})


def curves_of(tracks: Sequence[Track], position: Callable[[Point], float]) -> tuple[Curve, ...]:
    """The colour tells the source and the style the series; the label names what varies."""
    series = series_of(tracks)
    several_sources = source_count(tracks) > 1

    def label(track: Track) -> str:
        if len(series) == 1:
            return track.source.label
        if several_sources or not track.series:
            return dotted(track.source.label, track.series)
        return track.series

    return tuple(t.curve(label(t), series.index(t.series), position) for t in tracks)


def share_out(tracks: Sequence[Track], room: int | None = None) -> list[list[Track]]:
    """Groups few enough to read."""
    room = room or max(1, min(_MOST_SERIES, _MOST_CURVES // source_count(tracks)))
    parts = group_series(series_of(tracks), room)
    home = {name: index for index, part in enumerate(parts) for name in part}
    shared = grouped((home[track.series], track) for track in tracks)
    return [shared[index] for index in range(len(parts))]


def group_series(series: list[str], room: int) -> list[list[str]]:
    """Series that start alike, such as "to device, …", stay together."""
    if len(series) <= room:
        return [series]
    families = grouped((series_family(name), name) for name in series)
    groups = [names for names in families.values() if len(names) > 1]
    groups.append([names[0] for names in families.values() if len(names) == 1])
    return [part for names in groups for part in even_parts(names, room)]


def name_group(series: list[str], in_full: bool = False) -> str:
    """For the title of a plot that shows only these of a test's series."""
    names = (
        series if in_full or len(series) == 1 else list(dict.fromkeys(map(series_family, series)))
    )
    return (
        ", ".join(names[:2]) + f" and {len(names) - 2} more" if len(names) > 2 else "; ".join(names)
    )


def even_parts(names: list[T], room: int) -> list[list[T]]:
    count = math.ceil(len(names) / room)
    return [names[len(names) * i // count : len(names) * (i + 1) // count] for i in range(count)]


def absence_notes(tracks: Sequence[Track]) -> list[str]:
    """Why whole curves are missing; a reader should not have to hover to learn that."""
    absent = grouped(
        (f"{track.points[0].status}. {shorten(track.points[0].reason, _NOTE_WIDTH)}", track)
        for track in tracks
        if all(point.value is None for point in track.points)
    )
    notes = []
    for cause, missing in absent.items():
        who = ", ".join(dict.fromkeys(track.source.label for track in missing))
        series = series_of(missing)
        what = "" if series == series_of(tracks) else SEPARATOR + "; ".join(series)
        notes.append(f"{who}{what}: {cause}")
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = ["More are missing: the table gives each reason."]
    return notes


def x_label(info: BenchmarkInfo) -> str:
    return info.x_label or _X_LABELS.get(info.x_unit, info.x_unit or "x")


def x_axis(info: BenchmarkInfo, xs: list[float]) -> Axis:
    is_log = info.plot is not PlotKind.TIMELINE and min(xs) > 0
    is_log = is_log and (not info.is_free_form or _is_geometric(xs))
    # A table's heading may stand in `x_unit`; it is then a label, and no unit.
    is_heading = info.is_free_form and info.x_unit not in _X_LABELS.keys() - {units.ROW}
    scale = Scale.LOG2 if is_log else Scale.LINEAR
    return Axis(label=x_label(info), unit="" if is_heading else info.x_unit, scale=scale)


def _is_geometric(xs: list[float]) -> bool:
    """Whether the xs lie more evenly on a logarithmic axis than on a linear one."""
    places = sorted(set(xs))
    if len(places) < 3 or places[0] <= 0:
        return False
    return _widest_gap([math.log(x) for x in places]) < _widest_gap(places)


def _widest_gap(places: list[float]) -> float:
    return max(b - a for a, b in pairwise(places)) / (places[-1] - places[0] or 1)
