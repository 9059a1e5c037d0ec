"""The Help menu's dialogs: About, and what a maintainer needs to know of a problem."""

import platform
import sys
from pathlib import Path

from PySide6 import __version__ as pyside_version
from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ...core.hardware.host.prerequisites import is_bundle
from ...core.storage import library_folder, settings_folder
from ...core.version import VERSION
from ..faults import recorded_faults
from ..widgets.basics import facts_table, picture
from ..widgets.code_view import code_view
from ..widgets.layouts import horizontal
from .frame import Sheet

_PURPOSE = (
    "Shows what a GPU or CPU can really do, how close that is to the hardware's limit, and what "
    "changed since last time. Every figure comes from a kernel whose output was checked."
)
_HOW_TO_REPORT = (
    "Peakscope sends nothing. Copy these details into a message to wherever you got Peakscope "
    "from, and say what you were doing. For a missing device, add the report from Help → Devices "
    "and Drivers.\n\nThe details are all below: the versions, and any faults since the window "
    "opened, with your home folder left out."
)


class AboutDialog(Sheet):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, f"Peakscope {VERSION}", _PURPOSE)
        self.setWindowTitle("About Peakscope")
        facts = {
            "Library": str(library_folder()),
            "Settings": str(settings_folder()),
            "Built on": f"Python {platform.python_version()}, Qt for Python {pyside_version} "
            "(LGPL), pyqtgraph and PyOpenCL",
        }
        if is_bundle():
            facts["Licences"] = str(Path(sys.executable).with_name("NOTICES.txt"))
        icon, table = picture("icon", QSize(64, 64)), facts_table(facts)
        self.body.addLayout(horizontal(icon, table, grow=table, spacing=18))
        self.fit_to_contents()


class ProblemDialog(Sheet):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Report a problem", _HOW_TO_REPORT)
        form = " (bundle)" if is_bundle() else ""
        versions = (
            f"Peakscope {VERSION}{form}, Python {platform.python_version()}, "
            f"PySide {pyside_version} on {QGuiApplication.platformName()}\n{platform.platform()}\n"
        )
        faults = recorded_faults() or ["No fault since the window opened.\n"]
        details = "\n".join([versions, *faults])
        self.body.addWidget(code_view("Details of the problem", details))
        self.add_copy_button("Copy details", details).setFocus()
        self.resize(760, 480)
