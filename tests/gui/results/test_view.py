import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QPushButton, QTableView

from peakscope.core.analysis.describing import describe
from peakscope.core.benchmarks.registry import benchmark_of
from peakscope.core.errors import PeakscopeError
from peakscope.core.library.user_limits import load_user_limits, save_user_limit
from peakscope.core.report.points import BANDWIDTH, NOTES, RESULT
from peakscope.core.session.model import Result
from peakscope.gui.dialogs.inspector import Inspector
from peakscope.gui.results.limit_sheet import parse_limit
from peakscope.gui.results.view import ResultsView
from support.results import MARKUP, click_point, drawing_of, full_run, full_session
from support.sessions import H200, absent, curve, ok, result, run_of, session_of
from support.window import banners, click, labels, on_dialog


@pytest.fixture
def view(qtbot):
    view = ResultsView()
    qtbot.addWidget(view)
    view.resize(980, 600)
    view.show()
    return view


def tabs_of(view):
    bar = view.tabs
    return [bar.tabText(i) for i in range(bar.count()) if bar.tabRect(i).width()]


def open_tab(view, name):
    index = next(i for i in range(view.tabs.count()) if view.tabs.tabText(i) == name)
    QTest.mouseClick(view.tabs, Qt.MouseButton.LeftButton, pos=view.tabs.tabRect(index).center())
    return view.pages[name]


def column(model, number):
    return [model.index(row, number).data() for row in range(model.rowCount())]


def test_an_empty_view_says_what_to_do(view):
    assert "Press Run" in labels(view)
    view.set_session(session_of())
    assert "no results" in labels(view)


def test_the_overview_has_cards_plots_and_warnings(view):
    session = full_session(MARKUP)
    session.warnings.append("Another program was busy.")
    view.set_session(session)
    assert {MARKUP, "4.40 TB/s", "60.0 TFLOPS"} <= set(labels(view).splitlines())
    page = view.pages["Overview"]
    memory = page.devices[0].cards["Memory"]
    assert memory.limit_button.text() == "91% of the limit" and "NVML" in memory.toolTip()
    assert [v.chart.test for v in page.plots.views] == [
        "memory.read",
        "compute.fp32",
        "roofline.fp32",
    ]
    assert "Another program" in banners(view)
    assert list(view.pages) == ["Overview"]


def test_tabs_follow_the_session_and_explain_each_test(view):
    view.set_session(full_session())
    assert tabs_of(view) == ["Overview", "Bandwidth", "Compute", "Roofline", "Table", "Set-up"]
    assert benchmark_of("compute.fp64").info.explanation in labels(open_tab(view, "Compute"))
    assert "6,016 bits" in labels(open_tab(view, "Set-up"))
    view.set_session(session_of(run_of(result("from.the.future", "N", curve([1, 2], [3, 4])))))
    group = str(describe(Result(test="from.the.future")).group)
    assert tabs_of(view) == ["Overview", group, "Table", "Set-up"]
    assert open_tab(view, group).grid.rows.views[0].chart.curves[0].marks


def test_a_live_session_catches_up_only_where_it_is_seen(view, qtbot):
    growing = result("compute.fp32", "width", [], finished=False)
    view.set_session(session_of(run_of(growing)), live=True)
    table = open_tab(view, "Table").table.model()
    open_tab(view, "Overview")
    assert "to come" in labels(view)
    growing.put(ok(4, 123))
    view.mark_changed("compute.fp32")
    assert "123 GFLOPS" not in labels(view)
    qtbot.waitUntil(lambda: "123 GFLOPS" in labels(view))
    assert table.rowCount() == 0
    open_tab(view, "Table")
    assert column(table, RESULT) == ["123 GFLOPS"]


def test_a_finding_marks_its_place(view, qtbot):
    view.set_session(full_session())
    page = view.pages["Overview"]
    qtbot.waitUntil(lambda: "points failed" in labels(page.summary))
    drawing = drawing_of(qtbot, page.plots.views[2])
    QTest.mouseClick(page.summary.findChildren(QPushButton)[1], Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: [spot.item.x for spot in drawing.marked] == [64])


def test_a_card_gives_its_share_once_unless_the_limit_is_far_from_the_rating(view):
    def card_text():
        view.set_session(session_of(run_of(result("memory.read", "width", [ok(4, 960, "GB/s")]))))
        return labels(view.pages["Overview"].devices[0].cards["Memory"])

    assert "▲ Too low" in card_text() and "rating" not in card_text()
    save_user_limit(H200, "memory.read", 1000)
    assert "20% of its rating" in card_text()


def test_a_card_does_not_round_a_share_up_to_the_limit(view):
    session = full_session()
    save_user_limit(session.runs[0].device, "memory.read", 4420)
    view.set_session(session)
    card = view.pages["Overview"].devices[0].cards["Memory"]
    assert card.limit_button.text() == "99.5% of your limit"


def test_a_typed_limit_is_kept_and_used(view):
    view.set_session(full_session())

    def type_in(dialog):
        QTest.keyClicks(dialog.findChild(QLineEdit), "8.8 TB/s")
        click(dialog, "Save")

    on_dialog(type_in)
    click(view, "91% of the limit")
    assert load_user_limits() == {"NVIDIA H200": {"memory.read": 8800}}
    card = view.pages["Overview"].devices[0].cards["Memory"]
    assert card.limit_button.text() == "50% of your limit"


