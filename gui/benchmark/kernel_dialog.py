"""Adds a kernel of the user's own, and asks before a session's kernels are run again."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QMenu, QPushButton, QWidget

from ...core.benchmarks.own.sources import SUFFIXES
from ...core.benchmarks.own.starter import EXAMPLES, copy_example, write_starter
from ...core.engine.own_kernels import kernel_files, read_kernels
from ...core.errors import PeakscopeError
from ...core.session.model import Session
from ...core.session.own_kernel import OwnKernel
from ...core.storage import expand_home
from ..dialogs.file_chooser import FileChooser
from ..dialogs.frame import Sheet, run_dialog
from ..shell.preferences import Preferences
from ..tasks import Task, run_task
from ..widgets.basics import PlainLabel, button, named
from ..widgets.code_view import code_view
from ..widgets.layouts import horizontal

_INTRODUCTION = (
    "Peakscope tunes your kernel, checks its answer, times it and places it on the device's "
    "roofline. A short Python file tells it the arguments and the sizes."
)
_START = "Choose that Python file, or a .cl or .cu file to have one written for you."
_RUNS_CODE = "Adding it runs this file, with your rights, as does every run."
_KINDS = "Kernels and their Python files (*.cl *.cu *.py)"
_MOST_SHOWN = 50_000


class KernelDialog(Sheet):
    """Once it is accepted, `kernels` holds what the file declares."""

    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        super().__init__(parent, "Add a kernel", _INTRODUCTION, accept="Add")
        self.kernels: Sequence[OwnKernel] = ()
        self._chooser = FileChooser(self, preferences)
        self._reading: Task[tuple[OwnKernel, ...]] | None = None
        self._file = named(QLineEdit(placeholderText="A .cl, .cu or .py file"), "Kernel file")
        self._hint = PlainLabel(wrap=True)
        self._preview = code_view("The file's text", "")
        self._preview.setLineWrapMode(self._preview.LineWrapMode.NoWrap)
        lessons = (f"{name}: {lesson}" for name, lesson in EXAMPLES.items())
        self._preview.setPlaceholderText("\n".join(["The examples:", *lessons]))
        self._edit = button("Open its folder", self._open_folder, "link")
        self._main = next(
            each
            for each in self.buttons.buttons()
            if self.buttons.buttonRole(each) is QDialogButtonBox.ButtonRole.AcceptRole
        )
        self.examples = QMenu(self)
        for name, lesson in EXAMPLES.items():
            self.examples.addAction(f"{name}: {lesson}", partial(self._copy, name))
        examples = QPushButton("Copy an example", autoDefault=False)
        examples.setMenu(self.examples)
        row = horizontal(self._file, button("Browse…", self._browse), examples, grow=self._file)
        self.body.setSpacing(8)
        self.body.addLayout(row)
        self.body.addLayout(horizontal(self._hint, self._edit, grow=self._hint, spacing=10))
        self.body.addWidget(self._preview, 1)
        self._file.textChanged.connect(self._show_file)
        self._show_file()
        self._file.setFocus()
        self.resize(840, 580)

    def accept(self) -> None:
        path = self._path()
        if path.suffix.lower() not in SUFFIXES:
            self._show_file()  # it may have been edited since
            self._main.setEnabled(False)
            self._hint.setText(f"Reading {path.name}…")
            self._reading = run_task(self, lambda: read_kernels([path]), self._take, self._refuse)
        elif path.with_suffix(".py").exists():
            self._file.setText(str(path.with_suffix(".py")))
        else:
            try:
                self._file.setText(str(write_starter(path)))
            except PeakscopeError as error:
                self._refuse(str(error))
            else:
                self._hint.setText(
                    f"Written. Go through its TODO lines in your editor. {_RUNS_CODE}"
                )

    def reject(self) -> None:
        if self._reading:
            self._reading.cancel()
        super().reject()

    def _path(self) -> Path:
        return expand_home(self._file.text().strip())

    def _show_file(self) -> None:
        if self._reading:
            self._reading.cancel()
        path, text = self._path(), None
        is_source = path.suffix.lower() in SUFFIXES
        try:
            if (is_source or path.suffix.lower() == ".py") and path.is_file():
                with path.open(encoding="utf-8", errors="replace") as file:
                    text = file.read(_MOST_SHOWN)
        except OSError as error:
            text = f"It cannot be read: {error.strerror}."
        caption, hint = "Add", _START if text is None else _RUNS_CODE
        if is_source and text is not None:
            python = path.with_suffix(".py")
            caption = f"{'Show' if python.exists() else 'Write'} its Python file"
            hint = f"{python.name}, beside it, gives its arguments and its expected answer."
        self._problem.clear()
        self._preview.setPlainText(text or "")
        self._hint.setText(hint)
        self._main.setText(caption)
        self._main.setEnabled(text is not None)
        self._edit.setVisible(text is not None)

    def _take(self, kernels: Sequence[OwnKernel]) -> None:
        if problem := next((each.problem for each in kernels if each.problem), ""):
            self._refuse(problem)
        else:
            self.kernels = kernels
            QDialog.accept(self)

    def _refuse(self, problem: str) -> None:
        self._show_file()
        self._problem.show_message(problem, "bad")

    def _browse(self) -> None:
        if path := self._chooser.file_to_open("Choose a kernel", _KINDS):
            self._file.setText(str(path))

    def _copy(self, name: str) -> None:
        for folder in self._chooser.folder_to_open(f"Copy {name} into"):
            try:
                self._file.setText(str(copy_example(name, folder)[0]))
            except PeakscopeError as error:
                self._refuse(str(error))

    def _open_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._path().absolute().parent))


def agreed_files(parent: QWidget, session: Session) -> list[Path] | None:
    """The files to run for its own kernels, or None if the user would rather not."""
    if not (files := kernel_files(session)):
        return []
    text = (
        "This session measured kernels of your own. Running it again runs these files, as they "
        "are now, with your rights:"
    )
    sheet = Sheet(parent, "Run this code?", "\n".join([text, "", *map(str, files)]), "Run it")
    sheet.fit_to_contents()
    return files if run_dialog(sheet) else None
