"""`compare`, and the verdicts of an experiment."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from ..core.analysis.compare import Comparison, PairComparison, Row, Verdict, compare
from ..core.analysis.compare_sentences import describe_change, describe_interval
from ..core.analysis.labels import dotted, run_labels
from ..core.analysis.noise_learning import library_noise
from ..core.benchmarks.registry import describe
from ..core.errors import PeakscopeError
from ..core.session.model import Session, Status
from ..core.units import format_value
from . import terminal
from .result_tables import print_reasons
from .status import ExitStatus
from .streams import print_json
from .summary import print_remarks
from .terminal import ACCENT, BAD, GOOD, MUTED, WARNING, left, right, text

_TONES = {Verdict.FASTER: GOOD, Verdict.SLOWER: BAD, Verdict.SAME: "", Verdict.UNCLEAR: MUTED}
# Past this many rows the changes would drown among the rest.
_MOST_ROWS = 60


def compare_sessions(
    sessions: Sequence[Session], as_json: bool, fail_on_regression: bool, every_row: bool
) -> ExitStatus:
    comparison = compare(sessions, noise=library_noise(sessions))
    if as_json:
        print_json(_describe(comparison))
    else:
        _print_comparison(comparison, every_row)
    if not fail_on_regression:
        return ExitStatus.DONE
    if comparison.has_regression:
        return ExitStatus.FAILED
    if not all(pair.rows for pair in comparison.pairs):  # a gate that judged nothing must not pass
        raise PeakscopeError(
            "Two of these runs have no figure in common, so a regression could not show. "
            "Run the same tests on both sides."
        )
    return ExitStatus.DONE


def print_experiment(session: Session) -> None:
    for label, run in zip(run_labels(session.runs), session.runs, strict=True):
        for result in run.results:
            if any(point.status is not Status.OK for point in result.points):
                terminal.subheading(label, result.test)
                print_reasons(result)
    if any(result.points for run in session.runs for result in run.results):
        _print_comparison(compare([session]), every_row=True)
    print_remarks(session)


def _print_comparison(comparison: Comparison, every_row: bool) -> None:
    for pair in comparison.pairs:
        terminal.heading(pair.title)
        _print_rows(pair, every_row or len(pair.rows) <= _MOST_ROWS)
        _print_unmatched(pair)
    if comparison.differences:
        terminal.heading("What differed in the set-up")
        terminal.table(
            [left(style=MUTED), *(left(side.label) for side in comparison.sides)],
            (
                [item.label, *(value or "–" for value in item.values)]
                for item in comparison.differences
            ),
        )
    terminal.heading("Verdict")
    for warning in comparison.warnings:
        terminal.paragraph(f"Warning: {warning}", f"bold {WARNING}")
    for pair in comparison.pairs:
        counts = (
            f"{pair.counts[verdict]} {verdict}" for verdict in Verdict if pair.counts[verdict]
        )
        terminal.subheading(pair.title, dotted(*counts))
        for sentence in pair.sentences:
            terminal.paragraph(sentence, bullet=BAD if pair.has_regression else ACCENT)
    terminal.out.print()
    noise_notes = dict.fromkeys(pair.noise_note for pair in comparison.pairs if pair.noise_note)
    for note in (*comparison.notes, *noise_notes):
        terminal.paragraph(note, MUTED)


def _print_rows(pair: PairComparison, every_row: bool) -> None:
    rows = [r for r in pair.rows if every_row or r.verdict in (Verdict.FASTER, Verdict.SLOWER)]
    for test, members in groupby(rows, key=lambda row: row.test):
        terminal.subheading(describe(test).title, test)
        terminal.table(
            [
                left(),
                right("base"),
                right("new"),
                right("change"),
                left("ratio, 95% sure", MUTED),
                left("verdict"),
            ],
            map(_cells, members),
            expendable=[4],
        )
    if hidden := len(pair.rows) - len(rows):
        terminal.out.print()
        terminal.paragraph(f"{hidden} points show no clear change; --all lists them.", MUTED)


def _cells(row: Row) -> list[str | Text]:
    tone = _TONES[row.verdict]
    return [
        row.label,
        format_value(row.base_value, row.unit),
        format_value(row.new_value, row.unit),
        text(describe_change(row.ratio), tone),
        describe_interval(row),
        text(row.verdict.value, tone),
    ]


def _print_unmatched(pair: PairComparison) -> None:
    """Only the losses: the sentences sum up what one side merely left out."""
    losses = [point for point in pair.unmatched if point.is_loss]
    if losses:
        terminal.subheading("No longer measured")
    for (test, cause, reason), points in groupby(losses, lambda p: (p.test, p.cause, p.reason)):
        labels = "; ".join(point.label for point in points)
        terminal.paragraph(f"{test} {cause.value} at {labels}: {reason}", bullet=BAD)


def _describe(comparison: Comparison) -> dict[str, object]:
    return {
        "sentences": comparison.sentences,
        "regression": comparison.has_regression,
        "rows": comparison.rows,
        "unmatched": comparison.unmatched,
        "sides": [side.label for side in comparison.sides],
        "differences": comparison.differences,
        "warnings": comparison.warnings,
        "notes": comparison.notes,
    }