def test_a_refusal_makes_its_dialog_taller_and_squashes_nothing(view):
    view.set_session(full_session())

    def type_in(dialog):
        heights = dialog.height(), dialog.entry.height()
        QTest.keyClicks(dialog.entry, "fast " * 20)
        click(dialog, "Save")
        assert "is no limit" in banners(dialog)
        assert dialog.height() > heights[0] and dialog.entry.height() == heights[1]

    on_dialog(type_in)
    click(view, "91% of the limit")


@pytest.mark.parametrize("text", ["fast", "4,800", "-3", "1e999", "12 GFLOPS"])
def test_a_doubtful_limit_is_refused(text):
    with pytest.raises(PeakscopeError):
        parse_limit(text, "GB/s")


def test_a_click_on_a_plot_opens_the_inspector(view, qtbot):
    view.set_session(full_session())
    plot = view.pages["Overview"].plots.views[1]
    drawing_of(qtbot, plot)
    click_point(plot, 4)
    inspector = view.findChild(Inspector)
    facts = set(labels(inspector).splitlines())
    assert {"chains = 8", "inline PTX", "32", "48 B", "2 KiB", "-DWIDTH=4"} <= facts
    variants = inspector.findChild(QTableView).model()
    assert column(variants, 2) == ["chosen", "50% of its speed", "out of resources"]
    texts = {e.accessibleName(): e.toPlainText() for e in inspector.findChildren(QPlainTextEdit)}
    assert "kernel void chains" in texts["Kernel source"] and "ptxas" in texts["Build log"]


def test_the_table_sorts_by_number_and_keeps_its_selection(view):
    view.set_session(full_session())
    page = open_tab(view, "Table")
    assert "4.00 TB/s" in column(page.table.model(), BANDWIDTH)
    page.table.selectRow(0)
    page.table.sortByColumn(RESULT, Qt.SortOrder.AscendingOrder)
    results = column(page.table.model(), RESULT)
    assert results[:2] == ["900 GB/s", "3.00 TB/s"] and results[-1] == "unsupported"
    page.table.sortByColumn(RESULT, Qt.SortOrder.DescendingOrder)
    assert column(page.table.model(), RESULT)[-1] == "unsupported"
    click(page, "Inspect kernel")
    assert "900 GB/s" in view.findChild(Inspector).windowTitle()


def test_the_table_copies_what_was_found_for_a_spreadsheet(view):
    view.set_session(full_session("=1+1"))
    page = open_tab(view, "Table")
    QTest.keyClicks(page.search, "inline")
    click(page, "Copy all")
    header, line = QGuiApplication.clipboard().text().splitlines()
    row = dict(zip(header.split("\t"), line.split("\t"), strict=True))
    assert (row["device"], row["value"], row["low"]) == ("'=1+1", "60000", "59000")
    QGuiApplication.clipboard().clear()


def test_the_notes_of_a_selected_row_show_in_full(view):
    view.set_session(full_session())
    page = open_tab(view, "Table")
    page.search.setText("failed")
    page.table.selectRow(0)
    assert "wrong answer" in labels(page)


def test_verdicts_come_once_the_run_has_ended(view, qtbot):
    session = session_of(full_run(), full_run("Slow card", speed=0.25))
    view.set_session(session, live=True)
    page = open_tab(view, "Verdicts")
    assert "when the run ends" in labels(page)
    view.set_session(session)
    qtbot.waitUntil(lambda: "slower" in labels(page), timeout=20_000)


def test_the_overview_of_several_runs_leads_with_their_verdict(view, qtbot):
    view.set_session(session_of(full_run(), full_run("Slow card", speed=0.25)))
    qtbot.waitUntil(lambda: "4.0× slower" in labels(view), timeout=20_000)
    click(view, "All verdicts")
    table = view.pages["Verdicts"].verdicts.table
    table.activated.emit(table.model().index(0, 0))
    assert view.tabs.tabText(view.tabs.currentIndex()) == table.items[0].info.group


def test_a_failed_test_keeps_its_card_and_the_place_of_its_plot(view):
    failed = result("compute.fp32", "width", [absent(1, reason="did not build")])
    view.set_session(session_of(run_of(failed, result("compute.fp64", "width", [ok(1, 5)]))))
    overview = view.pages["Overview"]
    assert {"Failed", "did not build"} <= set(labels(overview.devices[0].cards["FP32"]).split("\n"))
    assert overview.plots.views[0].chart.test == "compute.fp32"
    assert open_tab(view, "Compute").grid.rows.views[0].chart.test == "compute.fp32"


def test_the_table_keeps_notes_short_and_gives_a_selected_row_all_of_them(view):
    point = ok(1, 100, details={"working set": "4 GiB", "timer": "device events"})
    view.set_session(session_of(run_of(result("compute.fp32", "width", [point]))))
    page = open_tab(view, "Table")
    assert column(page.table.model(), NOTES) == ["working set: 4 GiB"]
    page.table.selectRow(0)
    assert "working set: 4 GiB; timer: device events" in labels(page)
