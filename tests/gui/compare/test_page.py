from datetime import timedelta

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from peakscope.core.analysis.compare.comparing import compare
from peakscope.core.analysis.compare.pairing import RunRef
from peakscope.core.analysis.phrases import local_time
from peakscope.core.library.folder import Library
from peakscope.core.session.model import Arm, Tool
from peakscope.gui.compare.page import ComparePage
from peakscope.gui.dialogs.inspector import Inspector
from peakscope.gui.results.verdicts_page import VerdictsPage
from peakscope.gui.results.viewed import ViewedSession
from peakscope.gui.style.theme import source_colour
from peakscope.gui.tasks import wait_for_tasks
from support.results import drawing_of
from support.sessions import ACME, CPU, H200, absent, quick, run_of, session_of, sweep, widths
from support.window import assert_named_and_plain, click, labels, on_dialog


@pytest.fixture
def page(qtbot):
    page = ComparePage(Library())
    qtbot.addWidget(page)
    page.resize(1280, 680)
    page.show()
    yield page
    wait_for_tasks(5)


def settle(qtbot, page):
    qtbot.waitUntil(lambda: page.comparison is not None)
    return page.view


def show(qtbot, page, *sessions):
    page.set_sessions(sessions)
    return settle(qtbot, page)


def in_dialog(page, caption, act):
    on_dialog(act)
    click(page, caption)


def test_every_tab_tells_of_a_slower_driver(qtbot, page):
    view = show(qtbot, page, quick(), quick(0.8, replace(H200, driver="590.2")))
    assert view.lead.sentence.text().endswith("is 20% slower at all 5 widths.")
    assert not view.lead.warning.isVisible()
    view.tabs.setCurrentWidget(view.figures)
    assert len(view.figures.charts[0].curves) == 2
    view.tabs.setCurrentWidget(view.ratios)
    click(view.ratios, "Compute")
    assert view.ratios.charts[0].curves[0].marks[0].y == pytest.approx(0.8)
    view.tabs.setCurrentWidget(view.setup)
    table = view.setup.table
    assert (table.rowCount(), table.verticalHeaderItem(0).text()) == (1, "Driver")
    assert [table.item(0, column).text() for column in (0, 1)] == ["580.1", "590.2"]
    view.setup.show_all.click()
    assert table.rowCount() > 1


def test_verdicts_filter_copy_and_lead_to_their_plot(qtbot, page):
    new = session_of(
        run_of(sweep("compute.fp32", {1: 6e4, 2: 6e4, 4: 3e4, 8: 6e4, 16: absent(16)}))
    )
    view = show(qtbot, page, session_of(run_of(widths()), name="=1+1"), new)
    view.tabs.setCurrentWidget(view.verdicts)
    table = view.verdicts.table
    assert [table.model().index(row, 0).data() for row in range(3)] == [
        "now fails",
        "slower",
        "same",
    ]
    click(view.verdicts, "Slower 1")
    assert [line.x for line in table.items] == [4]
    table.actions()[0].trigger()
    cells = QApplication.clipboard().text().splitlines()[1].split("\t")
    assert (cells[1], cells[-1]) == ("'=1+1", "0.5")
    table.selectRow(0)
    qtbot.keyClick(table, Qt.Key.Key_Return)
    assert view.tabs.currentWidget() is view.figures


def test_choosing_the_baseline_and_removing(qtbot, page):
    show(qtbot, page, quick(name="old"), quick(0.8, name="new"))
    click(page, "Set as baseline")
    assert "25% faster" in settle(qtbot, page).lead.sentence.text()
    assert [each.name for each in page.sessions] == ["new", "old"]
    click(page, "Remove old")
    assert page.empty.isVisible()
    assert not page.sidebar.export.isEnabled()


def test_a_lone_session_compares_its_devices_with_the_one_chosen(qtbot, page):
    show(qtbot, page, session_of(run_of(widths()), run_of(widths(), device=CPU)))
    qtbot.keyClick(page.sidebar.runs, Qt.Key.Key_Down)
    settle(qtbot, page)
    assert page.comparison.pairs[0].title == "NVIDIA H200 against AMD EPYC 7B13"


