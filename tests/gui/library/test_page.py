import threading

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from peakscope.core.library.folder import Library
from peakscope.core.session.file import SUFFIX
from peakscope.gui.library.page import LibraryPage
from peakscope.gui.tasks import wait_for_tasks
from support.sessions import CPU, H200, quick
from support.window import assert_named_and_plain, click, labels

MARKUP = "<img src=x>"


@pytest.fixture
def library():
    library = Library()
    library.add(quick(1.0, name="first", hour=0))
    library.add(quick(0.01, CPU, name=MARKUP, notes=MARKUP + " warm room", hour=1))
    library.add(quick(0.9, replace(H200, driver="590.2"), name="third", hour=2))
    return library


@pytest.fixture
def page(qtbot, library, tmp_path, monkeypatch):
    shipped = tmp_path / "resources"
    Library(shipped / "reference").add(quick(name="shipped", hour=9))
    monkeypatch.setattr("peakscope.core.library.references.files", lambda _: shipped)
    page = LibraryPage(library)
    qtbot.addWidget(page)
    page.resize(1280, 680)
    with qtbot.waitActive(page):
        page.show()
        page.activateWindow()
    refresh(qtbot, page)
    yield page
    wait_for_tasks(5)


def refresh(qtbot, page):
    with qtbot.waitSignal(page.browser.listed):
        page.refresh()


def titles(page):
    return [item.title for item in page.table.items]


def select(qtbot, page, *wanted):
    modifier = Qt.KeyboardModifier.NoModifier
    for title in wanted:
        cell = page.table.visualRect(page.table.model().index(titles(page).index(title), 1))
        qtbot.mouseClick(page.table.viewport(), Qt.MouseButton.LeftButton, modifier, cell.center())
        modifier = Qt.KeyboardModifier.ControlModifier
    page.table.setFocus()


def compared(qtbot, page):
    with qtbot.waitSignal(page.compare_requested) as signal:
        page.details.buttons[page.compare_action].click()
    return [Library().load(path).name for path in signal.args[0]]


def test_it_lists_searches_and_sorts(qtbot, page):
    assert titles(page) == ["third", MARKUP, "first", "shipped"]
    model = page.table.model()
    cells = [model.index(0, column).data() for column in range(2, 6)]
    assert cells == ["NVIDIA H200", "590.2", "54.0 TFLOPS", "4.50 TB/s"]
    page.table.sortByColumn(4, Qt.SortOrder.AscendingOrder)
    assert titles(page)[:2] == [MARKUP, "third"]
    assert [item.title for item in page.table.selected()] == ["third"]
    qtbot.keyClicks(page.browser.search, "WARM epyc")
    assert titles(page) == [MARKUP]
    qtbot.keyClicks(page.browser.search, "zzz")
    assert page.browser.empty.isVisible()
    assert not page.open_action.isEnabled()


def test_open_and_run_again(qtbot, page):
    select(qtbot, page, "first")
    with qtbot.waitSignal(page.open_requested) as opened:
        qtbot.keyClick(page.table, Qt.Key.Key_Return)
    with qtbot.waitSignal(page.rerun_requested) as rerun:
        click(page, "Run again")
    assert opened.args == rerun.args == [page.table.selected()[0].path]


def test_renaming_and_notes_reach_the_right_file(qtbot, page, library):
    select(qtbot, page, "first")
    path = page.table.selected()[0].path
    qtbot.keyClick(page.table, Qt.Key.Key_F2)
    qtbot.keyClicks(QApplication.focusWidget(), "stock")
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: "stock" in titles(page))
    page.details.notes.setFocus()
    qtbot.keyClicks(page.details.notes, "new fan")
    refresh(qtbot, page)
    with qtbot.waitSignal(page.browser.listed):
        select(qtbot, page, "third")
    assert (library.load(path).name, library.load(path).notes) == ("stock", "new fan")
    assert page.details.notes.toPlainText() == ""


