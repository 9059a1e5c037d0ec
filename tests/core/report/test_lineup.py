"""Different devices side by side."""

from msgspec.structs import replace

from peakscope.core.analysis.compare.lineup import Lineup
from peakscope.core.hardware import catalogue
from peakscope.core.library.references import find_rating
from peakscope.core.report.lineup import leaders, lineup_charts, lineup_table
from peakscope.core.session.model import IncidentKind, Status, Tool
from support.sessions import (
    ACME,
    CPU,
    absent,
    after_incident,
    point,
    quick,
    result,
    run_of,
    session_of,
    widths,
)


def card(name, *results, **fields):
    return session_of(run_of(*results, device=replace(ACME, name=name)), **fields)


def bars(lineup, label="FP32", most=None):
    """Each name with what is written beside it, from the top."""
    (chart,) = lineup_charts(lineup, [m for m in lineup.measures if m.label == label], most)
    texts = {item.x: item.text for c in chart.curves for item in (*c.marks, *c.gaps)}
    return [(name, texts[place]) for place, name in enumerate(chart.x.categories)], chart


def test_rates_sort_down_and_times_up():
    def both(name, gflops, microseconds):
        launch = result("launch", "", [point(None, microseconds, "us", "round trip")])
        return card(name, widths(value=gflops), launch)

    lineup = Lineup([both("Ant", 100, 30), both("Bee", 300, 20), both("Cat", 200, 10)])
    assert bars(lineup)[0] == [("Bee", "300 GFLOPS"), ("Cat", "200 GFLOPS"), ("Ant", "100 GFLOPS")]
    times, chart = bars(lineup, "Launch")
    assert [name for name, _ in times] == ["Cat", "Bee", "Ant"]
    assert "lower is better" in chart.title
    assert leaders(lineup) == "Ahead by 5% or more: Bee in FP32; Cat in Launch."
    within_a_hosts_noise = Lineup([both("Ant", 100, 13), both("Bee", 130, 10)])
    assert leaders(within_a_hosts_noise) == "Ahead by 5% or more: Bee in FP32."


def test_neither_a_hair_nor_a_rating_makes_a_leader():
    sessions = [card("Ant", widths(value=100)), card("Bee", widths(value=101))]
    assert leaders(Lineup(sessions, [find_rating("RTX 4090")])) == ""


def test_a_missing_figure_is_a_gap_with_its_reason():
    none = result("compute.fp32", "width", [absent(1, Status.UNSUPPORTED, "No floats here.")])
    sessions = [card("Ant", none), card("Bee", widths("compute.fp64")), card("Cat", widths())]
    assert bars(Lineup(sessions))[0][1:] == [
        ("Ant", "unsupported: No floats here."),
        ("Bee", "not measured"),
    ]


def test_a_figure_that_is_no_plain_measurement_is_marked():
    sessions = [
        card("Ant", after_incident(widths(value=400))),
        card("Bee", after_incident(widths(value=300), IncidentKind.WRONG_RESULT)),
        card("Cat", widths(value=200), tool=Tool(name="clpeak")),
        card("Dog", widths(value=100)),
    ]
    lineup = Lineup(sessions, [find_rating("RTX 4090")])
    shown, chart = bars(lineup)
    assert [text for _, text in shown] == [
        "82.6 TFLOPS (rated)",
        "400 GFLOPS (disturbed)",
        "300 GFLOPS (unverified)",
        "200 GFLOPS (clpeak)",
        "100 GFLOPS",
    ]
    assert [mark.x for curve in chart.curves if curve.is_hollow for mark in curve.marks] == [0]
    assert {"Ant (disturbed)", "Dog"} <= {row[0] for row in lineup_table(lineup).rows}


def test_sessions_of_one_device_are_told_apart_and_name_it():
    sessions = [quick(name="before"), quick(name="after"), card("Ant", widths())]
    labels = [entrant.label for entrant in Lineup(sessions).entrants]
    assert labels == ["NVIDIA H200 · before", "NVIDIA H200 · after", "Ant"]


def test_another_card_on_one_bench_is_mixed_but_a_lost_card_is_not():
    def bench(*devices):
        return session_of(*(run_of(widths(), device=device) for device in devices))

    assert Lineup([bench(CPU, ACME), bench(CPU, replace(ACME, name="Bee"))]).is_mixed
    assert not Lineup([bench(CPU, ACME), bench(CPU)]).is_mixed


def test_a_shortened_chart_keeps_both_ends_and_says_so():
    lineup = Lineup([card(f"Card {n}", widths(value=n)) for n in range(1, 41)])
    assert len(bars(lineup)[0]) == 40
    shown, chart = bars(lineup, most=4)
    assert [name for name, _ in shown] == ["Card 40", "Card 39", "Card 2", "Card 1"]
    assert "of 40" in chart.notes[0]


def test_every_rating_is_found_by_the_name_that_is_offered_for_it():
    assert all(find_rating(entry.name) is entry for entry in catalogue.entries())
