"""A line-up of devices as a table, sorted bars and words."""

from collections.abc import Iterable

from ..analysis.charts.chart import Axis, Chart
from ..analysis.charts.ranked import Bar, ranked_chart
from ..analysis.compare import lineup as words
from ..analysis.compare.lineup import Entrant, Figure, Lineup, Measure
from ..analysis.grouping import grouped
from ..analysis.labels import device_facts, tool_name
from ..analysis.phrases import counted, dotted, listed, local_time
from ..analysis.ratings.peaks import AT_BEST, RATED
from ..analysis.ratings.standing import TOO_HIGH, TOO_LOW
from ..hardware.runtimes import Handicap
from ..session.model import Status
from ..units import format_value
from .columns import Column, Table, Tone

# A table may have thousands of columns.
_MOST_CHARTS = 24
# A smaller one may be noise.
_CLEAR_LEAD = 1.05
# One card's transfers and launches range by a third from run to run.
_CLEAR_LEAD_WITH_THE_HOST = 1.5
_MEANINGS = {
    RATED: "the maker's figure, not a measured one",
    AT_BEST: "it depends on the computer's power or memory",
    words.DISTURBED: "another program took a share, so it may be too low",
    words.UNVERIFIED: "a kernel of this test gave a wrong result",
    words.CUT_SHORT: "the test did not finish",
    words.OLDER_METHOD: "measured by an earlier revision of the test",
    TOO_LOW: "far below what a sound device of its kind reaches",
    TOO_HIGH: "more than the hardware can do",
    Handicap.EMULATED: "the runtime emulates a GPU on the processor",
    Handicap.WITHOUT_AVX: "the runtime left the vector units unused",
}
_OTHER_TOOL = "measured by that tool's own method, and not verified"


def lineup_title(lineup: Lineup) -> str:
    labels = [entrant.label for entrant in lineup.entrants]
    if len(labels) <= 2:
        return " and ".join(labels)
    ratings = counted(len(lineup.rated), "rating") if lineup.rated else ""
    runs = counted(len(lineup.sides), "run") if lineup.sides else ""
    return f"{' and '.join(filter(None, (runs, ratings)))}, side by side"


def leaders(lineup: Lineup) -> str:
    """Who is clearly ahead in each measure, among those that were measured beyond doubt."""
    firsts = []
    for measure in lineup.measures:
        figures = lineup.figures(measure)
        sound = [
            entrant
            for entrant in lineup.ranked(measure)
            if figures[entrant].point and not figures[entrant].is_doubtful
        ]
        best = [figures[entrant].value or 0.0 for entrant in sound[:2]]
        lead = _CLEAR_LEAD_WITH_THE_HOST if measure.info.uses_host else _CLEAR_LEAD
        if len(best) > 1 and max(best) > lead * min(best):
            firsts.append((sound[0].label, measure.label))
    led = sorted(grouped(firsts).items(), key=lambda each: -len(each[1]))
    parts = [f"{label} in {listed(measures)}" for label, measures in led]
    return f"Ahead by 5% or more: {'; '.join(parts)}." if parts else ""


def lineup_warnings(lineup: Lineup) -> list[str]:
    tools = list(dict.fromkeys(session.tool.name for session in lineup.sessions))
    text = "A difference may come from their kernels and timing, and not from the devices."
    return [f"Measured by different tools, {listed(tools)}. {text}"] if len(tools) > 1 else []


def figure_text(figure: Figure, measure: Measure) -> str:
    value = "" if figure.value is None else format_value(figure.value, measure.unit)
    return f"{value} {', '.join(figure.marks)}".strip()


def lineup_table(lineup: Lineup) -> Table[Entrant]:
    """A mark that all of a row's figures share stands once, beside the device's name."""
    cells = {measure.label: lineup.figures(measure) for measure in lineup.measures}
    shared = {each: _shared_marks(f[each] for f in cells.values()) for each in lineup.entrants}

    def name(entrant: Entrant) -> str:
        return (
            f"{entrant.label} ({', '.join(shared[entrant])})" if shared[entrant] else entrant.label
        )

    def column(measure: Measure) -> Column[Entrant]:
        figures = cells[measure.label]

        def text(entrant: Entrant) -> str:
            figure = figures[entrant]
            if figure.value is None:
                return figure.marks[0]
            own = ", ".join(mark for mark in figure.marks if mark not in shared[entrant])
            return format_value(figure.value, measure.unit) + f" ({own})" * bool(own)

        return Column(
            measure.label,
            text,
            key=lambda entrant: figures[entrant].value,
            is_figure=True,
            tone=lambda entrant: figure_tone(figures[entrant]),
        )

    order = lineup.ranked(lineup.measures[0]) if lineup.measures else lineup.entrants
    return Table([Column("Device", name), *map(column, lineup.measures)], order)


