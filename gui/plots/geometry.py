"""The scale of a chart, and where each of its parts lies in a unit square whose y points up."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QLineF, QPointF, QRectF

from ...core.analysis.charts.chart import (
    Axis,
    Chart,
    Curve,
    Form,
    Gap,
    Guide,
    Level,
    Mark,
    Marker,
    Role,
    Scale,
    Segment,
)
from ...core.units import RATIO, SIZE_N, higher_is_better
from .ruler import Ruler

_GROUP_WIDTH = 0.76
_WIDEST_BAR = 0.6
_SIDE_MARGINS = (0.04, 0.04)
# Room for the label of the largest size, such as 16,777,216.
_LONG_LABEL_MARGINS = (0.04, 0.15)
_LONG_LABELS_FROM = 1e5
# An axis of ratios reaches at least this far each way, so that noise does not look like a change.
_LEAST_CHANGE = 0.1
# Beside a source this many times faster, the shape of a curve is lost in a few pixels.
_LOPSIDED = 10


@dataclass(frozen=True)
class Spot:
    """A mark or a gap, placed."""

    curve: Curve
    item: Mark | Gap
    at: QPointF
    bar: QRectF | None = None
    spread: QLineF | None = None

    def shows(self, series: str, x: float | None) -> bool:
        if isinstance(self.item, Mark):
            return self.item.shows(series, x)
        return self.item.key == (series, x)


class Geometry:
    def __init__(self, chart: Chart, wants_log: bool | None) -> None:
        self.chart = chart
        self.is_sideways = chart.form is Form.RANKED_BARS
        marks = [mark for curve in chart.curves for mark in curve.marks]
        self.has_figures = bool(marks)
        xs = [mark.x for mark in marks] + [gap.x for curve in chart.curves for gap in curve.gaps]
        ys = [y for mark in marks for y in (mark.y, *(mark.spread or ()))]
        for guide in chart.guides:
            if isinstance(guide, Level):
                ys.append(guide.y)
            elif isinstance(guide, Segment):
                ys.append(guide.end[1])
                if chart.spans_guides and guide.role is Role.ROOF:
                    xs += [guide.start[0], guide.end[0]]
                    ys.append(guide.start[1])
        axis = figure_axis(chart, wants_log)
        self.is_rescaled = axis.scale is not chart.y.scale
        # On a log axis the length of a bar means nothing, so a dot stands in its place.
        self.has_bars = chart.form is not Form.LINES and axis.scale is Scale.LINEAR
        if self.is_rescaled:
            ys = [y for y in ys if y > 0]
        # Bars of ratios grow from "no change", one way for slower and the other for faster.
        baselines = [g.y for g in chart.guides if isinstance(g, Level) and g.role is Role.BASELINE]
        self._origin = baselines[0] if baselines and chart.form is not Form.LINES else 0.0
        if self._origin:
            axis = replace(axis, from_zero=False)
            ys += [self._origin * (1 - _LEAST_CHANGE), self._origin * (1 + _LEAST_CHANGE)]
        worded = [mark for mark in marks if mark.text and self.is_sideways]
        headroom = 0.02 if worded else 0.14 if chart.guides else 0.08
        ends_long = chart.x.unit == SIZE_N and max(xs, default=0) >= _LONG_LABELS_FROM
        self._x = Ruler(chart.x, xs, _LONG_LABEL_MARGINS if ends_long else _SIDE_MARGINS)
        is_roomy = (self._origin or self.has_dots) and not self.is_sideways  # for labels below
        self._y = Ruler(axis, ys, (0.16 if is_roomy else 0.08, headroom))
        self.across, self.up = (self._y, self._x) if self.is_sideways else (self._x, self._y)
        # Each text past the end of a sideways bar, with the place by which it has begun.
        guided = [guide.y for guide in chart.guides if isinstance(guide, Level)]
        self.bar_texts = [
            (mark.text, self._y.place(max(mark.y, self._origin, *(mark.spread or ()), *guided)))
            for mark in worded
        ]
        self._drawn = [curve for curve in chart.curves if curve.marks or curve.gaps]
        self.curves = [self._spots(curve) for curve in self._drawn]
        self.spots = [spot for spots in self.curves for spot in spots]

    @property
    def has_dots(self) -> bool:
        return self.chart.form is not Form.LINES and not self.has_bars

    @property
    def titles(self) -> tuple[str, str]:
        """Of the axes `across` and `up`."""
        has_log_ratios = self.chart.y.unit == RATIO and self.chart.y.scale is Scale.LOG10
        says_log = self.is_rescaled or self.has_dots or has_log_ratios
        y = f"{self._y.title}, log scale" if says_log else self._y.title
        return (y, self._x.title) if self.is_sideways else (self._x.title, y)

    def hangs(self, mark: Mark) -> bool:
        """Whether its bar grows downwards."""
        return mark.y < self._origin

    def guide_line(self, guide: Guide) -> QLineF:
        if isinstance(guide, Level):
            y = self._y.place(guide.y)
            return QLineF(self._oriented(0, y), self._oriented(1, y))
        if isinstance(guide, Marker):
            x = self._x.place(guide.x)
            return QLineF(self._oriented(x, 0), self._oriented(x, 1))
        return QLineF(self._point(*guide.start), self._point(*guide.end))

    def _oriented(self, x: float, y: float) -> QPointF:
        return QPointF(y, 1 - x) if self.is_sideways else QPointF(x, y)

    def _point(self, x: float, y: float) -> QPointF:
        return self._oriented(self._x.place(x), self._y.place(y))

    def _spots(self, curve: Curve) -> list[Spot]:
        """In the order of x."""
        count = len(self._drawn) if self.chart.form is Form.BARS else 1
        width = _GROUP_WIDTH if self.is_sideways else min(_GROUP_WIDTH / count, _WIDEST_BAR)
        index = next(i for i, drawn in enumerate(self._drawn) if drawn is curve)
        shift = (index - (count - 1) / 2) * width if count > 1 else 0.0
        spots = [self._mark_spot(curve, mark, mark.x + shift, width) for mark in curve.marks]
        spots += [Spot(curve, g, self._oriented(self._x.place(g.x + shift), 0)) for g in curve.gaps]
        return sorted(spots, key=lambda spot: spot.item.x)

    def _mark_spot(self, curve: Curve, mark: Mark, x: float, width: float) -> Spot:
        spread = bar = None
        if mark.spread:
            spread = QLineF(self._point(x, mark.spread[0]), self._point(x, mark.spread[1]))
        if self.has_bars:
            half = width * 0.46  # leaves a slit between neighbours
            foot = self._oriented(self._x.place(x - half), max(self._y.place(self._origin), 0))
            bar = QRectF(foot, self._point(x + half, mark.y)).normalized()
        return Spot(curve, mark, self._point(x, mark.y), bar, spread)


def limits_in_legend(chart: Chart) -> list[Level]:
    """Inside the plot, a label could lie on a bar or pass for that of another line."""
    limits = [g for g in chart.guides if isinstance(g, Level) and g.role is Role.LIMIT and g.label]
    tallest = max((mark.y for curve in chart.curves for mark in curve.marks), default=0.0)
    is_alone = len(limits) == len({curve.colour_key for curve in chart.curves}) == 1
    return [] if is_alone and limits[0].y >= tallest else limits


def has_choice_of_scale(chart: Chart) -> bool:
    """A chart that comes logarithmic stays so: its roofs are straight on no other scale."""
    figures = [mark.y for curve in chart.curves for mark in curve.marks]
    is_measure = chart.y.unit == RATIO or higher_is_better(chart.y.unit) is not None
    return chart.y.scale is Scale.LINEAR and is_measure and min(figures, default=0) > 0


def figure_axis(chart: Chart, wants_log: bool | None) -> Axis:
    """With no wish of the user's, logarithmic where one source dwarfs another, as a GPU a CPU."""
    if has_choice_of_scale(chart) and (_is_lopsided(chart) if wants_log is None else wants_log):
        return replace(chart.y, scale=Scale.LOG10)
    return chart.y


def _is_lopsided(chart: Chart) -> bool:
    if chart.form is Form.RANKED_BARS:  # each bar has its figure written beside it
        return False
    if chart.y.unit == RATIO:  # on a linear scale, no slowdown is longer than 1
        ratios = [1.0, *(mark.y for curve in chart.curves for mark in curve.marks)]
        return max(ratios) > _LOPSIDED * min(ratios)
    peaks: dict[str, float] = {}
    for curve in chart.curves:
        for mark in curve.marks:
            peaks[curve.colour_key] = max(mark.y, peaks.get(curve.colour_key, 0.0))
    return max(peaks.values()) > _LOPSIDED * min(peaks.values())
