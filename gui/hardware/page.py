"""The Hardware page: the lists on the left, and what is chosen in them on the right."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from ...core.analysis.ratings.peaks import RatedPeak
from ...core.library.folder import Library
from ...core.library.own_devices import OwnDevice, own_devices
from ...core.report.catalogue import name_of, remark_on
from ...core.report.neighbours import neighbours_chart, side_by_side_chart
from ...core.session.equipment import DeviceInfo
from ...core.session.model import Session
from ..plots.chart_view import ChartView
from ..style.theme import keep_apart
from ..tasks import Task, run_task
from ..widgets.basics import ElidedLabel, PlainLabel, button, scrolling, take_focus_from
from ..widgets.layouts import FILLER, horizontal, vertical
from ..widgets.messages import Banner
from ..widgets.segments import Segments
from .facts import FactsCard
from .lists import DeviceLists

_NEIGHBOURS, _SIDE_BY_SIDE = "Neighbours", "Side by side"
_CAVEAT = "Ratings are peaks on paper. No figure here predicts frame rates in games."


class HardwarePage(QWidget):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._task: Task[list[OwnDevice]] | None = None
        self._view, self._measure = _NEIGHBOURS, RatedPeak.FLOPS
        self.banner = Banner()
        self.lists = DeviceLists()
        self.setFocusProxy(self.lists.catalogue)  # the search box would take a pasted log
        self.views = Segments("View", {name: name for name in (_NEIGHBOURS, _SIDE_BY_SIDE)})
        self.measures = Segments("Figure to chart", {each.name: each.label for each in RatedPeak})
        self._title = ElidedLabel(role="heading")
        self._remark = PlainLabel(wrap=True)
        self._clear = button("Untick all", self._untick, "link")
        self.plot = ChartView()
        self.plot.set_explanation(_CAVEAT)
        self.facts = FactsCard()
        content = QWidget()
        vertical(self.plot, self.facts, on=content, spacing=10)
        top = horizontal(self.views, self._clear, FILLER, self.measures)
        area = scrolling(content, "Chart and facts")
        detail = vertical(top, self._title, self._remark, area, grow=area, spacing=8)
        halves = horizontal(self.lists, detail, grow=detail, spacing=14)
        halves.setStretchFactor(self.lists, 1)
        vertical(self.banner, halves, on=self, grow=halves, margins=(14, 12, 14, 10))
        self.views.chosen.connect(self._choose_view)
        self.measures.chosen.connect(self._choose_measure)
        self.lists.changed.connect(self._draw)
        self.lists.picked_more.connect(self._follow_picks)

    def refresh(self, devices: Sequence[DeviceInfo], session: Session | None) -> None:
        """`devices` are this computer's, and `session` is the open one."""

        def without_library(problem: str) -> None:
            self.banner.show_message(problem, "bad")
            self._show_own(own_devices(devices, (), session))

        if self._task:
            self._task.cancel()
        self.banner.clear()
        self._task = run_task(
            self,
            lambda: own_devices(devices, self._library.entries().entries, session),
            self._show_own,
            without_library,
        )
        if not self.lists.own.items:  # a library can take seconds to index
            self._show_own(own_devices(devices, (), session))

    def _show_own(self, devices: list[OwnDevice]) -> None:
        keep_apart(each.colour_key for each in devices)
        self.lists.show_own(devices)

    def _choose_view(self, view: str) -> None:
        self._view = view
        self._draw()

    def _choose_measure(self, name: str) -> None:
        self._measure = RatedPeak[name]
        self._draw()

    def _follow_picks(self) -> None:
        if len(self.lists.picked) > 1:
            self._choose_view(_SIDE_BY_SIDE)

    def _untick(self) -> None:
        take_focus_from(self, self)
        self._view = _NEIGHBOURS
        self.lists.clear_picks()

    def _draw(self) -> None:
        lists, measure = self.lists, self._measure
        chosen, picked, is_alone = lists.chosen, lists.picked, self._view == _NEIGHBOURS
        self.views.set_current(self._view)
        self.views.buttons[_SIDE_BY_SIDE].setText(
            _SIDE_BY_SIDE + f" ({len(picked)})" * bool(picked)
        )
        self.measures.set_current(measure.name)
        self._clear.setVisible(bool(picked))
        subjects = picked or ([chosen] if chosen else [])
        if is_alone:
            self.plot.set_chart(neighbours_chart(chosen, measure, lists.field(), lists.own.items))
            remark = remark_on(chosen) if chosen else "Select a GPU to see its neighbours."
        else:
            self.plot.set_chart(side_by_side_chart(subjects, measure))
            self.facts.show_subjects(subjects)
            remark = "Tick devices on the left to add them here." * (len(picked) < 2)
        self._title.setText(name_of(chosen) if chosen and is_alone else "")
        self._remark.setText(remark)
        for label in (self._title, self._remark):
            label.setVisible(bool(label.text()))
        self.plot.setVisible(bool(self.plot.chart and self.plot.chart.curves))
        self.facts.setVisible(not is_alone and bool(subjects))
