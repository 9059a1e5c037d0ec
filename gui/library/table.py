"""The table of sessions."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView

from ...core.analysis.labels import device_name, driver_label
from ...core.analysis.phrases import dotted
from ...core.library.index import EntryFigure
from ...core.report.columns import Column, muted
from ...core.session.equipment import DeviceInfo
from ...core.units import format_value
from ..widgets.row_table import RowTable
from ..widgets.tags import KeepsEnd
from .items import Item, Shelf

_NAME, _DATE, _DEVICES, _DRIVER, _FP32, _MEMORY = range(6)
_NARROWEST_NAME_IN_LINES = 13


def _joined(describe: Callable[[DeviceInfo], str]) -> Callable[[Item], str]:
    def text(item: Item) -> str:
        runs = item.entry.runs if item.entry else ()
        return ", ".join(dict.fromkeys(filter(None, (describe(run.device) for run in runs))))

    return text


def _headline(title: str, test: str) -> Column[Item]:
    """The best figure among a session's devices."""

    def best(item: Item) -> EntryFigure | None:
        runs = item.entry.runs if item.entry else ()
        figures = (figure for run in runs for figure in run.headlines if figure.test == test)
        return max(figures, key=lambda figure: figure.value, default=None)

    return Column(
        title,
        lambda item: format_value(figure.value, figure.unit) if (figure := best(item)) else "–",
        lambda item: figure.value if (figure := best(item)) else 0.0,
        is_figure=True,
    )


_COLUMNS: tuple[Column[Item], ...] = (
    Column(
        "Session",
        lambda item: item.title,
        tag=lambda item: item.tag,
        is_editable=lambda item: item.is_editable,
    ),
    Column("Date", lambda item: item.date, lambda item: item.time, tone=muted),
    Column("Devices", _joined(device_name), tone=muted),
    Column("Driver", _joined(driver_label), tone=muted),
    _headline("FP32", "compute.fp32"),
    _headline("Memory", "memory.read"),
)
# Texts as wide as the columns after the first, which takes the room that is left.
_SAMPLES = ("2000-00-00 00:00", "AMD EPYC 7B13 00", "580.000.00", "88.8 GFLOPS", "88.8 GB/s")


def _tooltip(item: Item) -> str:
    if item.entry is None:
        return item.damage
    lines = [item.title]
    for run in item.entry.runs:
        figures = ", ".join(f"{h.label} {format_value(h.value, h.unit)}" for h in run.headlines[:4])
        lines.append(dotted(run.label, run.device.driver, figures))
    return "\n".join([*lines, item.entry.notes[:300]]).strip()


class SessionTable(RowTable[Item]):
    def __init__(self) -> None:
        super().__init__("Sessions", _COLUMNS, tooltip=_tooltip, identity=lambda item: item.file)
        for index, sample in enumerate(_SAMPLES, 1):
            self.fit_column(index, sample)
        self._widths = [self.columnWidth(index) for index in range(len(_COLUMNS))]
        self.setItemDelegateForColumn(_DEVICES, KeepsEnd(self))
        self.horizontalHeader().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSortIndicator(_DATE, Qt.SortOrder.DescendingOrder)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Columns give way to the name, the least telling first."""
        super().resizeEvent(event)
        line = self.fontMetrics().height()
        room = self.width() - _NARROWEST_NAME_IN_LINES * line
        for index in (_DATE, _FP32, _MEMORY, _DRIVER, _DEVICES):
            room -= self._widths[index]
            self.setColumnHidden(index, room < 0)
        # The name shares what is left with the devices.
        least = self._widths[_DEVICES]
        self.setColumnWidth(_DEVICES, least + max(0, min(room // 2, least)))

    def in_order(self, items: Sequence[Item]) -> list[Item]:
        ordered = super().in_order(items)
        if self.horizontalHeader().sortIndicatorSection() == _DATE:
            # The dates of references say nothing about the user's own history.
            ordered.sort(key=lambda item: item.shelf is Shelf.REFERENCE)
        return ordered

    def start_renaming(self) -> None:
        if selected := self.selected():
            self.edit(self.model().index(self.items.index(selected[0]), _NAME))
