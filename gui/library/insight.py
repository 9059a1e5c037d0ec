"""The history of one headline of the selected session."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QStackedWidget, QWidget

from ...core.analysis.charts.chart import Chart
from ...core.analysis.phrases import dotted
from ...core.library.history import PastFigure, history, history_chart
from ...core.library.index import EntryFigure, EntryRun, SessionEntry
from ...core.session.equipment import Machine
from ...core.units import format_value
from ..plots.chart_view import ChartView
from ..widgets.basics import PlainLabel, clear_layout, facts_table, narrow_combo, scrolling
from ..widgets.layouts import FILLER, vertical

_NOT_PLOTTED = "These are your own runs. This session is not among them."


class InsightPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._entry: SessionEntry | None = None
        self._peers: Sequence[SessionEntry] = ()
        # The headline last chosen by hand, which carries over from session to session.
        self._test = "compute.fp32"
        self.chart: Chart | None = None
        self.devices, self.headlines = narrow_combo("Device"), narrow_combo("Headline")
        self.devices.activated.connect(self._list_headlines)
        self.headlines.activated.connect(self._choose_headline)
        self._plot = ChartView()
        self._absent = PlainLabel(role="muted", wrap=True)
        # Where there is no chart, the session's figures take its place.
        figures, self._figures = QWidget(), vertical()
        vertical(self._figures, self._absent, FILLER, on=figures)
        self._figures_area = scrolling(figures)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._figures_area)
        self._plot_area = scrolling(self._plot)
        self._stack.addWidget(self._plot_area)
        vertical(self.devices, self.headlines, self._stack, on=self, grow=self._stack)

    def show_entry(self, entry: SessionEntry, peers: Sequence[SessionEntry]) -> None:
        """`peers` are the sessions that its history is drawn from."""
        device = self.devices.currentText()
        self._entry, self._peers = entry, peers
        self.devices.clear()
        self.devices.addItems([run.label for run in entry.runs])
        self.devices.setCurrentText(device)
        self.devices.setVisible(len(entry.runs) > 1)
        self._list_headlines()

    def _run(self) -> EntryRun | None:
        runs = self._entry.runs if self._entry else ()
        return runs[self.devices.currentIndex()] if runs else None

    def _figure(self) -> EntryFigure | None:
        run = self._run()
        return run.headlines[self.headlines.currentIndex()] if run and run.headlines else None

    def _list_headlines(self) -> None:
        run = self._run()
        self.headlines.clear()
        values = {}
        for figure in run.headlines if run else ():
            values[figure.label] = format_value(figure.value, figure.unit)
            self.headlines.addItem(dotted(figure.label, values[figure.label]), figure.test)
        clear_layout(self._figures)
        self._figures.addWidget(facts_table(values))
        self.headlines.setCurrentIndex(max(0, self.headlines.findData(self._test)))
        # Without a history to choose, it would only repeat the figures below it.
        self.headlines.setVisible(any(map(self._history, run.headlines if run else ())))
        self._draw()

    def _choose_headline(self) -> None:
        self._test = self.headlines.currentData()
        self._draw()

    def _history(self, figure: EntryFigure) -> list[PastFigure]:
        run, machine = self._run(), self._entry.machine if self._entry else Machine()
        return history(self._peers, run.device, figure.test, machine) if run else []

    def _draw(self) -> None:
        figure = self._figure()
        readings = self._history(figure) if figure else []
        self.chart = history_chart(readings) if readings else None
        if self.chart and all(reading.entry is not self._entry for reading in readings):
            self.chart = replace(self.chart, notes=(_NOT_PLOTTED, *self.chart.notes))
        self._absent.setText(
            "A history appears once the library has your own undisturbed runs of this device."
            if figure
            else "This session has no headline figure. Open shows its plots."
        )
        self._stack.setCurrentWidget(self._plot_area if self.chart else self._figures_area)
        if self.chart:
            self._plot.set_chart(self.chart)
