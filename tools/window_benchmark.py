"""Measures the real window: start, first point, stalls, Stop, memory, leaks, and its figures.

    python tools/window_benchmark.py --device gpu --repeats 3 --screenshot window.png
    python tools/window_benchmark.py --repeats 0 --cycles 100

With no display it draws off screen. It works in a scratch library, and exits with 1 if a target
is missed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QGraphicsView

from peakscope.core.analysis.headlines import headlines
from peakscope.core.analysis.labels import run_labels
from peakscope.core.engine.discovery import discover, select_devices
from peakscope.core.engine.events import Event, PointMeasured
from peakscope.core.hardware.host.prerequisites import display_problem
from peakscope.core.importers.load import load
from peakscope.core.session.model import Session, Settings
from peakscope.core.units import format_value
from peakscope.gui.app import make_application, show_window
from peakscope.gui.benchmark.device_list import device_key
from peakscope.gui.shell.main_window import MainWindow
from peakscope.gui.shell.pages import Page
from peakscope.gui.shell.preferences import Preferences, save_preferences
from peakscope.gui.style.theme import Appearance

# The real entry point, made to say when the window is first drawn and then to close.
START_AND_CLOSE = """
from PySide6.QtCore import QTimer
from peakscope.cli.main import main
from peakscope.gui.shell.main_window import MainWindow
MainWindow.paintEvent = lambda self, _: (print(flush=True), QTimer.singleShot(0, self.close))
main()
"""
STARTS = 5
TICK_MS = 20
SETTLED_CYCLE = 10

Figures = dict[tuple[str, str], list[float]]


class Scorecard:
    def __init__(self) -> None:
        self.missed = False

    def note(self, what: str, value: float, unit: str, at_most: float) -> None:
        self.missed |= value > at_most
        verdict = "MISSED" if value > at_most else "ok"
        print(f"{what:42}{value:8.2f} {unit:3} at most {at_most:<5g}{verdict}", flush=True)


class Watcher(QObject):
    """Follows one run from the press of Run."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self.longest_stall = 0.0
        self.first_plot = float("inf")
        self.has_point = False
        self._window = window
        self._started = self._last_tick = time.perf_counter()
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        window.benchmark.controller.happened.connect(self._follow)
        window.benchmark.sidebar.run_button.click()

    def _follow(self, event: Event) -> None:
        self.has_point |= isinstance(event, PointMeasured) and event.point.value is not None
        self._watch_plots()  # a point can be painted before the next tick

    def _tick(self) -> None:
        now = time.perf_counter()
        self.longest_stall = max(self.longest_stall, now - self._last_tick - TICK_MS / 1000)
        self._last_tick = now
        self._watch_plots()

    def _watch_plots(self) -> None:
        if self.has_point and self.first_plot == float("inf"):
            for plot in self._window.findChildren(QGraphicsView):
                plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        plot: Any = watched.parent()
        if event.type() == QEvent.Type.Paint and plot.drawing.geometry.spots:
            self.first_plot = min(self.first_plot, time.perf_counter() - self._started)
            watched.removeEventFilter(self)
        return False


def wait_until(condition: Callable[[], object], every_ms: int = TICK_MS) -> None:
    loop, timer = QEventLoop(), QTimer(interval=every_ms)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()
    timer.stop()


def pause(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > deadline)


def seconds_to_window() -> float:
    started = time.perf_counter()
    command = [sys.executable, "-P", "-c", START_AND_CLOSE]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout and child.stdout.readline(), "the window did not open"
        seconds = time.perf_counter() - started
        child.stdout.read()
    return seconds


def stop_early(window: MainWindow, after: float | None = None) -> float:
    """Runs until the first point, or for `after` seconds. Returns how long Stop took."""
    controller, watcher = window.benchmark.controller, Watcher(window)
    if after is None:
        wait_until(lambda: watcher.has_point or controller.is_idle)
    else:
        pause(after)
    pressed = time.perf_counter()
    controller.stop()
    wait_until(lambda: controller.is_idle)
    return time.perf_counter() - pressed


def seconds_to_hardware(window: MainWindow) -> float:
    """From the first click on its tab until its chart is drawn."""
    started = time.perf_counter()
    window.tabs.buttons[Page.HARDWARE].click()
    wait_until(lambda: window.pages.hardware.plot.canvas, every_ms=1)
    window.repaint()
    seconds = time.perf_counter() - started
    window.tabs.buttons[Page.BENCHMARK].click()
    return seconds


def collect_headlines(session: Session, figures: Figures) -> None:
    for label, run in zip(run_labels(session.runs), session.runs, strict=True):
        for figure in headlines(run, session.environment):
            figures[f"{label}: {figure.label}", figure.unit].append(figure.value)


def run_in_terminal(arguments: argparse.Namespace, output: Path) -> Session:
    command = [sys.executable, "-P", "-m", "peakscope.cli", "run", "--preset", arguments.preset]
    command += [f"--device={selector}" for selector in arguments.device]
    command += [f"--test={test}" for test in arguments.test]
    command += [f"--set={option}" for option in arguments.set]
    subprocess.run([*command, "-o", str(output)], capture_output=True, check=False)
    return load(output)


