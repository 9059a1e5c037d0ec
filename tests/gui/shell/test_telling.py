"""What the window tells its user about exports, faults and a missing device."""

import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from peakscope.core.engine.discovery import Discovery
from peakscope.core.errors import PeakscopeError
from peakscope.core.report.export.writing import export
from peakscope.gui.shell import saving
from peakscope.gui.shell.pages import Page
from support.window import (
    banners,
    click,
    labels,
    naming_file,
    on_dialog,
    press,
    saved_session,
    shown,
)


def start_export(open_window, wait, path):
    window = open_window(paths=[saved_session(path.with_name("a.json"))])
    wait(lambda: window.benchmark.document)
    on_dialog(naming_file(path))
    press(window, "Ctrl+E")
    return window


def test_an_export_offers_to_open_its_file(open_window, wait, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()))
    window = start_export(open_window, wait, tmp_path / "plots.png")
    wait(lambda: f"Exported plots.png to {tmp_path}" in banners(window))
    click(window, "Open it")
    assert opened == [(tmp_path / "plots.png").as_posix()] and "no program" in banners(window)


def test_a_slow_export_leaves_the_window_alive_and_delays_its_closing(
    open_window, wait, monkeypatch, tmp_path
):
    gate = threading.Event()
    monkeypatch.setattr(saving, "export", lambda *args: gate.wait(10) and export(*args))
    window = start_export(open_window, wait, tmp_path / "report.html")
    assert "Exporting report.html" in banners(window)
    assert not window.close()
    gate.set()
    wait(window.isHidden)
    assert "<img" in (tmp_path / "report.html").read_text("utf-8")


def test_a_fault_offers_details_without_the_home_folder(open_window, wait, monkeypatch, tmp_path):
    def break_down(*_):
        raise KeyError(str(Path.home() / "mine"))

    monkeypatch.setattr(saving, "export", break_down)
    window = start_export(open_window, wait, tmp_path / "report.md")
    wait(lambda: "fault of its own" in banners(window))
    assert "Exporting" not in banners(window)

    def copy(dialog):
        click(dialog, "Copy details")
        click(dialog, "Copied")

    on_dialog(copy)
    click(window, "Details")
    details = QGuiApplication.clipboard().text()
    assert "in break_down" in details and "KeyError: '~" in details and "Python 3" in details
    assert str(Path.home() / "mine") not in details and __file__ not in details


@pytest.mark.parametrize("kind", [KeyError, PeakscopeError])
def test_details_follow_the_kind_of_error_and_not_its_words(
    open_window, wait, monkeypatch, tmp_path, kind
):
    def break_down(*_):
        raise kind("Peakscope met a fault of its own")

    monkeypatch.setattr(saving, "shareable", break_down)
    window = open_window(paths=[saved_session(tmp_path / "a.json")])
    wait(lambda: window.benchmark.document)
    press(window, "Ctrl+Shift+C")
    wait(lambda: "fault of its own" in banners(window))
    captions = [button.text() for button in shown(window.messages, QPushButton)]
    assert captions == (["Details…"] if kind is KeyError else [])


def test_without_a_device_nothing_says_to_press_run(open_window):
    window = open_window(found=Discovery())
    click(window, "Back")
    assert "Press Run" not in labels(window)
    click(window, "Find out why")
    assert window.pages.current is Page.DOCTOR


def test_enter_presses_the_button_that_has_the_focus(open_window):
    window = open_window()
    QTest.keyClick(window.tabs.buttons[Page.COMPARE], Qt.Key.Key_Return)
    assert window.pages.current is Page.COMPARE


def test_report_a_problem_says_what_to_do_with_the_report(open_window):
    said = []
    window = open_window()
    on_dialog(lambda dialog: said.append(labels(dialog)))
    window.show_problem_details()
    assert "sends nothing" in said[0] and "wherever you got Peakscope from" in said[0]
