"""Sessions as CSV, a row a point. `importers.table.own_csv` reads it back."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from ...analysis.describing import describe
from ...analysis.health.model import DeviceHealth
from ...analysis.health.verdicts import health_of_runs
from ...analysis.labels import device_name, run_labels, session_title
from ...analysis.phrases import numbered
from ...benchmarks.info import SEPARATOR
from ...session.model import DeviceRun, IncidentKind, Point, Result, Session, Status
from ..columns import spreadsheet_cell

_TRAITS = ("virtual", "shares_host_memory")


class _Line(NamedTuple):
    session: Session
    title: str
    run: DeviceRun
    device: str
    result: Result
    point: Point
    health: DeviceHealth | None

    @property
    def medians(self) -> Sequence[float]:
        return () if self.point.value is None else self.point.round_medians


_COLUMNS: dict[str, Callable[[_Line], str | float | None]] = {
    "session": lambda line: line.title,
    "device": lambda line: line.device,
    "test": lambda line: line.result.test,
    "series": lambda line: line.point.series,
    "x": lambda line: line.point.x,
    "x_unit": lambda line: line.result.x_unit,
    "value": lambda line: line.point.value,
    "unit": lambda line: line.point.unit,
    "status": lambda line: line.point.status,
    "reason": lambda line: line.point.reason,
    "low": lambda line: min(line.medians, default=None),
    "high": lambda line: max(line.medians, default=None),
    "round_medians": lambda line: " ".join(map(spreadsheet_cell, line.medians)),
    "device_name": lambda line: line.run.device.name,
    "platform": lambda line: line.run.device.platform,
    "driver": lambda line: line.run.device.driver,
    "kind": lambda line: line.run.device.kind,
    "position": lambda line: line.run.device.position,
    "arm": lambda line: line.run.arm.label if line.run.arm else "",
    "revision": lambda line: line.result.revision,
    "tool": lambda line: line.session.tool.name,
    "tool_version": lambda line: line.session.tool.version,
    "started": lambda line: line.session.started.isoformat() if line.session.started else "",
    "state": lambda line: line.session.state,
    "compute_units": lambda line: line.run.device.compute_units or None,
    "traits": lambda line: " ".join(t for t in _TRAITS if getattr(line.run.device, t)),
    "class": lambda line: line.point.details.get("class"),
    "incidents": lambda line: " ".join(dict.fromkeys(each.kind for each in line.result.incidents)),
    "skipped": lambda line: "yes" if line.point.skipped else "no",
    "unverified": lambda line: "yes" if line.point.unverified else "no",
    "errors": lambda line: line.result.checks.errors if line.result.checks else None,
    "health": lambda line: line.health.verdict if line.health else "",
    "health_text": lambda line: line.health.headline if line.health else "",
}


def to_csv(sessions: Sequence[Session]) -> str:
    lines = (
        _Line(session, title, run, device, result, point, health)
        for session, title in zip(sessions, numbered([*map(session_title, sessions)]), strict=True)
        for run, device, health in zip(
            session.runs, _distinct_names(session.runs), health_of_runs(session), strict=True
        )
        for result in run.results
        for point in _points(result)
    )
    rows = ([get(line) for get in _COLUMNS.values()] for line in lines)
    return csv_text(chain([_COLUMNS], rows))


def csv_text(rows: Iterable[Iterable[str | float | None]]) -> str:
    writer = csv.writer(output := io.StringIO(), lineterminator="\n")
    writer.writerows(map(spreadsheet_cell, row) for row in rows)
    return output.getvalue()


def _points(result: Result) -> list[Point]:
    """A test that went wrong before its first point still needs a row."""
    points = [point.settled() for points in result.by_series().values() for point in points]
    if points or not result.incidents:
        return points
    is_wrong = result.had(IncidentKind.WRONG_RESULT)
    status = Status.FAILED if is_wrong else Status.CANCELLED
    return [Point(unit=describe(result).unit, status=status, reason=result.incidents[0].text)]


def _distinct_names(runs: Sequence[DeviceRun]) -> list[str]:
    """The devices' own names, lengthened only where two runs share one."""
    counts = Counter(run.device.name for run in runs)
    return [
        run.device.name + SEPARATOR + label.removeprefix(device_name(run.device)).lstrip(SEPARATOR)
        if counts[run.device.name] > 1
        else run.device.name
        for run, label in zip(runs, run_labels(runs), strict=True)
    ]
