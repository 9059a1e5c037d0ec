"""Every compared point with its verdict, in a table that filters, sorts and copies."""

from collections import Counter
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ...core.analysis.compare.comparison import Comparison, JudgedPoint
from ...core.analysis.compare.verdicts import Verdict
from ...core.report import verdicts
from ...core.report.columns import Column, Tag, muted
from ...core.report.verdicts import AnyCompared
from ..widgets.basics import PlainLabel, add_command, search_box
from ..widgets.layouts import horizontal, vertical
from ..widgets.row_table import RowTable
from ..widgets.segments import Segments
from ..widgets.tags import KeepsEnd

_ALL, _LOST, _NO_RATIO = "all", "lost", "no ratio"
_FILTERS = (_ALL, _LOST, Verdict.SLOWER, Verdict.FASTER, Verdict.UNCLEAR, Verdict.SAME, _NO_RATIO)
_MIXED_NOISE = "Select a row to see why it has its verdict, and whether its noise was learned."


def _filter_of(line: AnyCompared) -> str:
    if isinstance(line, JudgedPoint):
        return line.verdict
    return _LOST if line.is_loss else _NO_RATIO


def _name(line: AnyCompared) -> str:
    return f"{line.info.title} · {line.label}"


def _tag(line: AnyCompared) -> Tag:
    return Tag(verdicts.outcome(line), verdicts.tone(line))


def _tooltip(line: AnyCompared) -> str:
    return f"{_name(line)}\n{line.new} against {line.base}\n{verdicts.why(line)}"


_COLUMNS: tuple[Column[AnyCompared], ...] = (
    replace(verdicts.VERDICT, key=lambda p: _FILTERS.index(_filter_of(p)), tag=_tag),
    Column("Run", lambda line: line.new, tone=muted),
    Column("Test", lambda line: line.info.title),
    *verdicts.FIGURES,
)
_VERDICT, _RUN, _TEST, _POINT = range(4)
# How the columns of names share the room that the figures leave.
_SHARES = {_RUN: 3, _TEST: 5, _POINT: 4}


class VerdictTable(QWidget):
    # With the point that was double-clicked.
    activated = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[AnyCompared] = []
        self._filter = _ALL
        self._noise = ""
        self.filters = Segments("Verdicts to show", {str(name): name for name in _FILTERS})
        self.filters.chosen.connect(self.show_only)
        self.search = search_box("Filter the verdicts", "Filter by test, point or run", self._fill)
        self.table = RowTable("Verdicts", _COLUMNS, tooltip=_tooltip, shares=_SHARES)
        self.table.sortByColumn(_VERDICT, Qt.SortOrder.AscendingOrder)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names differ at their ends
        self.table.setItemDelegateForColumn(_RUN, KeepsEnd(self.table))
        self.table.activated.connect(lambda at: self.activated.emit(self.table.items[at.row()]))
        self.table.selection_changed.connect(self._explain)
        add_command(self.table, "Copy for a spreadsheet", self._copy, "Ctrl+C")
        self.footer = PlainLabel(role="muted", wrap=True, selectable=True)
        self._top = horizontal(self.filters, self.search, grow=self.search)
        vertical(self._top, self.table, self.footer, on=self, grow=self.table, margins=(0, 8, 0, 0))

    def set_comparison(self, comparison: Comparison) -> None:
        lines: list[AnyCompared] = [*comparison.rows, *comparison.unmatched]
        self._lines = lines
        notes = {pair.noise_note for pair in comparison.pairs}
        self._noise = notes.pop() if len(notes) == 1 else _MIXED_NOISE
        counts = Counter(map(_filter_of, lines)) + Counter({_ALL: len(lines)})
        for name, segment in self.filters.buttons.items():
            segment.setText(f"{name.capitalize()} {counts[name]:,}")
            segment.setEnabled(counts[name] > 0)
        for name in (_LOST, _NO_RATIO):
            self.filters.buttons[name].setVisible(counts[name] > 0)
        self._place_search()
        self.table.setColumnHidden(_RUN, len(comparison.pairs) == 1)
        widest = max(["Verdict_", *map(verdicts.outcome, lines)], key=len)
        self.table.fit_column(_VERDICT, widest + "0")
        self.table.fit_columns(range(_POINT + 1, len(_COLUMNS)), lines)
        self.table.share_room()
        self.show_only(self._filter if counts[self._filter] else _ALL)

    def show_only(self, verdict: str) -> None:
        self._filter = verdict
        self.filters.set_current(verdict)
        self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_search()

    def _place_search(self) -> None:
        """In a narrow window it goes below the filters, or they would be clipped."""
        fits = self.filters.sizeHint().width() + self.search.sizeHint().width() <= self.width()
        ways = QHBoxLayout.Direction
        self._top.setDirection(ways.LeftToRight if fits else ways.TopToBottom)

    def _fill(self) -> None:
        lines = [line for line in self._lines if self._filter in (_ALL, _filter_of(line))]
        for word in self.search.text().casefold().split():
            lines = [p for p in lines if word in f"{_name(p)} {p.test} {p.new}".casefold()]
        self.table.set_items(lines)
        self._explain()

    def _explain(self) -> None:
        selected = self.table.selected()
        if len(selected) == 1:
            self.footer.setText(f"{_name(selected[0])}: {verdicts.why(selected[0])}")
        else:
            self.footer.setText(self._noise if self.table.items else "No point matches.")

    def _copy(self) -> None:
        points = self.table.selected() or self.table.items
        QGuiApplication.clipboard().setText(verdicts.verdicts_for_spreadsheet(points))
