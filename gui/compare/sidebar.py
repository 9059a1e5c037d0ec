"""The sessions in the comparison, and the buttons that change them."""

from collections.abc import Callable, Container, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QStackedWidget, QWidget

from ...core.analysis.compare.comparison import Comparison
from ...core.analysis.compare.lineup import Lineup
from ...core.analysis.compare.pairing import RunRef, Side, sides_of
from ...core.analysis.grouping import grouped
from ...core.analysis.labels import session_title, tool_name
from ...core.analysis.phrases import counted, local_time
from ...core.benchmarks.info import SEPARATOR
from ...core.hardware.catalogue import Entry
from ...core.session.model import Session
from ..widgets.basics import (
    ElidedLabel,
    PlainLabel,
    button,
    card,
    clear_layout,
    dress_sidebar,
    icon_button,
    narrow_combo,
    plain_tooltip,
    scrolling,
)
from ..widgets.layouts import horizontal, vertical
from ..widgets.swatch import with_swatch
from .roster import Roster, RosterRow

# More sessions than this are listed in a table.
_MOST_CARDS = 8
# The sheet for pairing offers every run to every other.
_MOST_PAIRED_BY_HAND = 64
_Command = Callable[[], object]


class CompareSidebar(QFrame):
    # With the index of a session, and a list of them. Ratings are counted after the sessions.
    baseline_chosen = Signal(int)
    removed = Signal(list)
    ratings_requested = Signal()
    picture_requested = Signal()

    def __init__(self, add: _Command, pair: _Command, export: _Command) -> None:
        super().__init__()
        dress_sidebar(self)
        self.cards = QWidget()
        self._list = vertical(on=self.cards)
        self._runs_title = PlainLabel("BASELINE", "section")
        self.runs = narrow_combo("Baseline run")
        self.add = button("Add sessions…", add)
        ratings = button("Add ratings…", self.ratings_requested.emit)
        self.pair = button("Pair devices…", pair)
        self.picture = button("Export picture…", self.picture_requested.emit)
        self.export = button("Export report…", export, "primary")
        self._title = PlainLabel(role="section")
        self.roster = Roster()
        self.roster.baseline_chosen.connect(self.baseline_chosen)
        self.roster.removed.connect(self.removed)
        self._lists = lists = QStackedWidget()
        lists.addWidget(scrolling(self.cards))
        lists.addWidget(self.roster)
        rows = QGridLayout()
        for index, each in enumerate((self.add, ratings, self.pair, self.picture)):
            rows.addWidget(each, *divmod(index, 2))
        below = (self._runs_title, self.runs, rows, self.export)
        vertical(self._title, lists, *below, on=self, grow=lists, margins=(14, 14, 15, 14))

    def show_sessions(
        self,
        sessions: Sequence[Session],
        rated: Sequence[Entry],
        comparison: Comparison | None,
        lineup: Lineup | None,
    ) -> None:
        clear_layout(self._list)
        sides = lineup.sides if lineup else list(sides_of(sessions).values())
        pairs = comparison.pairs if comparison else ()
        shown = sides if lineup and lineup.is_mixed else comparison.sides if comparison else ()
        plotted = {side.ref for side in shown}
        bases = {pair.base.ref.session for pair in pairs} or {0}
        sides_in = grouped((side.ref.session, side) for side in sides)
        is_long = len(sessions) + len(rated) > _MOST_CARDS
        self._title.setText(counted(len(sessions), "session").upper() if is_long else "SESSIONS")
        self._lists.setCurrentIndex(is_long)
        members = []
        for index, session in enumerate(sessions):
            own = sides_in.get(index, [])
            if is_long:
                name = ", ".join(side.label for side in own) or session_title(session)
                members.append(RosterRow(index, name, "baseline" * (index in bases)))
            else:
                is_baseline = index in bases if len(sessions) > 1 else None
                self._list.addWidget(self._session_card(index, session, own, plotted, is_baseline))
        for index, entry in enumerate(rated, len(sessions)):
            if is_long:
                members.append(RosterRow(index, entry.full_name, "rated"))
            else:
                row = with_swatch("", PlainLabel(entry.full_name, "strong", wrap=True))
                footer = self._footer(index, entry.full_name, "Maker's rating", None)
                self._list.addWidget(self._card(index, entry.full_name, [row], footer))
        self.roster.set_members(members)
        self._list.addStretch()
        has_choice = len(sessions) == 1 and len(sides) > 1
        self.runs.clear()
        self.runs.addItems([side.label for side in sides if has_choice])
        self.runs.setCurrentIndex(pairs[0].base.ref.run if pairs else 0)
        for widget in (self._runs_title, self.runs):
            widget.setVisible(has_choice)
        self.pair.setEnabled(1 < len(sides) <= _MOST_PAIRED_BY_HAND)
        self.picture.setEnabled(lineup is not None)
        self.export.setEnabled(lineup is not None and bool(sessions))

    def _session_card(
        self,
        index: int,
        session: Session,
        sides: Sequence[Side],
        plotted: Container[RunRef],
        is_baseline: bool | None,
    ) -> QFrame:
        started, title = local_time(session.started), session_title(session)
        # Runs of the same minute are labelled to the second.
        if started and sides and (exact := sides[0].label.split(SEPARATOR)[-1]).startswith(started):
            started = exact
        names = [
            with_swatch(side.colour_key if side.ref in plotted else "", _name(side, started))
            for side in sides
        ]
        footer = self._footer(index, title, started or tool_name(session.tool), is_baseline)
        return self._card(index, title, names, footer)

    def _card(
        self, index: int, title: str, names: Sequence[QBoxLayout], footer: QBoxLayout
    ) -> QFrame:
        made = card()
        grid = QGridLayout(made)
        grid.setContentsMargins(10, 4, 3, 4)
        grid.setSpacing(0)
        for row, name in enumerate(names):
            name.setContentsMargins(0, 4, 0, 2)
            grid.addLayout(name, row, 0)
        remove = icon_button("close", f"Remove {title}", partial(self.removed.emit, [index]))
        grid.addWidget(remove, 0, 1, Qt.AlignmentFlag.AlignTop)
        grid.addLayout(footer, max(len(names), 1), 0, 1, 2)
        return made

    def _footer(self, index: int, title: str, origin: str, is_baseline: bool | None) -> QBoxLayout:
        """`is_baseline` is None for a lone session."""
        row = horizontal(spacing=0)
        row.addStrut(self.fontMetrics().height() + 8)  # with or without a button
        row.addWidget(ElidedLabel(origin, "muted"), 1)
        if is_baseline:
            row.addWidget(PlainLabel("BASELINE", "section"))
            row.addSpacing(6)
        elif is_baseline is not None:
            choose = button("Set as baseline", partial(self.baseline_chosen.emit, index), "link")
            choose.setAccessibleName(f"Set {title} as the baseline")
            row.addWidget(choose)
        return row


def _name(side: Side, started: str) -> PlainLabel:
    """Without the time at which it `started`, which is written below."""
    label = PlainLabel(side.label.removesuffix(SEPARATOR + started), "strong", wrap=True)
    label.setAlignment(Qt.AlignmentFlag.AlignTop)
    label.setToolTip(plain_tooltip(f"{side.label}\n{side.session.notes[:300]}".strip()))
    return label
