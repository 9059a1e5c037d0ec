"""A fleet as JSON, CSV, JUnit or one HTML file. None needs a toolkit, so a head node will do."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ...analysis.fleet.model import Fleet, Member, Norm, PeerGroup
from ...analysis.grouping import grouped
from ...analysis.phrases import dotted, local_time
from ...analysis.setup import DRIVER
from ...library.destination import Destination
from .. import fleet as words
from ..columns import Table
from .csv import csv_text
from .formats import format_of
from .html import fill_template
from .junit import JUnitCase, Outcome, Suite, to_junit

FLEET_FORMATS = {".html": "Web page", ".csv": "Table", ".xml": "JUnit"}
# The shares of the median that a strip spans. A figure beyond them sits at its end.
_DEVICE_SPAN, _WIDE_SPAN = (0.8, 1.1), (0.0, 1.5)
_MOST_DOTS = 400


def export_fleet(fleet: Fleet, path: Path, suffix: str = "") -> str:
    """In the format of `suffix`, or of the file's name. Gives the notice of what it replaced."""
    encode = _ENCODERS[suffix or format_of(path, FLEET_FORMATS)]
    with closing(Destination(path, room=0)) as destination:
        destination.write(encode(fleet))
    return destination.notice


def describe_fleet(fleet: Fleet) -> dict[str, object]:
    return {
        "sentence": words.lead(fleet),
        "machines": [*map(_describe_member, fleet.members)],
        "groups": [
            {
                "title": group.title,
                "devices": len(group.members),
                "headlines": [*map(_describe_norm, group.norms)],
            }
            for group in fleet.groups
        ],
        "notes": fleet.notes,
    }


def _describe_member(member: Member) -> dict[str, object]:
    return {
        "machine": member.machine,
        "file": member.file,
        "device": member.device,
        "outlier": member.is_outlier,
        "reasons": [reason.text for reason in member.reasons],
        "causes": list(dict.fromkeys(reason.cause for reason in member.reasons)),
        "warnings": [caution.text for caution in member.cautions],
        "compared": member.is_compared,
        "id": member.origin.id,
        "started": member.started,
        "group": member.group,
        "figures": [
            {
                "label": each.label,
                "value": value,
                "unit": each.unit,
                "share": member.shares.get(each),
            }
            for each, value in member.figures.items()
        ],
        "differences": [
            {"label": label, "value": own, "usual": usual}
            for label, (own, usual) in member.differences.items()
        ],
    }


def _describe_norm(norm: Norm) -> dict[str, object]:
    return {
        "label": norm.measure.label,
        "unit": norm.measure.unit,
        "revision": norm.measure.revision,
        "median": norm.median,
        "spread": norm.spread,
        "bound": words.bound_value(norm),
    }


def _to_csv(fleet: Fleet) -> bytes:
    headlines = dict.fromkeys((m.label, m.unit) for each in fleet.members for m in each.figures)
    facts: dict[str, Callable[[Member], str]] = {
        "machine": lambda member: member.machine,
        "file": lambda member: member.file,
        "device": lambda member: member.device,
        "outlier": lambda member: "yes" if member.is_outlier else "no",
        "reasons": lambda member: " ".join(reason.text for reason in member.reasons),
        "warnings": lambda member: " ".join(caution.text for caution in member.cautions),
        "differences": lambda member: words.differences(member, None),
        "group": lambda member: member.group,
        "id": lambda member: member.origin.id,
        "started": lambda member: member.started.isoformat() if member.started else "",
        "driver": lambda member: member.setup.get(DRIVER, ""),
    }

    def figures(member: Member) -> list[float | None]:
        own = {(m.label, m.unit): (v, member.shares.get(m)) for m, v in member.figures.items()}
        pairs = (own.get(headline, (None, None)) for headline in headlines)
        return [cell for value, share in pairs for cell in (value, share and round(share, 4))]

    titles = [t for label, unit in headlines for t in (f"{label} ({unit})", f"{label} share")]
    rows = ([*(get(each) for get in facts.values()), *figures(each)] for each in fleet.members)
    return csv_text([[*facts, *titles], *rows]).encode()


def _to_junit(fleet: Fleet) -> bytes:
    def case(member: Member) -> JUnitCase:
        judged = Outcome.PASSED if member.is_compared else Outcome.SKIPPED
        text = words.why(member) or ("" if member.is_compared else words.NOT_COMPARED)
        lines = (text, words.differences(member, None), member.file)
        outcome = Outcome.FAILED if member.is_outlier else judged
        return JUnitCase(
            dotted(member.machine, member.device), outcome, "\n".join(filter(None, lines))
        )

    suites = grouped((member.group or "No results", case(member)) for member in fleet.members)
    return to_junit([Suite(name, cases) for name, cases in suites.items()])


class _Dot(NamedTuple):
    # Across the strip and down it, in percent.
    x: float
    y: float
    is_short: bool
    text: str


class _Strip(NamedTuple):
    dots: list[_Dot]
    median: float
    bound: float
    span: tuple[float, float]


def _strip(group: PeerGroup, norm: Norm) -> _Strip:
    measure = norm.measure
    low, high = span = _DEVICE_SPAN if norm.bound > _DEVICE_SPAN[0] else _WIDE_SPAN

    def place(share: float) -> float:
        return round(100 * min(max((share - low) / (high - low), 0), 1), 1)

    owners = [member for member in group.members if measure in member.shares]
    step = len(owners) // _MOST_DOTS + 1
    dots = [
        _Dot(
            place(each.shares[measure]), 20 + at * 37 % 61, is_short, words.read_out(each, measure)
        )
        for at, each in enumerate(owners)
        if (is_short := measure in each.short) or at % step == 0
    ]
    return _Strip(sorted(dots, key=lambda dot: dot.is_short), place(1), place(norm.bound), span)


def _to_html(fleet: Fleet) -> bytes:
    columns = [*words.member_columns(), *words.share_columns(words.headline_labels(fleet.groups))]
    times = sorted({local_time(member.started) for member in fleet.members} - {""})
    page = fill_template(
        "fleet.html",
        fleet=fleet,
        words=words,
        strip=_strip,
        everyone=Table(columns, fleet.members),
        period=" to ".join(dict.fromkeys(times[:1] + times[-1:])),
        file_name=lambda member: Path(member.file).name,
    )
    return page.encode()


_ENCODERS = {".html": _to_html, ".csv": _to_csv, ".xml": _to_junit}