def test_pairing_by_hand(qtbot, page):
    show(
        qtbot,
        page,
        session_of(run_of(widths()), run_of(widths(), device=CPU)),
        session_of(run_of(widths())),
    )

    def pair_with_the_cpu(sheet):
        sheet.choices[RunRef(1, 0)].setCurrentText("AMD EPYC 7B13")
        click(sheet, "Compare")

    in_dialog(page, "Pair devices…", pair_with_the_cpu)
    settle(qtbot, page)
    assert [pair.base.run.device for pair in page.comparison.pairs] == [CPU]


def test_picking_from_the_library_which_also_teaches_the_noise(qtbot, page):
    for hour in range(5):
        Library().add(quick(1 + hour / 1000, hour=hour, name=f"run {hour}"))

    def pick_two(sheet):
        qtbot.waitUntil(lambda: bool(sheet.browser.table.items))
        sheet.browser.table.select([item.file for item in sheet.browser.table.items[:2]])
        click(sheet, "Add")

    in_dialog(page, "Add sessions…", pick_two)
    settle(qtbot, page)
    assert [each.name for each in page.sessions] == ["run 3", "run 4"]
    assert "learned from 3" in page.comparison.pairs[0].noise_note


def test_no_session_is_dropped_and_none_is_there_twice(qtbot, page):
    sessions = [quick(0.5 if hour == 22 else 1, hour=hour, name=f"n{hour}") for hour in range(23)]
    page.add_sessions(sessions[:2])
    page.add_sessions(sessions)
    view = settle(qtbot, page)
    assert page.sessions == sessions
    assert "2 sessions are in the comparison already." in labels(page.messages)
    assert view.lead.tally.text().startswith("n22 against n0")
    view.tabs.setCurrentWidget(view.ratios)
    assert view.ratios.charts[0].curves[0].label == "n22"
    roster = page.sidebar.roster
    roster.table.selectRow(22)
    click(roster, "Remove")
    assert page.sessions == sessions[:22]


def test_another_tool_is_warned_of_and_markup_stays_text(qtbot, page):
    markup = "<img src=x>"
    other = quick(device=replace(H200, name=markup), tool=Tool(name=markup))
    view = show(qtbot, page, quick(), other)
    assert view.lead.warning.isVisible()
    for index in range(view.tabs.count()):
        view.tabs.setCurrentIndex(index)
    assert_named_and_plain(page, markup)


def test_the_panel_of_an_experiment(qtbot):
    arms = [run_of(widths(value=value), arm=Arm(label=f"{value}")) for value in (90.0, 30.0)]
    panel = VerdictsPage()
    qtbot.addWidget(panel)
    viewed = ViewedSession(session_of(*arms), is_live=False)
    viewed.comparison = compare([viewed.session])
    panel.show_session(viewed)
    assert "3.0× slower" in panel.lead.sentence.text()
    assert "interleaved" in panel.verdicts.footer.text()


def test_a_click_on_a_plot_inspects_the_run_that_it_belongs_to(qtbot, page):
    view = show(qtbot, page, quick(name="before"), quick(0.5, name="after"))
    view.tabs.setCurrentWidget(view.figures)
    plot = view.figures.grid.rows.views[0]
    newer = drawing_of(qtbot, plot).geometry.spots[-1]
    plot.canvas.spot_chosen.emit(newer)
    assert "after" in labels(view.findChild(Inspector))


def test_a_narrow_table_of_verdicts_still_names_its_tests(qtbot, page, real_fonts):
    page.resize(900, 560)
    view = show(qtbot, page, quick(), quick(0.5), quick(0.01))
    view.tabs.setCurrentWidget(view.verdicts)
    table = view.verdicts.table
    test = [column.title for column in table.columns].index("Test")
    assert table.columnWidth(test) > table.fontMetrics().horizontalAdvance("Memory read")


