"""The pages of the window. All but the first are loaded when they are first needed."""

from collections.abc import Callable
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from ...core.analysis.health.model import is_check
from ...core.engine.discovery import Discovery
from ...core.library.folder import Library
from ...core.session.model import Session
from ..benchmark.device_list import device_key
from ..benchmark.page import BenchmarkPage
from ..benchmark.run_page import RunPage
from ..style.theme import reserve_colours
from ..tasks import run_task
from ..widgets.basics import Choice, take_focus_from
from .document import Document
from .saving import Saver

if TYPE_CHECKING:
    from ..check.page import CheckPage
    from ..compare.page import ComparePage
    from ..doctor.page import DoctorPage
    from ..hardware.page import HardwarePage
    from ..library.page import LibraryPage


class Page(StrEnum):
    """In the order of the tabs. A page's widget is the attribute of `Pages` with its name."""

    BENCHMARK = "Benchmark"
    CHECK = "Check"
    LIBRARY = "Library"
    COMPARE = "Compare"
    HARDWARE = "Hardware"
    DOCTOR = "Doctor"


TABS = [page for page in Page if page is not Page.DOCTOR]


class Pages(QStackedWidget):
    # Another page is on show, or other sessions on it.
    changed = Signal()
    turned = Signal()
    # Passed on from pages that may not exist yet.
    open_requested = Signal(Path)
    compare_requested = Signal(list)
    export_requested = Signal()
    picture_requested = Signal()
    search_requested = Signal()
    fleet_turned = Signal()
    # A run was asked for, on either page.
    summoned = Signal()

    def __init__(self, library: Library, saver: Saver, benchmark: BenchmarkPage) -> None:
        super().__init__()
        self.current = Page.BENCHMARK
        self.library_folder = library.folder
        self._library = library
        self._saver = saver
        self.benchmark = benchmark
        # Those that have been loaded.
        self.run_pages: dict[Page, RunPage] = {}
        # Buttons for an empty Compare page.
        self.ways_to_open: list[Choice] = []
        self._discovery: Discovery | None = None
        self._refreshers: dict[Page, Callable[[], None]] = {}
        self.addWidget(benchmark)
        self._add_run_page(Page.BENCHMARK, benchmark)
        benchmark.sidebar.doctor_requested.connect(lambda: self.turn_to(Page.DOCTOR))

    def turn_to(self, page: Page) -> None:
        if page is not self.current:
            take_focus_from(self, self)
        widget = getattr(self, page.name.lower())
        if self.indexOf(widget) < 0:
            self.addWidget(widget)
        self.setCurrentWidget(widget)
        if self.hasFocus() and widget.focusProxy():
            widget.setFocus()
        if page is not self.current:
            self.turned.emit()
        self.current = page
        self.refresh()
        self.changed.emit()

    def set_discovery(self, discovery: Discovery | None) -> None:
        """None while the search is going."""
        self._discovery = discovery
        if discovery:
            reserve_colours(map(device_key, discovery.devices))
            for page in self.run_pages.values():
                page.set_devices(discovery)
        self.refresh()

    def page_for(self, session: Session) -> RunPage:
        from ...core.analysis.health.verdicts import is_checked  # too slow for start-up

        has_verdicts = is_check(session.settings) and any(map(is_checked, session.runs))
        return self.check if has_verdicts else self.benchmark

    def show_document(self, document: Document, on: RunPage | None = None) -> None:
        """A session that is growing here is on the page that measures it."""
        is_growing = document.path and document.path == self.benchmark.controller.running_path()
        measuring = (page for page in self.run_pages.values() if is_growing and page.is_measuring)
        shown = next(measuring, on) or self.page_for(document.session)
        self.turn_to(next(name for name, page in self.run_pages.items() if page is shown))
        shown.show_document(document)

    def refresh(self) -> None:
        """Brings the page on show up to date. A hidden page catches up when it is turned to."""
        if refresh := self._refreshers.get(self.current):
            refresh()

    def section_of_manual(self) -> str:
        """The anchor in docs/window.md for what is on show."""
        if self.current is Page.COMPARE and self.compare.fleet.shown:
            return "fleet"
        return "devices-and-drivers" if self.current is Page.DOCTOR else self.current.lower()

    def _open_session(self) -> Session | None:
        """That of the Benchmark page, once it has stopped growing."""
        document = self.benchmark.document
        return document.session if document and not self.benchmark.is_measuring else None

    @cached_property
    def check(self) -> "CheckPage":
        from ..check.page import CheckPage

        page = CheckPage(self._library, self._saver, self.benchmark.controller)
        page.doctor_requested.connect(lambda: self.turn_to(Page.DOCTOR))
        page.session_requested.connect(lambda shown: self.show_document(shown, self.benchmark))
        if self._discovery:
            page.set_devices(self._discovery)
        self._add_run_page(Page.CHECK, page)
        return page

    @cached_property
    def library(self) -> "LibraryPage":
        from ..library.page import LibraryPage

        page = LibraryPage(self._library, self.benchmark.controller.running_path)
        page.open_requested.connect(self.open_requested)
        page.compare_requested.connect(self.compare_requested)
        page.rerun_requested.connect(self._run_again)
        self._refreshers[Page.LIBRARY] = page.refresh
        return page

    @cached_property
    def compare(self) -> "ComparePage":
        from ..compare.page import ComparePage

        running = self.benchmark.controller.running_path
        page = ComparePage(self._library, self.ways_to_open, running, self._open_session)
        page.hardware_requested.connect(lambda: self.turn_to(Page.HARDWARE))
        self._refreshers[Page.COMPARE] = page.refresh
        page.changed.connect(self.changed)
        page.export_requested.connect(self.export_requested)
        page.picture_requested.connect(self.picture_requested)
        page.fleet.turned.connect(self.fleet_turned)
        return page

    @cached_property
    def hardware(self) -> "HardwarePage":
        from ..hardware.page import HardwarePage

        page = HardwarePage(self._library)
        self._refreshers[Page.HARDWARE] = lambda: page.refresh(
            self._discovery.devices if self._discovery else (), self._open_session()
        )
        return page

    @cached_property
    def doctor(self) -> "DoctorPage":
        from ..doctor.page import DoctorPage

        page = DoctorPage()
        page.search_requested.connect(self.search_requested)
        page.left.connect(lambda: self.turn_to(Page.BENCHMARK))
        self._refreshers[Page.DOCTOR] = lambda: page.show_discovery(self._discovery)
        return page

    def _add_run_page(self, name: Page, page: RunPage) -> None:
        self.run_pages[name] = page
        page.changed.connect(self.changed)
        page.summoned.connect(lambda: self.turn_to(name))
        page.summoned.connect(self.summoned)

    def _run_again(self, path: Path) -> None:
        run_task(
            self,
            lambda: self._library.load(path),
            lambda session: self.page_for(session).run_again(path),
            lambda _: self.benchmark.run_again(path),  # which tells why it cannot be read
        )
