import re
from importlib.resources import files

import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QLabel, QToolTip

from peakscope.core.analysis.compare.verdicts import Verdict
from peakscope.core.analysis.health.model import Aspect
from peakscope.core.report.check.counts import counters
from peakscope.core.report.check.verdicts import WORDS
from peakscope.core.report.glossary import explanations
from peakscope.core.session.equipment import DeviceInfo
from peakscope.core.session.model import DeviceRun
from peakscope.gui.dialogs.frame import Sheet
from peakscope.gui.plots.chart_view import ChartView
from peakscope.gui.results.cards import Card
from peakscope.gui.shell.pages import Page
from support.window import named, saved_session, shown

H200 = "nvidia-h200.peakscope.json"


def terms(text):
    return [each.term for each in explanations(text)]


def pointing_at(widget, place=None):
    """The tooltip that a resting mouse gets."""
    place = place or widget.rect().center()
    QToolTip.showText(QPoint(), "none")
    event = QHelpEvent(QEvent.Type.ToolTip, place, widget.mapToGlobal(place))
    QApplication.sendEvent(widget, event)
    return QToolTip.text()


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Throughput (TFLOPS)", ["Throughput", "TFLOPS"]),
        ("Single precision (FP32)", ["single precision"]),
        ("It reached its power limit.", ["Power limit"]),
        ("Both kernels spill at 12 µs", ["Kernel", "Spill", "µs"]),
        ("Same 1,204", ["Same"]),
        ("✓ in line", ["In line"]),
        ("They pass the same slot.", []),
    ],
)
def test_terms_are_found_anywhere_and_labels_only_alone(text, found):
    assert terms(text) == found


def test_every_name_in_the_glossary_finds_its_own_row_in_plain_text():
    page = (files("peakscope.docs") / "glossary.md").read_text("utf-8")
    rows = [line[2:-2].split(" | ") for line in page.splitlines() if line.startswith("| ")]
    for names, meaning in (row for row in rows if row[1] != "Meaning"):
        assert not re.search(r"[`*\[]", meaning)
        for name in names.split(", "):
            assert explanations(name) == [(name, meaning)]


def test_every_verdict_and_counter_is_explained():
    counted = counters(DeviceRun(device=DeviceInfo(name="")))
    assert [w for w in (*Verdict, *Aspect, *WORDS.values(), *counted) if not terms(w)] == []


def test_a_card_and_the_captions_of_a_plot_explain_their_terms(open_window, wait, tmp_path):
    window = open_window(paths=[saved_session(tmp_path / "one.json")])
    wait(lambda: any(view.canvas for view in shown(window, ChartView)))
    (card,) = shown(window, Card)
    assert "calculations a second" in pointing_at(card)
    canvas = shown(window, ChartView)[0].canvas
    below = QPoint(canvas.width() // 2, round(canvas.drawing.captions.room.bottom()) + 5)
    assert "How many numbers one instruction" in pointing_at(canvas.viewport(), below)
    assert "32-bit numbers" in pointing_at(canvas.viewport(), QPoint(30, 12))


def test_the_label_of_a_ridge_explains_itself(real_fonts, open_window, wait):
    window = open_window(paths=[files("peakscope.resources.reference") / H200])
    window.resize(1360, 860)  # a narrow plot leaves the label out
    wait(lambda: sum(bool(view.canvas) for view in shown(window, ChartView)) == 3)
    canvas = shown(window, ChartView)[-1].canvas
    (area,) = [area for area, text, _ in canvas.drawing.overlay.labels if "ridge" in text]
    assert "corner of the roofline" in pointing_at(canvas.viewport(), area.center().toPoint())


def test_a_heading_of_a_column_explains_itself(open_window):
    window = open_window()
    window.pages.turn_to(Page.HARDWARE)
    table = named(window, "Catalogue of GPUs")
    header = table.horizontalHeader()
    column = [each.title for each in table.columns].index("Bandwidth")
    place = QPoint(header.sectionViewportPosition(column) + 10, 8)
    assert "How much data gets moved" in pointing_at(header.viewport(), place)


def test_a_dialog_explains_its_terms_and_repeats_no_markup(qtbot):
    sheet = Sheet(None, "Title", "<img src=x> has ECC")
    qtbot.addWidget(sheet)
    sheet.show()
    tooltip = pointing_at(next(each for each in shown(sheet, QLabel) if "ECC" in each.text()))
    assert "notices its own errors" in tooltip
    assert "img" not in tooltip
