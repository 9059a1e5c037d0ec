"""The colours of the window, light and dark, and the colour that each device keeps."""

import zlib
from collections.abc import Iterable
from enum import StrEnum

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from .colours import DARK, LIGHT, Theme
from .sheet import style_sheet


class Appearance(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


class _Current(QObject):
    changed = Signal()
    appearance: Appearance | None = None
    theme: Theme = LIGHT


_current = _Current()
# The places in the palette of this computer's devices, which they keep beside any other source.
_reserved: dict[str, int] = {}
# The colour keys that had to leave their own place in the palette, and where they went.
_moved: dict[str, int] = {}
# The last colours are spares, too pale or too dark for a device that is shown alone.
_OWN_PLACES = 6

# Connect a method of a QObject, so that the connection ends with the object.
theme_changed = _current.changed


def theme() -> Theme:
    return _current.theme


def source_colour(colour_key: str, colours: Theme | None = None) -> str:
    """The colour of one device, runtime or arm. Only the next two functions ever change it."""
    return (colours or theme()).sources[_place(colour_key)]


def reserve_colours(colour_keys: Iterable[str]) -> None:
    """For this computer's devices, which the sidebars list together whatever else is shown."""
    _reserved.clear()
    _reserved.update(_apart(colour_keys))
    _moved.update(_reserved)
    theme_changed.emit()


def keep_apart(colour_keys: Iterable[str]) -> None:
    """For sources about to be shown together: if the palette can hold them, they will differ.

    The outcome depends on nothing but the keys and the reserved colours, so that every page and
    export agrees.
    """
    places = _apart(colour_keys)
    if changes := {key: place for key, place in places.items() if place != _place(key)}:
        _moved.update(changes)
        theme_changed.emit()


def _apart(colour_keys: Iterable[str]) -> dict[str, int]:
    in_turn = sorted(colour_keys, key=lambda key: (key not in _reserved, key))
    places = {key: _own_place(key) for key in in_turn}
    if len(places) > len(LIGHT.sources):
        return places
    holders = {place: key for key, place in reversed(places.items())}
    free = (place for place in range(len(LIGHT.sources)) if place not in holders)
    return {key: at if holders[at] == key else next(free) for key, at in places.items()}


def _place(colour_key: str) -> int:
    return _moved.get(colour_key, _own_place(colour_key))


def _own_place(colour_key: str) -> int:
    return _reserved.get(colour_key, zlib.crc32(colour_key.encode(errors="replace")) % _OWN_PLACES)


def set_appearance(appearance: Appearance) -> None:
    """Styles the whole application, which must exist."""
    hints = QGuiApplication.styleHints()
    if _current.appearance is None:
        QApplication.setStyle("Fusion")  # the one style that looks the same on every system
        hints.colorSchemeChanged.connect(_restyle)
    _current.appearance = appearance
    # Title bars and native dialogs follow this hint, on the systems that take it.
    schemes = {Appearance.LIGHT: Qt.ColorScheme.Light, Appearance.DARK: Qt.ColorScheme.Dark}
    hints.setColorScheme(schemes.get(appearance, Qt.ColorScheme.Unknown))
    _restyle()


def _restyle() -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if _current.appearance is Appearance.SYSTEM:
        is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    else:
        is_dark = _current.appearance is Appearance.DARK
    wanted = DARK if is_dark else LIGHT
    if wanted is _current.theme and application.styleSheet():
        return
    _current.theme = wanted
    application.setPalette(_palette(wanted))
    application.setStyleSheet(style_sheet(wanted, application.font().pointSizeF()))
    theme_changed.emit()


def _palette(colours: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.background))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    for colour, roles in (
        (colours.text, texts),
        (colours.surface, (role.Base, role.ToolTipBase)),
        (colours.stripe, (role.AlternateBase,)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.selection, (role.Highlight,)),
        (colours.accent, (role.Link, role.LinkVisited, role.Accent)),
        (colours.border, (role.Mid, role.Dark)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.disabled))
    return palette
