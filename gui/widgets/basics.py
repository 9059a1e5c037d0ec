"""Small building blocks. All of them show text as text, never as markup."""

import html
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QGuiApplication,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QToolButton,
    QWidget,
)

from ..style.sheet import icon_path
from .layouts import FILLER, vertical

W = TypeVar("W", bound=QWidget)
# The caption of a button, and what pressing it does.
Choice = tuple[str, Callable[[], object]]

_COPIED_MS = 1500
_TOOLTIP_LINE = 80


def set_role(widget: W, role: str) -> W:
    """Gives a widget one of the looks listed in style/sheet.py."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
    return widget


def named(widget: W, name: str) -> W:
    """Gives a widget the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def plain_tooltip(text: str) -> str:
    """For `setToolTip` and `ToolTipRole`, which would otherwise guess whether it is HTML."""
    # Qt wraps a tooltip into a narrow column, which would part a figure from its unit.
    spacing = "pre" if all(len(line) <= _TOOLTIP_LINE for line in text.split("\n")) else "pre-wrap"
    return f'<p style="white-space: {spacing}">{html.escape(text)}</p>' if text else ""


def plain_caption(text: str) -> str:
    """For buttons, tabs and menu items, where & would mark a shortcut."""
    return text.replace("&", "&&")


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt would ignore Enter, or in a dialog give it to another button than the focused one."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():  # held down on Run, it would press Stop too
            self.click()


def button(caption: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    made = set_role(_Button(plain_caption(caption)), role)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: on_click())
    return made


def copy_button(caption: str, text: Callable[[], str], role: str = "") -> QPushButton:
    """Puts `text()` on the clipboard, and says so for a moment."""

    def copy() -> None:
        QGuiApplication.clipboard().setText(text())
        made.setMinimumWidth(made.width())
        made.setText("Copied")
        QTimer.singleShot(_COPIED_MS, made, lambda: made.setText(caption))

    made = button(caption, copy, role)
    return made


def icon_button(icon: str, name: str, on_click: Callable[[], object]) -> QToolButton:
    """`icon` names resources/icon-NAME.svg; `name` is the tooltip and the accessible name."""
    made = set_role(named(QToolButton(), name), "flat")
    made.setIcon(QIcon(icon_path(f"icon-{icon}")))
    made.setToolTip(plain_tooltip(name))
    made.clicked.connect(lambda: on_click())
    return made


def add_command(
    widget: QWidget, caption: str, command: Callable[[], object], keys: str = ""
) -> QAction:
    """An item of the widget's context menu. Its keys work while the widget has the focus."""
    action = QAction(caption, widget)
    action.setShortcut(QKeySequence(keys))
    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    action.triggered.connect(lambda: command())
    widget.addAction(action)
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    return action


def narrow_combo(name: str) -> QComboBox:
    """One that a long device name cannot widen. `name` is the accessible name."""
    combo = named(QComboBox(), name)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return combo


def search_box(name: str, hint: str, on_change: Callable[[], object]) -> QLineEdit:
    box = named(QLineEdit(placeholderText=hint, clearButtonEnabled=True), name)
    for clear in box.findChildren(QToolButton):
        clear.setAccessibleName("Clear the search")
    box.textChanged.connect(lambda: on_change())
    return box


def tab_widget(name: str) -> QTabWidget:
    """`name` is the accessible name, which the bar needs too: that is what takes the focus."""
    tabs = named(QTabWidget(), name)
    named(tabs.tabBar(), name)
    return tabs


def picture(name: str, size: QSize) -> QLabel:
    """`name` names resources/NAME.svg."""
    label = QLabel()
    label.setPixmap(QIcon(icon_path(name)).pixmap(size))
    return label


def card() -> QFrame:
    return set_role(QFrame(), "card")


def dress_sidebar(frame: QFrame) -> None:
    """The same width on every page, which grows with the system's font."""
    set_role(frame, "sidebar").setFixedWidth(max(300, 20 * frame.fontMetrics().height()))


def titled_card(title: str, content: QWidget) -> QFrame:
    frame = card()
    heading = PlainLabel(title, "heading")
    vertical(heading, content, FILLER, on=frame, margins=(14, 10, 8, 6), spacing=2)
    return frame


def facts_table(facts: Mapping[str, str]) -> QWidget:
    table = QWidget()
    form = QFormLayout(table)
    form.setContentsMargins(0, 6, 8, 6)
    form.setHorizontalSpacing(20)
    for label, text in facts.items():
        row = PlainLabel(label, "muted"), PlainLabel(text, wrap=True, selectable=True)
        for cell in row:
            cell.setAlignment(Qt.AlignmentFlag.AlignTop)
        form.addRow(*row)
    return table


def scrolling(content: QWidget, name: str = "") -> QScrollArea:
    """Scrolls up and down. A `name` makes it a tab stop, for content that has none of its own."""
    area = named(QScrollArea(widgetResizable=True), name)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus if name else Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    return area


def take_focus_from(part: QWidget, keeper: QWidget) -> None:
    """Before `part` changes its contents. Qt would hand the focus to whatever comes next."""
    if (focused := part.window().focusWidget()) and part.isAncestorOf(focused):
        keeper.setFocus()


def clear_layout(layout: QLayout) -> None:
    """Deletes every widget of a layout, those of nested layouts too."""
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            take_focus_from(widget, widget.parentWidget() or widget)
            widget.hide()
            widget.deleteLater()
        elif (nested := item.layout()) is not None:
            clear_layout(nested)


class PlainLabel(QLabel):
    def __init__(
        self, text: str = "", role: str = "", *, wrap: bool = False, selectable: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(1)  # or one long word would widen a page past its window
        self.setText(text)
        set_role(self, role)
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


class ElidedLabel(PlainLabel):
    """One line that ends in … when it does not fit. Its tooltip then has the whole text."""

    elide_mode = Qt.TextElideMode.ElideRight

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip("" if self._shown() == self.text() else plain_tooltip(self.text()))
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment(), self._shown())

    def _shown(self) -> str:
        room = self.contentsRect().width() + 1  # the size hint is rounded down
        return self.fontMetrics().elidedText(self.text(), self.elide_mode, room)
