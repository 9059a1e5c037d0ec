"""Writes sessions in the format that a file's name asks for."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ...analysis.health.model import is_check
from ...errors import PeakscopeError
from ...library.destination import Destination
from ...session.file import encode_sessions
from ...session.model import Session
from .csv import csv_text, to_csv
from .formats import FORMATS, PICTURES, format_of
from .wishes import HEADLINES, NO_WISHES, Wishes

if TYPE_CHECKING:
    from ...analysis.charts.chart import Chart
    from ...analysis.compare.pairing import Pair
    from .poster import Poster

_Pairs = Sequence["Pair"] | None


class Painter(Protocol):
    """Draws plots, which takes a toolkit. One is made only for a format that has them."""

    def draw(self, charts: Sequence["Chart"]) -> bytes:
        """As SVG, for a report."""

    def publish(self, poster: "Poster", as_svg: bool) -> bytes: ...

    def keep_apart(self, keys: Iterable[str]) -> None:
        """Is told the colour keys of all that will be drawn."""

    def colour(self, key: str) -> str:
        """The "#rrggbb" that it uses for a colour key."""


def export(
    sessions: Sequence[Session],
    path: Path,
    painter: Callable[[], Painter],
    pairs: _Pairs = None,
    wishes: Wishes = NO_WISHES,
) -> str:
    """Gives the notice of what the file replaced, if any."""
    suffix = format_of(path, FORMATS)
    if not (sessions or wishes.rated):
        raise PeakscopeError("There is nothing to export. Run a benchmark or open a session first.")
    with closing(Destination(path, room=0)) as destination:
        destination.write(encode(sessions, suffix, painter, pairs, wishes))
    return destination.notice


def encode(
    sessions: Sequence[Session],
    suffix: str,
    painter: Callable[[], Painter],
    pairs: _Pairs = None,
    wishes: Wishes = NO_WISHES,
) -> bytes:
    """In a report, several sessions are compared with the first, or as `pairs` says."""
    suffix = suffix.lower()
    if suffix in PICTURES:
        from ...analysis.compare.lineup import Lineup
        from .poster import poster_of

        poster = poster_of(Lineup(sessions, wishes.rated), wishes)
        return painter().publish(poster, as_svg=suffix == ".svg")
    if wishes.size:
        raise PeakscopeError(f"Only a picture has a size. Export as {' or '.join(PICTURES)}.")
    if suffix == ".json":
        _refuse_extras(wishes, "JSON")
        return encode_sessions(_chosen(sessions, wishes))
    text = (
        table_text(sessions, wishes)
        if suffix == ".csv"
        else _report(sessions, suffix, painter, pairs, wishes)
    )
    return text.encode(errors="replace")  # a file's name can hold any bytes


def table_text(sessions: Sequence[Session], wishes: Wishes = NO_WISHES) -> str:
    """CSV with a row a point, or of the headlines alone with a row a device."""
    if list(wishes.tests) != [HEADLINES]:
        _refuse_extras(wishes, "a CSV of points")
        return to_csv(_chosen(sessions, wishes))
    from ...analysis.compare.lineup import Lineup
    from ..lineup import lineup_rows

    _refuse_extras(replace(wishes, rated=()), "CSV")
    return csv_text(lineup_rows(Lineup(sessions, wishes.rated)))


def _report(
    sessions: Sequence[Session],
    suffix: str,
    painter: Callable[[], Painter],
    pairs: _Pairs,
    wishes: Wishes,
) -> str:
    is_plain = len(sessions) == 1 and not pairs and wishes == NO_WISHES
    if suffix == ".html" and is_plain and is_check(sessions[0].settings):
        from .check_page import to_check_page

        return to_check_page(sessions[0])
    from .content import Report
    from .html import to_html
    from .markdown import to_markdown

    if not sessions:
        raise PeakscopeError("A report needs a session. Add one, or export a picture.")
    report = Report(_chosen(sessions, wishes), pairs, wishes.rated, wishes.title)
    return to_markdown(report) if suffix == ".md" else to_html(report, painter())


def _refuse_extras(wishes: Wishes, kind: str) -> None:
    if wishes.rated or wishes.title or wishes.size:
        what = "ratings" if wishes.rated else "a title" if wishes.title else "a size"
        raise PeakscopeError(
            f"There is no place for {what} in {kind}. Export a report or a picture."
        )


def _chosen(sessions: Sequence[Session], wishes: Wishes) -> Sequence[Session]:
    if not wishes.tests:
        return sessions
    from ...analysis.compare.comparing import narrowed
    from ...analysis.compare.lineup import Lineup

    lineup = Lineup(sessions)
    tests = set(wishes.chosen(lineup.tests))
    if HEADLINES in wishes.tests:
        tests.update(measure.info.id for measure in lineup.measures)
    return [narrowed(session, tests) for session in sessions]
