"""Finds places for labels inside a plot where they cover neither each other nor the data."""

import math
from collections.abc import Iterable, Iterator

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF

_CELL = 4
_GAP = 5.0
# Where along its line a label may sit, the best first.
_ALONG = (0.5, 0.7, 0.3, 0.9, 0.1, 1.0, 0.0)


class LabelSpace:
    """All coordinates are pixels."""

    def __init__(self, frame: QRectF) -> None:
        self._frame = frame
        self._inked: set[tuple[int, int]] = set()
        self.labels: list[QRectF] = []

    def keep_off_area(self, area: QRectF) -> None:
        self._inked.update(_cells(area.intersected(self._frame)))

    def keep_off_line(self, line: QLineF) -> None:
        # Zoomed far in, a line can be much longer than the plot.
        steps = min(math.ceil(line.length() / _CELL), 400) + 1
        x, y, dx, dy = line.x1(), line.y1(), line.dx() / steps, line.dy() / steps
        self._inked.update(
            (int((x + dx * i) // _CELL), int((y + dy * i) // _CELL)) for i in range(steps + 1)
        )

    def claim(self, candidates: Iterable[QRectF], *, over_data: bool = False) -> QRectF | None:
        """The first candidate that is free. With none, the label is left to the read-out."""
        for place in candidates:
            if self._is_free(place, over_data=over_data):
                self.labels.append(place)
                return place
        return None

    def claim_along(self, line: QLineF, size: QSizeF) -> QLineF | None:
        """A free stretch of a sloping line, for a label that is written on it."""
        if line.length() < 1:
            return None
        # A chain of small squares stands in for the slanted box.
        side = size.height() * 0.5
        square, half = QRectF(-side / 2, -side / 2, side, side), size.width() / 2 / line.length()
        links = math.ceil(size.width() / side)
        for share in _ALONG:
            stretch = QLineF(line.pointAt(share - half), line.pointAt(share + half))
            chain = [square.translated(stretch.pointAt(i / links)) for i in range(links + 1)]
            if all(map(self._is_free, chain)):
                # Grown to the height of the letters, or the next label could touch them.
                grown = side * 0.4
                self.labels += [link.adjusted(-grown, -grown, grown, grown) for link in chain]
                return stretch
        return None

    def beside(self, line: QLineF, size: QSizeF) -> Iterator[QRectF]:
        """Candidates for the label of a line."""
        width, height = size.width(), size.height()
        is_upright, is_flat = abs(line.dx()) < 1, abs(line.dy()) < 1
        if is_upright:
            corners = [(_GAP, -height), (-width - _GAP, -height)]
        elif is_flat:
            rises = (-height - _GAP, -height - 2, _GAP, -height - 3 * _GAP)
            corners = [(-width / 2, rise) for rise in rises]
        else:
            corners = [(_GAP, _GAP / 2), (-width - _GAP, -height - _GAP / 2), (3 * _GAP, _GAP)]
        for corner in corners:
            for share in (0.02, 0.15, 0.3, 0.5, 0.7, 0.88) if is_upright else _ALONG:
                place = QRectF(line.pointAt(share) + QPointF(*corner), size)
                if (
                    is_flat
                    and place.right() > self._frame.left()
                    and place.left() < self._frame.right()
                ):
                    room = self._frame.adjusted(3, 0, -width - 3, 0)
                    place.moveLeft(max(room.left(), min(place.left(), room.right())))
                yield place

    def _is_free(self, place: QRectF, *, over_data: bool = False) -> bool:
        return (
            self._frame.contains(place)
            and not any(map(place.adjusted(-2, 0, 2, 0).intersects, self.labels))
            and (over_data or self._inked.isdisjoint(_cells(place.adjusted(1, 2, -1, -2))))
        )


def _cells(area: QRectF) -> Iterator[tuple[int, int]]:
    columns = range(int(area.left() // _CELL), int(area.right() // _CELL) + 1)
    rows = range(int(area.top() // _CELL), int(area.bottom() // _CELL) + 1)
    return ((column, row) for column in columns for row in rows)
