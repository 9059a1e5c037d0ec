"""The Library page: its actions, and the changes that they make to the library."""

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QSplitter, QWidget

from ...core.library.folder import Library
from ..tasks import run_task
from ..widgets.basics import add_command
from ..widgets.layouts import vertical
from ..widgets.messages import Banner
from .browser import SessionBrowser
from .details import DetailsPanel
from .items import Item, Running, Shelf, what_to_compare

_DETAILS_WIDTH = 400


class LibraryPage(QWidget):
    open_requested = Signal(Path)
    # The paths to compare, the baseline first.
    compare_requested = Signal(list)
    rerun_requested = Signal(Path)

    def __init__(self, library: Library, running: Running = lambda: None) -> None:
        super().__init__()
        self._library = library
        # Changes run one at a time, so that older notes cannot overtake newer ones.
        self._changes: deque[tuple[Callable[[], object], Callable[[], object] | None]] = deque()
        # Where the selection goes once the library has been listed again.
        self._next_files: list[str] = []
        self.browser = SessionBrowser(library, running, with_deleted=True)
        self.table = self.browser.table
        self.setFocusProxy(self.table)  # the search box would take a pasted log
        self.banner = Banner()
        self._make_actions()
        self.details = DetailsPanel(
            (self.open_action, self.compare_action, self.rerun_action),
            (self.rename_action, self.pin_action, self.delete_action),
        )
        self.details.setMinimumWidth(_DETAILS_WIDTH)
        self.details.notes.edited.connect(self._set_notes)
        self.browser.listed.connect(self._select_something)
        self.table.selection_changed.connect(self._show_selection)
        self.table.edited.connect(self._rename)
        self.table.activated.connect(self.open_action.trigger)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=12)
        splitter.addWidget(self.browser)
        splitter.addWidget(self.details)
        splitter.setStretchFactor(0, 3)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([2 * _DETAILS_WIDTH, _DETAILS_WIDTH])
        vertical(self.banner, splitter, on=self, grow=splitter, margins=(14, 12, 14, 10))
        self._show_selection()

    def refresh(self) -> None:
        """Lists the library again, in a worker thread."""
        self.browser.refresh()

    def _make_actions(self) -> None:
        def action(text: str, tip: str, slot: Callable[[], object], keys: str = "") -> QAction:
            made = add_command(self.table, text, slot, keys)
            made.setStatusTip(tip)
            return made

        self.open_action = action("Open", "Show its plots and findings", self._open)
        self.compare_action = action("Compare", "See what changed", self._compare, "Ctrl+Return")
        self.rerun_action = action("Run again", "Measure with the same settings", self._rerun)
        self.rename_action = action("Rename", "Give it a name", self.table.start_renaming, "F2")
        self.pin_action = action("Pin", "Compare other runs with this one", self._pin, "Ctrl+B")
        self.delete_action = action("Delete", "Deleted sessions can be restored", self._move, "Del")

    def _show_selection(self) -> None:
        selected, everything = self.table.selected(), self.browser.items
        item = selected[0] if len(selected) == 1 else None
        caption, compared = what_to_compare(selected, everything)
        is_deleted = any(each.shelf is Shelf.DELETED for each in selected)
        self.open_action.setEnabled(bool(item and item.is_usable))
        self.compare_action.setText(caption)
        self.compare_action.setEnabled(bool(compared))
        self.rerun_action.setEnabled(
            bool(item and item.is_editable and item.entry and item.entry.settings)
        )
        self.rename_action.setEnabled(bool(item and item.is_editable))
        self.pin_action.setText(
            "Unpin baseline" if item and item.is_baseline else "Pin as baseline"
        )
        self.pin_action.setEnabled(bool(item and item.is_editable))
        self.delete_action.setText("Restore" if is_deleted else "Delete")
        self.delete_action.setShortcut(QKeySequence("" if is_deleted else "Del"))
        self.delete_action.setEnabled(any(each.is_movable for each in selected))
        peers = [each.entry for each in everything if each.entry and each.shelf is Shelf.OWN]
        self.details.show_items(selected, peers)
        self.details.setVisible(bool(everything))

    def _select_something(self) -> None:
        wanted, self._next_files = self._next_files, []
        if wanted:
            self.table.select(wanted)
        if self.table.selected() or not self.table.items:
            self._show_selection()
        else:
            self.table.select([self.table.items[0].file])

    def _open(self) -> None:
        self.open_requested.emit(self.table.selected()[0].path)

    def _rerun(self) -> None:
        self.rerun_requested.emit(self.table.selected()[0].path)

    def _compare(self) -> None:
        _, items = what_to_compare(self.table.selected(), self.browser.items)
        self.compare_requested.emit([item.path for item in items])

    def _rename(self, item: Item, name: str) -> None:
        self._change(lambda: self._library.rename(item.path, name))

    def _set_notes(self, item: Item, notes: str) -> None:
        self._change(lambda: self._library.set_notes(item.path, notes))

    def _pin(self) -> None:
        item = self.table.selected()[0]
        self._change(lambda: self._library.pin_baseline(None if item.is_baseline else item.path))

    def _move(self) -> None:
        self.details.notes.save()
        items = [item for item in self.table.selected() if item.is_movable]
        if items[0].shelf is Shelf.DELETED:
            self._restore([item.path for item in items])
        else:
            self._delete(items)

    def _delete(self, items: Sequence[Item]) -> None:
        deleted: list[Path] = []
        what = f"“{items[0].title[:80]}”" if len(items) == 1 else f"{len(items):,} sessions"
        below = self.table.items[self.table.items.index(items[-1]) + 1 :]
        self._next_files = [item.file for item in below[:1]]
        self._change(
            lambda: deleted.extend(self._library.delete(item.path) for item in items),
            lambda: self.banner.show_message(
                f"Deleted {what}. You can also restore it later, under Deleted.",
                "info",
                [("Undo", lambda: self._restore(deleted))],
            ),
        )

    def _restore(self, paths: Sequence[Path]) -> None:
        restored: list[Path] = []

        def show_restored() -> None:
            self._next_files = [str(path) for path in restored]
            self.browser.show_shelf("All")

        self.banner.clear()
        self._change(lambda: restored.extend(map(self._library.restore, paths)), show_restored)

    def _change(self, work: Callable[[], object], then: Callable[[], object] | None = None) -> None:
        self._changes.append((work, then))
        if len(self._changes) == 1:
            self._start_change()

    def _start_change(self) -> None:
        run_task(self, self._changes[0][0], lambda _: self._end_change(""), self._end_change)

    def _end_change(self, error: str) -> None:
        _, then = self._changes.popleft()
        if error:
            self.banner.show_message(error, "bad")
        elif then:
            then()
        if self._changes:
            self._start_change()
        else:
            self.refresh()
