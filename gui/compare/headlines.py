"""Devices against their headlines: a table, and below it sorted bars of each."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ...core.analysis.compare.lineup import Entrant, Lineup
from ...core.report.columns import Table, for_spreadsheet
from ...core.report.lineup import figure_text, lineup_charts, lineup_rows, lineup_table
from ..plots.chart_grid import ChartGrid
from ..widgets.basics import add_command, clear_layout
from ..widgets.layouts import vertical
from ..widgets.row_table import RowTable
from ..widgets.segments import Segments

# A plot taller than this is slow to draw, and longer to scroll through than the table.
MOST_BARS_SHOWN = 100
_MOST_ROWS_ABOVE_BARS = 4
_BARS, _TABLE = "Bars", "Table"


class HeadlinesTab(QWidget):
    """A short table stands above the bars. A long one takes turns with them."""

    def __init__(self) -> None:
        super().__init__()
        self.table: RowTable[Entrant] | None = None
        self.grid = ChartGrid(least_lines=0)
        self.views = Segments("Headlines as bars or a table", {_BARS: _BARS, _TABLE: _TABLE})
        self.views.chosen.connect(self._show)
        self._view = _BARS
        self._holder = QWidget()
        self._table_box = vertical(on=self._holder)
        column = vertical(self.views, self._holder, self.grid, on=self, margins=(0, 8, 0, 0))
        column.setAlignment(self.views, Qt.AlignmentFlag.AlignLeft)
        column.setStretchFactor(self.grid, 1)

    def set_lineup(self, lineup: Lineup) -> None:
        self._lineup = lineup
        self._is_short = len(lineup.entrants) <= _MOST_ROWS_ABOVE_BARS
        self._make_table(lineup_table(lineup))
        self.grid.set_charts(lineup_charts(lineup, lineup.measures, MOST_BARS_SHOWN))
        self.views.setVisible(not self._is_short)
        self._show(self._view)

    def _make_table(self, content: Table[Entrant]) -> None:
        clear_layout(self._table_box)
        self.table = table = RowTable("Headlines", content.columns, tooltip=self._tooltip)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names differ at their ends
        table.set_items(content.items)
        table.fit_columns(range(len(content.columns)), content.items)
        add_command(table, "Copy for a spreadsheet", self._copy, "Ctrl+C")
        if self._is_short:
            table.ensurePolished()  # the style sheet pads its frame
            bars = (table.horizontalHeader(), table.horizontalScrollBar())
            edges = sum(bar.sizeHint().height() for bar in bars) + 2 * table.frameWidth()
            table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            table.setFixedHeight(table.verticalHeader().length() + edges)
        self._table_box.addWidget(table)

    def _show(self, view: str) -> None:
        self._view = view
        self.views.set_current(view)
        self._holder.setVisible(self._is_short or view == _TABLE)
        self.grid.setVisible(self._is_short or view == _BARS)

    def _tooltip(self, entrant: Entrant) -> str:
        lines = [entrant.label]
        for measure in self._lineup.measures:
            figure = self._lineup.figures(measure)[entrant]
            reason = f". {figure.reason}" if figure.reason else ""
            lines.append(f"{measure.label}: {figure_text(figure, measure)}{reason}")
        return "\n".join(lines)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(for_spreadsheet(lineup_rows(self._lineup)))
