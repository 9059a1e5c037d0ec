"""The Table tab: every figure, to sort, search, copy and inspect."""

from dataclasses import replace
from textwrap import shorten

from PySide6.QtGui import QGuiApplication

from ...core.analysis.phrases import counted
from ...core.report import points
from ..widgets.basics import ElidedLabel, PlainLabel, add_command, button, search_box
from ..widgets.layouts import horizontal
from ..widgets.row_table import RowTable
from .page import ResultPage

_LONGEST_NOTES = 400
# Every figure names its timer, which would crowd out the rest. The line below the table has it.
_COLUMNS = (
    *points.COLUMNS[: points.NOTES],
    replace(points.COLUMNS[points.NOTES], text=lambda row: points.remarks(row.point, {"timer"})),
)


class TablePage(ResultPage):
    def __init__(self) -> None:
        super().__init__()
        self._rows: list[points.ListedPoint] = []
        self.table = RowTable("All figures", _COLUMNS, identity=lambda row: row.ref)
        self.table.horizontalHeader().setSortIndicatorClearable(True)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.activated.connect(lambda index: self._inspect(self.table.items[index.row()]))
        add_command(self.table, "Copy for a spreadsheet", self.copy, "Ctrl+C")
        add_command(self.table, "Inspect the kernel", self._inspect_current)
        add_command(self.table, "Show on the plot", self._reveal_current)
        self.search = search_box("Search the table", "Search, such as fp32 or failed", self._fill)
        self.search.setFixedWidth(self.fontMetrics().height() * 16)
        self._count = ElidedLabel(role="muted")
        self._inspect_button = button("Inspect kernel", self._inspect_current)
        self._copy_button = button("Copy all", self.copy)
        top = (self.search, self._count, self._inspect_button, self._copy_button)
        self.column.addLayout(horizontal(*top, grow=self._count, spacing=10))
        self.column.addWidget(self.table, 1)
        # The last column seldom has room for the whole reason of a failure.
        self.notes = PlainLabel(role="muted", wrap=True, selectable=True)
        self.column.addWidget(self.notes)
        self._fitted_to: object = None
        self.table.selection_changed.connect(self._describe)

    def refresh(self) -> None:
        self._rows = points.list_points(self.viewed.session.runs, self.viewed.labels)
        self._fill()

    def copy(self) -> None:
        """The selected rows, or all if none is."""
        rows = self.table.selected() or self.table.items
        QGuiApplication.clipboard().setText(points.points_for_spreadsheet(rows))
        self._count.setText(f"Copied {counted(len(rows), 'row')}. Paste into a spreadsheet.")

    def _fit_columns(self, rows: list[points.ListedPoint]) -> None:
        """To what was found, which leaves the most room for the notes."""
        contents = (self.viewed, self.search.text(), {(r.ref.run, r.ref.test) for r in rows})
        if contents == self._fitted_to:
            return
        self._fitted_to = contents
        self.table.setColumnHidden(points.DEVICE, len(self.viewed.sources) < 2)
        has_traffic = any(map(points.COLUMNS[points.BANDWIDTH].text, rows))
        self.table.setColumnHidden(points.BANDWIDTH, not has_traffic)
        self.table.fit_columns(range(points.NOTES), rows)

    def _fill(self) -> None:
        words = self.search.text().casefold().split()
        found = [row for row in self._rows if not words or row.matches(words)]
        self.table.set_items(found)
        self._fit_columns(found)
        self._describe()

    def _describe(self) -> None:
        rows, selected = self.table.items, self.table.selected()
        if rows:
            hint = "Select one for all its notes, or double-click to inspect it."
            self._count.setText(f"{counted(len(rows), 'row')}. {hint}")
        elif self.search.text():
            self._count.setText("Nothing matches. Try fewer words.")
        else:
            self._count.setText("Figures appear here as they are measured.")
        notes = points.COLUMNS[points.NOTES].text(selected[0]) if len(selected) == 1 else ""
        self.notes.setText(shorten(notes, _LONGEST_NOTES, placeholder="…"))
        self.notes.setVisible(bool(notes))
        self._inspect_button.setEnabled(bool(selected))
        self._copy_button.setEnabled(bool(rows))
        self._copy_button.setText("Copy selected" if selected else "Copy all")

    def _inspect(self, row: points.ListedPoint) -> None:
        self.inspect(row.ref.test, self.viewed.sources[row.ref.run].colour_key, *row.point.key)

    def _inspect_current(self) -> None:
        for row in self.table.selected()[:1]:
            self._inspect(row)

    def _reveal_current(self) -> None:
        for row in self.table.selected()[:1]:
            self.reveal_requested.emit(row.ref)
