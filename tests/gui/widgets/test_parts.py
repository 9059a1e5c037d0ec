"""The theme, tasks and widgets that every page builds on."""

import threading

import pytest
import shiboken6
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QObject
from PySide6.QtGui import QColor, QTextDocument
from PySide6.QtWidgets import QPushButton, QWidget

from peakscope.core.errors import PeakscopeError
from peakscope.gui.style.colours import DARK, LIGHT
from peakscope.gui.style.theme import Appearance, keep_apart, set_appearance, source_colour
from peakscope.gui.tasks import run_task, wait_for_tasks
from peakscope.gui.widgets.basics import plain_tooltip
from peakscope.gui.widgets.code_view import code_view
from peakscope.gui.widgets.empty_state import EmptyState
from peakscope.gui.widgets.layouts import vertical


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from("abcdefghijklmnop"), max_size=8, unique=True)))
def test_the_sources_of_a_plot_differ_and_keep_their_colours(plots):
    for keys in plots:
        keep_apart(keys)
        colours = [source_colour(key) for key in keys]
        assert len(set(colours)) == len(keys)
        for other in "abcdefghijklmnop":
            source_colour(other)
        keep_apart(reversed(keys))
        assert [source_colour(key) for key in keys] == colours


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(colour):
        parts = QColor(colour).getRgbF()[:3]
        r, g, b = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05

    return max(luminance(one) / luminance(other), luminance(other) / luminance(one))


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_is_legible(theme):
    for ink in (theme.text, theme.muted, theme.accent, theme.good, theme.warning, theme.bad):
        assert min(contrast(ink, theme.background), contrast(ink, theme.surface)) >= 4.5
    assert contrast(theme.on_accent, theme.accent) >= 4.5


def test_a_tooltip_shows_markup_as_text(qapp):
    document = QTextDocument()
    document.setHtml(plain_tooltip("<img src=x> &amp;\nnext"))
    assert document.toPlainText() == "<img src=x> &amp;\nnext"


def test_work_runs_in_a_worker_and_answers_on_this_thread(qtbot):
    owner, answers = QObject(), []

    def refuse():
        raise PeakscopeError("No.")

    def take(answer):
        assert threading.current_thread() is threading.main_thread()
        answers.append(answer)

    run_task(owner, lambda: threading.current_thread().name, take, pytest.fail)
    run_task(owner, refuse, pytest.fail, take)
    qtbot.waitUntil(lambda: len(answers) == 2)
    assert sorted(answers) == ["No.", "peakscope-task"]


def test_no_answer_comes_after_a_cancel_or_to_a_deleted_owner(qapp):
    owner, gone, answers = QObject(), QObject(), []
    run_task(owner, lambda: "cancelled", answers.append, answers.append).cancel()
    run_task(gone, lambda: "orphan", answers.append, answers.append)
    run_task(owner, lambda: "wanted", answers.append, answers.append)
    shiboken6.delete(gone)
    wait_for_tasks(5)
    qapp.processEvents()
    assert answers == ["wanted"]


def test_a_short_tooltip_keeps_its_lines_and_a_long_one_wraps(qapp):
    def lines_of(text):
        document = QTextDocument()
        document.setHtml(plain_tooltip(text))
        document.setTextWidth(60)
        document.size()
        return document.firstBlock().layout().lineCount()

    assert lines_of("5 rounds: 18.3 TFLOPS to 18.4 TFLOPS") == 1
    assert lines_of("word " * 40) > 1


def test_the_focus_stays_near_a_button_that_is_taken_away(qtbot):
    window, empty = QWidget(), EmptyState("Nothing yet", "", [("Add", lambda: None)])
    qtbot.addWidget(window)
    vertical(QPushButton("Another page"), empty, on=window)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    empty.findChild(QPushButton).setFocus()
    empty.set_message("Comparing…", "")
    assert empty.isAncestorOf(window.focusWidget())


def test_the_colours_of_a_source_follow_the_theme(qapp):
    set_appearance(Appearance.DARK)
    view = code_view("Source", "// a comment", is_source=True)
    qapp.processEvents()
    set_appearance(Appearance.LIGHT)
    (comment,) = view.document().firstBlock().layout().formats()
    assert comment.format.foreground().color().name() == LIGHT.muted
