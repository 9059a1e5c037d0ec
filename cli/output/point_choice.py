"""Finds the point that `inspect` was asked for. A miss lists what there is."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ...core.analysis.describing import describe
from ...core.analysis.headlines import best_point
from ...core.analysis.labels import run_labels, session_title
from ...core.analysis.phrases import dotted, numbered
from ...core.benchmarks.info import BenchmarkInfo
from ...core.errors import PeakscopeError
from ...core.session.model import DeviceRun, Point, Result, Session
from ...core.units import format_x
from .result_tables import x_label


@dataclass(frozen=True)
class Wanted:
    test: str
    series: str | None
    x: str | None
    device: str | None


@dataclass(frozen=True)
class Chosen:
    label: str
    session: Session
    info: BenchmarkInfo
    point: Point


def choose_points(sessions: Sequence[Session], wanted: Wanted) -> list[Chosen]:
    """One point for each run that has it."""
    runs = _labelled_runs(sessions)
    labels = _devices(list(runs), wanted.device)
    results = {label: result for label in labels if (result := runs[label][1].result(wanted.test))}
    if not results:
        tests = (result.test for label in labels for result in runs[label][1].results)
        raise _miss("--test", wanted.test, tests)
    everything = [(result, point) for result in results.values() for point in result.points]
    if not everything:
        raise PeakscopeError(f"{wanted.test} has no points here: the run ended before it.")
    series = _narrowed([point.series for _, point in everything], wanted.series, "--series")
    chosen = []
    for label, result in results.items():
        points = [p for p in result.points if p.series in series and _is_at(result, p, wanted.x)]
        if points:
            best = best_point(replace(result, points=points)) or points[0]
            chosen.append(Chosen(label, runs[label][0], describe(result), best))
    if not chosen:
        xs = sorted(point.x for _, point in everything if point.series in series and point.x)
        raise _miss("--x", wanted.x or "", (f"{x:.10g}" for x in xs))
    return chosen


def _labelled_runs(sessions: Sequence[Session]) -> dict[str, tuple[Session, DeviceRun]]:
    titles = numbered([session_title(session) for session in sessions])
    return {
        dotted(title if len(sessions) > 1 else None, label): (session, run)
        for title, session in zip(titles, sessions, strict=True)
        for label, run in zip(run_labels(session.runs), session.runs, strict=True)
    }


def _devices(labels: list[str], selector: str | None) -> list[str]:
    """As for `run`, one or two digits are an index: the 0 of "PoCL 3.0" must not match."""
    if selector is None or not re.fullmatch(r"[0-9]{1,2}", selector):
        return _narrowed(labels, selector, "--device")
    if int(selector) >= len(labels):
        raise _miss("--device", selector, (f"{n}: {label}" for n, label in enumerate(labels)))
    return [labels[int(selector)]]


def _narrowed(names: list[str], part: str | None, flag: str) -> list[str]:
    """A whole name wins over the longer names that contain it."""
    if part is None:
        return names
    matches = [name for name in names if part.casefold() == name.casefold()] or [
        name for name in names if part.casefold() in name.casefold()
    ]
    if not matches:
        raise _miss(flag, part, names)
    return matches


def _is_at(result: Result, point: Point, x: str | None) -> bool:
    """Takes the number, or the words that `show` prints for it, such as "16 MiB" or "float8"."""
    if x is None or point.x is None:
        return x is None
    try:
        return math.isclose(point.x, float(x))
    except ValueError:
        spellings = (format_x(point.x, result.x_unit), x_label(describe(result), point))
        return _squeezed(x) in map(_squeezed, spellings)


def _squeezed(words: str) -> str:
    return re.sub(r"[\s,]", "", words).casefold()


def _miss(flag: str, asked: str, known: Iterable[str]) -> PeakscopeError:
    listed = "; ".join(name for name in dict.fromkeys(known) if name)
    remedy = f"Choose from: {listed}." if listed else f"There is none to choose; leave {flag} out."
    return PeakscopeError(f"Nothing in this file matches {flag} '{asked}'. {remedy}")
