"""A small coloured word in a table cell: "baseline" beside a name, or a verdict."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ..style.theme import theme

TAG_ROLE = Qt.ItemDataRole.UserRole
_PADDING = 7


class TagDelegate(QStyledItemDelegate):
    """Draws a cell's TAG_ROLE at its right end, or in place of a text that says the same."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        """A figure that is red stays red in the selected row."""
        super().initStyleOption(option, index)
        option.palette.setBrush(QPalette.ColorRole.HighlightedText, option.palette.text())

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        tag = index.data(TAG_ROLE)
        if not tag:
            super().paint(painter, option, index)
            return
        cell = QStyleOptionViewItem(option)
        self.initStyleOption(cell, index)
        word, metrics, area = tag.word, cell.fontMetrics, QRectF(cell.rect)
        pill = QRectF(0, 0, metrics.horizontalAdvance(word) + 2 * _PADDING, metrics.height() + 3)
        pill.moveCenter(area.center())
        style = cell.widget.style()
        if cell.text == word:
            pill.moveLeft(area.left() + _PADDING)
            cell.text = ""
        else:
            pill.moveRight(area.right() - _PADDING)
            text_area = style.subElementRect(
                QStyle.SubElement.SE_ItemViewItemText, cell, cell.widget
            )
            room = int(pill.left() - text_area.left()) - 2 * _PADDING
            cell.text = metrics.elidedText(cell.text, Qt.TextElideMode.ElideRight, room)
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, cell, painter, cell.widget)
        colour = QColor(getattr(theme(), tag.tone or "accent"))
        tint = QColor(colour)
        tint.setAlpha(32)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint)
        painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
        painter.setPen(colour)
        painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, word)
        painter.restore()


class KeepsEnd(TagDelegate):
    """For names that differ at their ends: "NVIDIA GeForce RTX 4070", "NVIDIA H200 · node2"."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = Qt.TextElideMode.ElideLeft