def test_eight_sessions_keep_their_colours_whatever_else_is_drawn(qtbot, page):
    def colours():
        return [source_colour(source.colour_key) for source in page.comparison.sides]

    show(qtbot, page, *(quick(hour=hour) for hour in range(8)))
    before = colours()
    source_colour("a device on another page")
    assert colours() == before and len(set(before)) == 8
    assert "2026" not in page.sidebar.cards.findChild(QLabel).text()


def test_plots_that_compare_something_come_first(qtbot, page):
    view = show(
        qtbot,
        page,
        session_of(run_of(widths(), widths("compute.fp64"))),
        session_of(run_of(widths("compute.fp64"))),
    )
    view.tabs.setCurrentWidget(view.figures)
    assert [chart.test for chart in view.figures.charts] == ["compute.fp64", "compute.fp32"]


def test_a_loss_leads_whatever_else_changed(qtbot, page):
    view = show(qtbot, page, quick(), quick(0.5), session_of(run_of(widths())))
    assert view.lead.sentence.text() == "The new run lacks 5 points of Memory read."
    assert "of 10 points, 5 lost, 5 same" in view.lead.tally.text()
    view.tabs.setCurrentWidget(view.verdicts)
    click(view.verdicts, "Lost 5")
    assert {line.test for line in view.verdicts.table.items} == {"memory.read"}


def test_a_narrow_window_clips_no_filter(qtbot, page, real_fonts):
    page.setFixedWidth(800)
    view = show(qtbot, page, quick(), quick(0.8))
    view.tabs.setCurrentWidget(view.verdicts)
    filters, search = view.verdicts.filters, view.verdicts.search
    qtbot.waitUntil(lambda: search.y() > filters.geometry().bottom())
    assert filters.width() >= filters.sizeHint().width()


def visible_tabs(view):
    return [view.tabs.tabText(i) for i in range(view.tabs.count()) if view.tabs.isTabVisible(i)]


def test_different_devices_open_on_their_headlines_without_verdicts(qtbot, page):
    cards = [quick(n / 12, replace(ACME, name=f"Card {n}")) for n in range(1, 13)]
    view = show(qtbot, page, *cards)
    assert view.tabs.currentWidget() is view.headlines
    assert not {"Summary", "Verdicts"} & set(visible_tabs(view))
    fp32 = view.headlines.grid.rows.views[1].chart
    assert fp32.x.categories == tuple(f"Card {n}" for n in range(12, 0, -1))
    click(view.headlines, "Table")
    assert view.headlines.table.isVisible() and len(view.headlines.table.items) == 12
    view.tabs.setCurrentWidget(view.figures)
    assert len(view.figures.charts[0].x.categories) == 12


def test_a_regression_of_one_device_is_not_lost_among_different_ones(qtbot, page):
    view = show(qtbot, page, quick(), quick(0.8, hour=1), quick(device=ACME))
    assert "20% slower" in view.lead.warning.text()
    view.tabs.setCurrentWidget(view.verdicts)
    assert not any("Acme" in line.new for line in view.verdicts.table.items)


def test_a_rating_joins_a_lone_session_and_leaves_again(qtbot, page):
    def pick(sheet):
        sheet.search.setText("rtx 4090")
        qtbot.waitUntil(lambda: bool(sheet.table.selected()))
        click(sheet, "Add")

    page.set_sessions([quick()])
    in_dialog(page, "Add ratings…", pick)
    qtbot.waitUntil(lambda: page.lineup is not None)
    assert page.view.headlines.table.model().index(1, 0).data() == "NVIDIA GeForce RTX 4090 (rated)"
    click(page, "Remove NVIDIA GeForce RTX 4090")
    assert page.empty.isVisible() and len(page.sessions) == 1


def test_the_cards_of_one_minute_give_their_time_once(qtbot, page):
    first, second = quick(), quick()
    second.started = first.started + timedelta(seconds=9)
    show(qtbot, page, first, second)
    minute = local_time(first.started)
    times = [line for line in labels(page.sidebar).splitlines() if minute in line]
    assert times == [f"{minute}:00", f"{minute}:09"]
