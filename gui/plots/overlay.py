"""What keeps its size in pixels at any zoom: symbols, whiskers, gaps, guides and their labels."""

from collections.abc import Iterable
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from ...core.analysis.charts.chart import Form, Gap, Guide, Mark, Role
from .geometry import Geometry, Spot, limits_in_legend
from .label_space import LabelSpace
from .look import Look, line_pen, translucent

# Symbols closer than this merge into a smear, so the line stands alone.
_SYMBOL_PITCH = 7.0
_SHORTEST_LONE_LINE = 70.0
_GAP_LIFT = 8.0
_BAR_GAP = 7.0
_OVERHANG = 1.5
_MOST_LABELLED_DOTS = 2
_REACH = 14.0
_GUIDE_REACH = 5.0


class Overlay:
    """Made anew for each chart, size and zoom. `to_pixels` maps the unit square.

    The data stays within `frame`, and labels within `text_frame`.
    """

    def __init__(
        self,
        geometry: Geometry,
        look: Look,
        frame: QRectF,
        text_frame: QRectF,
        to_pixels: QTransform,
    ) -> None:
        self._geometry, self._look = geometry, look
        self._frame, self._text_frame, self._to_pixels = frame, text_frame, to_pixels
        self._guides = [(g, to_pixels.map(geometry.guide_line(g))) for g in geometry.chart.guides]
        self.labels: list[tuple[QRectF, str, QColor]] = []
        # Labels that lie clear of the data get a backing, which hides the lines behind them.
        self._backed: list[QRectF] = []
        # Labels written along their lines, each with its place on the line.
        self.slanted: list[tuple[QLineF, str, QColor]] = []
        self._place_labels()

    def place(self, spot: Spot) -> QPointF:
        place = self._to_pixels.map(spot.at)
        if isinstance(spot.item, Gap):
            if self._geometry.is_sideways:
                return QPointF(self._frame.left() + _GAP_LIFT, place.y())
            return QPointF(place.x(), self._frame.bottom() - _GAP_LIFT)
        return place

    def spot_near(self, place: QPointF) -> Spot | None:
        if not (self._geometry.has_figures and self._frame.contains(place)):
            return None

        def distance(spot: Spot) -> float:
            if spot.bar is not None and self._to_pixels.mapRect(spot.bar).contains(place):
                return 0.0
            return QLineF(self.place(spot), place).length()

        nearest = min(self._geometry.spots, key=distance)
        return nearest if distance(nearest) <= _REACH else None

    def guide_near(self, place: QPointF) -> Guide | None:
        near = (g for g, line in self._guides if _distance(line, place) <= _GUIDE_REACH)
        return next(near, None) if self._frame.contains(place) else None

    def paint(self, painter: QPainter, ringed: Iterable[Spot], marked: Iterable[Spot]) -> None:
        look = self._look
        painter.setClipRect(self._frame)
        for guide, line in self._guides:
            painter.setPen(look.guide_pen(guide))
            painter.drawLine(line)
        for place in self._backed:
            painter.fillRect(place, translucent(look.colours.surface, 0.85))
        painter.setFont(look.font)
        for line, text, ink in self.slanted:
            self._paint_slanted(painter, line, text, ink)
        for spots in self._geometry.curves:
            self._paint_curve(painter, spots)
        painter.setClipRect(self._text_frame)
        for place, text, ink in self.labels:
            painter.setPen(ink)
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(line_pen(look.colours.text, 1.5))
        for spot in ringed:
            painter.drawEllipse(self.place(spot), 6.0, 6.0)
        for spot in marked:
            self._paint_marking(painter, self.place(spot))

    def _paint_slanted(self, painter: QPainter, line: QLineF, text: str, ink: QColor) -> None:
        place = QRectF(QPointF(), self._size(text))
        place.moveCenter(QPointF())
        painter.save()
        painter.translate(line.center())
        painter.rotate(-line.angle())
        painter.fillRect(place.adjusted(-2, 3, 2, -3), QColor(self._look.colours.surface))
        painter.setPen(ink)
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()

    def _paint_marking(self, painter: QPainter, place: QPointF) -> None:
        colour, frame = self._look.colours.bad, self._frame
        if not self._geometry.is_sideways:
            stripe = QRectF(place.x() - 7, frame.top(), 14, frame.height())
            painter.fillRect(stripe, translucent(colour, 0.1))
        painter.setPen(line_pen(colour, 2.0))
        painter.drawEllipse(place, 9.0, 9.0)

    def _paint_curve(self, painter: QPainter, spots: list[Spot]) -> None:
        look, curve = self._look, spots[0].curve
        is_line = self._geometry.chart.form is Form.LINES
        if not self._geometry.has_bars:
            places = [self.place(spot) for spot in spots if isinstance(spot.item, Mark)]
            places = [place for place in places if self._frame.contains(place)]
            if not is_line or not self._are_crowded(places):
                look.paint_symbols(painter, curve, places)
        for spot in spots:
            if isinstance(spot.item, Gap):
                look.paint_gap(painter, spot.item.status, self.place(spot))
            elif spot.spread is not None and (not is_line or len(curve.marks) == 1):
                line = self._to_pixels.map(spot.spread)
                self._paint_whisker(painter, line, QColor(look.colours.text))
                if spot.bar is not None and look.is_like_text(look.colour(curve)):
                    painter.setClipRect(self._to_pixels.mapRect(spot.bar) & self._frame)
                    self._paint_whisker(painter, line, look.ink_on(curve))
                    painter.setClipRect(self._frame)

    def _are_crowded(self, places: list[QPointF]) -> bool:
        """A line may take only a part of the plot. A very short one would vanish without them."""
        span = places[-1].x() - places[0].x() if places else 0.0
        room = span if span >= _SHORTEST_LONE_LINE else self._frame.width()
        return len(places) * _SYMBOL_PITCH > room

    def _paint_whisker(self, painter: QPainter, line: QLineF, ink: QColor) -> None:
        cap = QPointF(0, 3) if self._geometry.is_sideways else QPointF(3, 0)
        painter.setPen(line_pen(translucent(ink, 0.7), 1.1))
        painter.drawLines([line, *(QLineF(end - cap, end + cap) for end in (line.p1(), line.p2()))])

    def _place_labels(self) -> None:
        space = LabelSpace(self._text_frame)
        elsewhere = limits_in_legend(self._geometry.chart)
        labelled = [(g, line) for g, line in self._guides if g.label and g not in elsewhere]
        for spot in self._geometry.spots:
            self._label_spot(space, spot)
        if not labelled:
            return
        for spots in self._geometry.curves:
            self._keep_off(space, spots)
        for guide, line in self._guides:
            if guide.role not in (Role.RIDGE, Role.CACHE_ROOF):  # dots do not hinder reading
                space.keep_off_line(line)
        # The faint roofs of caches get what room the main ones leave.
        for guide, line in sorted(labelled, key=lambda each: each[0].role is Role.CACHE_ROOF):
            text = self._look.elided(guide.label, self._frame.width() * 0.8)
            size, ink = self._size(text), self._look.guide_ink(guide)
            if guide.role is Role.CACHE_ROOF:
                # They run close together, so a label beside one would pass for its neighbour's.
                if stretch := space.claim_along(line, size):
                    self.slanted.append((stretch, text, ink))
                continue
            if place := space.claim(space.beside(line, size)):
                self.labels.append((place, text, ink))
                self._backed.append(place)

    def _keep_off(self, space: LabelSpace, spots: list[Spot]) -> None:
        places = [self.place(spot) for spot in spots]
        for spot, place in zip(spots, places, strict=True):
            if spot.bar is not None:
                space.keep_off_area(self._to_pixels.mapRect(spot.bar))
            space.keep_off_area(QRectF(place.x() - 2, place.y() - 2, 4, 4))
        if self._geometry.chart.form is Form.LINES:
            for start, end in pairwise(places):
                space.keep_off_line(QLineF(start, end))

    def _label_spot(self, space: LabelSpace, spot: Spot) -> None:
        item, is_sideways = spot.item, self._geometry.is_sideways
        if isinstance(item, Gap):
            room = self._text_frame.right() - self.place(spot).x() - 2 * _BAR_GAP
            text = self._look.elided(item.text or item.status, room) if is_sideways else ""
            ink = self._look.status_ink(item.status)
        else:
            text, ink = item.text, QColor(self._look.colours.text)
        if not text:
            if isinstance(item, Mark) and spot.bar is not None and not is_sideways:
                self._label_bar(space, spot, item)
            elif isinstance(item, Mark) and self._geometry.has_dots and not is_sideways:
                self._label_dot(space, spot, item)
            return
        size = self._size(text)
        end = self.place(spot) if spot.spread is None else self._to_pixels.map(spot.spread.p2())
        if is_sideways:
            bar = QRectF(end, end) if spot.bar is None else self._to_pixels.mapRect(spot.bar)
            left = max(end.x(), bar.right()) + _BAR_GAP
            for _, line in self._guides:  # a text that a guide would cross starts beyond it
                if left - _BAR_GAP <= line.x1() <= left + size.width():
                    left = line.x1() + _BAR_GAP
            corner = QPointF(left, end.y() - size.height() / 2)
        else:
            corner = end - QPointF(size.width() / 2, size.height() + 3)
        if place := space.claim([QRectF(corner, size)], over_data=True):
            self.labels.append((place, text, ink))
            if place.left() > end.x():
                self._backed.append(place)

    def _label_bar(self, space: LabelSpace, spot: Spot, mark: Mark) -> None:
        """Inside the bar, clear of a limit just above it; or past the end of a short one."""
        assert spot.bar is not None
        text = self._geometry.up.number(mark.y)
        bar, size = self._to_pixels.mapRect(spot.bar), self._size(text)
        # With no neighbour in its category, a label may overhang a narrow bar.
        if size.width() > bar.width() * (_OVERHANG if len(self._geometry.curves) == 1 else 1):
            return
        whisker = self._to_pixels.map(spot.spread or QLineF(spot.at, spot.at))
        place = QRectF(QPointF(bar.center().x() - size.width() / 2, whisker.y1() + 3), size)
        ink = QColor(self._look.colours.text)
        if bar.contains(place):
            ink = self._look.ink_on(spot.curve)
        elif not self._geometry.hangs(mark):
            place.moveBottom(whisker.y2() - 2)
        if space.claim([place], over_data=True):
            self.labels.append((place, text, ink))

    def _label_dot(self, space: LabelSpace, spot: Spot, mark: Mark) -> None:
        """Below it, clear of a limit. Among many, a label could pass for a neighbour's."""
        if len(self._geometry.curves) > _MOST_LABELLED_DOTS:
            return
        text = self._geometry.up.number(mark.y)
        size, foot = (
            self._size(text),
            self._to_pixels.map(spot.spread.p1() if spot.spread else spot.at),
        )
        place = QRectF(foot + QPointF(-size.width() / 2, 4), size)
        if space.claim([place], over_data=True):
            self.labels.append((place, text, QColor(self._look.colours.text)))

    def _size(self, text: str) -> QSizeF:
        metrics = self._look.metrics
        return QSizeF(metrics.horizontalAdvance(text) + 2, metrics.height())


def _distance(line: QLineF, place: QPointF) -> float:
    along = QPointF.dotProduct(place - line.p1(), line.p2() - line.p1())
    share = max(0.0, min(1.0, along / (line.length() ** 2 or 1)))
    return QLineF(line.pointAt(share), place).length()
