"""Slow work in worker threads, with its outcome delivered on the window's thread."""

import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from .faults import error_message

T = TypeVar("T")


class Task(Generic[T]):
    """One call of a function in a thread of its own. `run_task` makes these."""

    def __init__(
        self,
        owner: QObject,
        work: Callable[[], T],
        on_result: Callable[[T], object],
        on_error: Callable[[str], object],
    ) -> None:
        self._owner = owner
        self._work = work
        self._on_result = on_result
        self._on_error = on_error
        self._is_wanted = True
        self._outcome: Callable[[], object] | None = None
        self._number = next(_numbers)
        self._thread = threading.Thread(target=self._run, name="peakscope-task", daemon=True)
        _pending[self._number] = self
        self._thread.start()

    def cancel(self) -> None:
        """The work goes on, but neither callback is called. For an answer that is out of date."""
        self._is_wanted = False

    def _run(self) -> None:
        try:
            result = self._work()
            self._outcome = lambda: self._on_result(result)
        except Exception as error:
            message = error_message(error)
            self._outcome = lambda: self._on_error(message)
        _courier.finished.emit(self._number)

    def _deliver(self) -> None:
        self._thread.join()
        outcome, self._outcome = self._outcome, None
        if outcome and self._is_wanted and shiboken6.isValid(self._owner):
            outcome()


class _Courier(QObject):
    finished = Signal(int)
    # A function, and the `Future` for what it returns.
    called = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.called.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, step: Callable[[], T], outcome: Future[T]) -> None:
        try:
            outcome.set_result(step())
        except Exception as error:
            outcome.set_exception(error)

    def _deliver(self, number: int) -> None:
        _pending.pop(number)._deliver()


_numbers = itertools.count()
# Held here until delivery, so that a worker thread never drops the last reference to a widget.
_pending: dict[int, Task[Any]] = {}
_courier = _Courier()


def run_task(
    owner: QObject,
    work: Callable[[], T],
    on_result: Callable[[T], object],
    on_error: Callable[[str], object],
) -> Task[T]:
    """Calls `work`, which must touch no widget, in a worker thread.

    Then one callback runs on the window's thread, unless `owner` has been deleted by then:
    `on_result` with what `work` returned, or `on_error` with a message fit for a user.
    """
    return Task(owner, work, on_result, on_error)


def on_window_thread(step: Callable[[], T]) -> T:
    """For a task's short step that needs widgets, such as drawing one plot. Waits for it."""
    if threading.current_thread() is threading.main_thread():
        return step()
    outcome: Future[T] = Future()
    _courier.called.emit(step, outcome)
    return outcome.result()


def wait_for_tasks(seconds: float) -> None:
    """Gives unfinished work, such as a file being written, time to end before the process does."""
    deadline = time.monotonic() + seconds
    for task in list(_pending.values()):
        task._thread.join(max(0.0, deadline - time.monotonic()))