def measure_runs(window: MainWindow, arguments: argparse.Namespace, card: Scorecard) -> None:
    """Whole runs, the window's and the terminal's in turn. The first starts with empty caches."""
    in_window: Figures = defaultdict(list)
    in_terminal: Figures = defaultdict(list)
    for repeat in range(1, arguments.repeats + 1):
        started, worked = time.perf_counter(), time.process_time()
        watcher = Watcher(window)
        wait_until(lambda: window.benchmark.controller.is_idle, every_ms=250)
        seconds = time.perf_counter() - started
        share = (time.process_time() - worked) / seconds
        print(f"Run {repeat}: {seconds:.1f} s, in which the window used {share:.1%} of one core")
        pause(0.5)
        card.note(f"Run {repeat}: first point plotted", watcher.first_plot, "s", 3)
        card.note(f"Run {repeat}: longest stall", watcher.longest_stall * 1000, "ms", 100)
        del watcher
        assert window.benchmark.document, "the run did not start"
        collect_headlines(window.benchmark.document.session, in_window)
        if not arguments.no_terminal:
            output = Path(os.environ["PEAKSCOPE_HOME"], f"terminal-{repeat}.json")
            collect_headlines(run_in_terminal(arguments, output), in_terminal)
    for (label, unit), values in in_window.items():
        ours = statistics.median(values)
        line = f"{label:42}window {format_value(ours, unit)}"
        if others := in_terminal[label, unit]:
            theirs = statistics.median(others)
            line += f", terminal {format_value(theirs, unit)}, ratio {ours / theirs:.3f}"
        print(line)


def measure_cycles(window: MainWindow, cycles: int, card: Scorecard) -> None:
    process = psutil.Process()

    def census() -> tuple[int, int, int]:
        pause(1.5)  # for the garbage collector's turn
        return process.memory_info().rss, threading.active_count(), process.num_threads()

    stops = [stop_early(window) for _ in range(min(cycles, SETTLED_CYCLE))]
    before = census()
    stops += [stop_early(window) for _ in range(cycles - SETTLED_CYCLE)]
    after = census()
    card.note(f"Slowest Stop of {cycles} cycles", max(stops), "s", 1)
    card.note("Memory growth after the tenth", 100 * (after[0] / before[0] - 1), "%", 10)
    card.note("Threads leaked", max(after[1] - 1, after[2] - before[2]), "", 0)
    card.note("Processes leaked", len(process.children(recursive=True)), "", 0)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", action="append", default=[], metavar="SEL")
    parser.add_argument("--test", action="append", default=[], metavar="ID")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--preset", default="quick")
    parser.add_argument("--repeats", type=int, default=1, help="whole runs to make")
    parser.add_argument("--no-terminal", action="store_true", help="skip the command line's runs")
    parser.add_argument("--cycles", type=int, default=0, help="Run and Stop cycles to make")
    parser.add_argument("--screenshot", type=Path, help="of the window after the whole runs")
    parser.add_argument("--size", default="1280x720", help="QT_SCALE_FACTOR=2 doubles it")
    parser.add_argument("--dark", action="store_true")
    return parser.parse_args()


def open_prepared_window(arguments: argparse.Namespace) -> MainWindow:
    devices = select_devices(discover().devices, arguments.device)
    options = dict(option.split("=", 1) for option in arguments.set)
    save_preferences(
        Preferences(
            appearance=Appearance.DARK if arguments.dark else Appearance.LIGHT,
            devices=[device_key(device) for device in devices],
            settings=Settings(
                preset=arguments.preset, tests=tuple(arguments.test), options=options
            ),
        )
    )
    window = show_window()
    window.resize(*map(int, arguments.size.split("x")))
    wait_until(lambda: window.benchmark.sidebar.can_run)
    pause(1)  # as a person would before pressing Run
    return window


def measure(arguments: argparse.Namespace, card: Scorecard) -> None:
    starts = [seconds_to_window() for _ in range(1 + STARTS)][1:]
    card.note(
        f"Window appears, median of {STARTS} warm starts", statistics.median(starts), "s", 1.5
    )
    make_application()
    window = open_prepared_window(arguments)
    measure_runs(window, arguments, card)
    if arguments.screenshot:
        window.grab().save(str(arguments.screenshot))
    card.note("The Hardware page opens", seconds_to_hardware(window), "s", 0.3)
    card.note("Slowest Stop of 3", max(stop_early(window, s) for s in (0.3, 1, 2)), "s", 1)
    if arguments.cycles:
        measure_cycles(window, arguments.cycles, card)
    card.note("The window's memory at the end", psutil.Process().memory_info().rss / 1e6, "MB", 300)


def main() -> int:
    arguments, card = parse_arguments(), Scorecard()
    if display_problem():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory() as home:
        os.environ["PEAKSCOPE_HOME"] = home
        if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):  # an installed package has bytecode
            os.environ["PYTHONPYCACHEPREFIX"] = str(Path(home, "bytecode"))
        measure(arguments, card)
    return int(card.missed)


if __name__ == "__main__":
    sys.exit(main())