def test_what_compare_takes(qtbot, page):
    select(qtbot, page, "third")
    assert compared(qtbot, page) == ["first", "third"]
    select(qtbot, page, "third", "first", "shipped")
    assert compared(qtbot, page) == ["shipped", "first", "third"]
    select(qtbot, page, "third")
    with qtbot.waitSignal(page.browser.listed):
        click(page, "Pin as baseline")
    select(qtbot, page, "first")
    assert compared(qtbot, page) == ["third", "first"]


def test_deleting_has_two_ways_back(qtbot, page):
    for way_back in ("Undo", "Restore"):
        select(qtbot, page, "third", "first")
        qtbot.keyClick(page.table, Qt.Key.Key_Delete)
        qtbot.waitUntil(lambda: titles(page) == [MARKUP, "shipped"])
        if way_back == "Restore":
            click(page, "Deleted")
            select(qtbot, page, "third", "first")
        click(page, way_back)
        qtbot.waitUntil(lambda: len(titles(page)) == 4)
        assert [item.title for item in page.table.selected()] == ["third", "first"]


def test_references_are_read_only(qtbot, page):
    select(qtbot, page, "shipped")
    enabled = {b.text() for b in page.details.buttons.values() if b.isEnabled()}
    assert {caption.split()[0].strip("…") for caption in enabled} == {"Open", "Compare"}


def test_a_damaged_file_is_a_row_that_can_be_deleted(qtbot, page, library):
    (library.folder / f"torn{SUFFIX}").write_text('{"format": "peakscope-session", "vers')
    refresh(qtbot, page)
    assert len(titles(page)) == 5
    select(qtbot, page, f"torn{SUFFIX}")
    assert f"torn{SUFFIX}" in page.details.text.text()
    assert not page.open_action.isEnabled()
    click(page, "Delete")
    qtbot.waitUntil(lambda: len(titles(page)) == 4)


def test_a_change_that_fails_is_explained(qtbot, page):
    select(qtbot, page, "first")
    page.table.selected()[0].path.unlink()
    with qtbot.waitSignal(page.browser.listed):
        click(page, "Delete")
    assert "Cannot change" in page.banner.text()
    assert "Undo" not in [button.text() for button in page.banner.findChildren(QPushButton)]


def test_the_history_follows_the_selection(qtbot, page):
    insight = page.details.insight
    assert [guide.label for guide in insight.chart.guides] == ["driver 590.2"]
    select(qtbot, page, MARKUP)
    assert insight.chart.title == "FP32 of AMD EPYC 7B13 over time"


def test_a_history_says_when_the_selected_session_is_not_in_it(qtbot, page):
    for title, is_left_out in (("first", False), ("shipped", True)):
        select(qtbot, page, title)
        assert ("not among them" in page.details.insight.chart.notes[0]) == is_left_out


def test_markup_stays_text_and_controls_have_names(qtbot, page):
    select(qtbot, page, MARKUP)
    tooltip = page.table.model().index(1, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert "&lt;img src=x&gt;" in tooltip
    assert MARKUP not in tooltip
    assert_named_and_plain(page, MARKUP)


def test_a_slow_first_listing_says_how_far_it_is(qtbot, library, monkeypatch):
    gate = threading.Event()

    def list_slowly(_library, progress, _running):
        progress(24, 1000)
        gate.wait(10)
        return []

    monkeypatch.setattr("peakscope.gui.library.browser.list_items", list_slowly)
    page = LibraryPage(library)
    qtbot.addWidget(page)
    page.refresh()
    qtbot.waitUntil(lambda: "24 of 1,000" in labels(page))
    click(page, "Mine")
    assert "Reading the library" in labels(page)
    gate.set()
    qtbot.waitUntil(lambda: "No saved runs yet" in labels(page))


def test_a_small_screen_has_room_for_the_whole_name_of_a_card(qtbot, page, real_fonts):
    metrics = page.table.fontMetrics()
    name = metrics.horizontalAdvance("NVIDIA H100 80GB HBM3")
    page.resize(1280 * name // 153, 680)  # 1280 pixels in the usual font
    QApplication.processEvents()
    assert page.table.columnWidth(2) > name + metrics.height()
