"""Reads just enough of a session file for its row in the library."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from ..benchmarks.registry import describe
from ..formats.load import load
from ..formats.reading import read_bytes
from ..formats.sessions import made_plausible
from .file import FORMAT_NAME, FORMAT_VERSION
from .model import DeviceRun, Point, Result, Session, Status

# Above this a file could pass an input limit, and only the full reader checks those.
_LARGEST_SKIMMED = 2 * 2**20


class _Point(Struct, kw_only=True, gc=False):
    series: str = ""
    x: float | None = None
    unit: str
    status: Status
    value: float | None = None


class _Result(Struct, kw_only=True):
    test: str
    revision: int = 0
    finished: bool = True
    points: Raw = Raw(b"[]")


class _Run(DeviceRun, kw_only=True):
    results: list[_Result] = []  # type: ignore[assignment]


class _Session(Session, kw_only=True):
    runs: list[_Run] = []  # type: ignore[assignment]


class _File(Struct):
    format: str
    version: int
    session: _Session


_FILE = msgspec.json.Decoder(_File)
_POINTS = msgspec.json.Decoder(list[_Point])


def skim(path: Path) -> Session:
    """The session with only the points that can be headlines, and without their samples."""
    content = read_bytes(path)
    if len(content) <= _LARGEST_SKIMMED:
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            file = _FILE.decode(content)
            if (file.format, file.version) == (FORMAT_NAME, FORMAT_VERSION):
                session: Session = file.session
                session.runs = [_run(run) for run in file.session.runs]
                return made_plausible(session, str(path))
    return load(path)  # which either manages, or names the cause


def _run(run: _Run) -> DeviceRun:
    results = [
        Result(test=r.test, revision=r.revision, finished=r.finished, points=_points(r))
        for r in run.results
    ]
    return DeviceRun(device=run.device, arm=run.arm, results=results)


def _points(result: _Result) -> list[Point]:
    headline = describe(result.test).headline
    if headline is None:
        return []
    return [
        Point(series=p.series, x=p.x, unit=p.unit, status=p.status, value=p.value)
        for p in _POINTS.decode(result.points)
        if p.value is not None and headline.series in (None, p.series)
    ]