def _shared_marks(figures: Iterable[Figure]) -> list[str]:
    marks = [figure.marks for figure in figures if figure.value is not None]
    return [mark for mark in marks[0] if all(mark in each for each in marks)] if marks else []


def figure_tone(figure: Figure) -> Tone:
    if figure.value is None:
        return Tone.BAD if figure.marks == (Status.FAILED,) else Tone.MUTED
    return Tone.WARNING if figure.is_doubtful else Tone.PLAIN


def meanings(lineup: Lineup, measures: Iterable[Measure]) -> list[str]:
    """Of the marks that these figures bear."""
    figures = (figure for measure in measures for figure in lineup.figures(measure).values())
    marks = dict.fromkeys(m for figure in figures if figure.value is not None for m in figure.marks)
    by_meaning = grouped((_MEANINGS.get(mark, _OTHER_TOOL), mark) for mark in marks)
    return [f"{', '.join(own)}: {meaning}." for meaning, own in by_meaning.items()]


def lineup_rows(lineup: Lineup) -> list[list[str | float | None]]:
    """For a spreadsheet: a row a device, with each figure's marks beside it."""
    measures = lineup.measures
    titles = ((f"{m.label} [{m.unit}]", f"{m.label} note") for m in measures)
    rows: list[list[str | float | None]] = [
        ["device", "driver", *(t for two in titles for t in two)]
    ]
    for entrant in lineup_table(lineup).items:
        rows.append([entrant.label, entrant.side.run.device.driver if entrant.side else ""])
        for figure in (lineup.figures(measure)[entrant] for measure in measures):
            rows[-1] += [figure.value, dotted(", ".join(figure.marks), figure.reason)]
    return rows


def lineup_charts(
    lineup: Lineup, measures: Iterable[Measure], most: int | None = None
) -> list[Chart]:
    """One for each measure that has a figure, with at `most` so many bars."""
    charts = (_chart(lineup, measure, most) for measure in list(measures)[:_MOST_CHARTS])
    return [chart for chart in charts if any(curve.marks for curve in chart.curves)]


def _chart(lineup: Lineup, measure: Measure, most: int | None) -> Chart:
    figures, info = lineup.figures(measure), measure.info
    # One card's best tensor figure may be of another number type than the next one's.
    kinds = {figure.point.series for figure in figures.values() if figure.point}
    bars = []
    for entrant, figure in figures.items():
        side, point = entrant.side, figure.point
        kind = point.series if point and len(kinds) > 1 else ""
        said, about = dotted(kind, ", ".join(figure.marks)), figure.reason
        if side and point:
            origin = dotted(tool_name(side.session.tool), local_time(side.session.started))
            facts = device_facts(side.run.device, side.label)
            about = "\n".join(filter(None, (info.point_name(*point.key), facts, origin)))
        bars.append(
            Bar(
                name=entrant.label,
                value=figure.value,
                words=f"({said})" if said and figure.value is not None else said,
                about=about,
                colour_key=side.colour_key if side else "",
                is_rated=side is None,
                key=point.key if point else ("", None),
            )
        )
    series = next(iter(kinds)) if len(kinds) == 1 else ""
    what = f"{info.title}: {series}" if series else info.title
    # The unit follows in brackets of its own.
    what = "Best figure" if measure.label == what else what.partition(" (")[0]
    return ranked_chart(
        dotted(measure.label, f"{'lower' if measure.lower_is_better else 'higher'} is better"),
        Axis(label=what, unit=measure.unit),
        bars,
        lower_is_better=measure.lower_is_better,
        notes=[" ".join(texts)] if (texts := meanings(lineup, [measure])) else [],
        test=info.id,
        most=most,
    )
