import dataclasses
import math
from itertools import combinations
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from peakscope.core.analysis.charts.building import charts_for, sources_of
from peakscope.core.analysis.charts.chart import Axis, Chart, Curve, Mark, Scale
from peakscope.core.analysis.compare.charts import overview_chart, ratio_charts
from peakscope.core.analysis.compare.comparing import compare
from peakscope.gui.plots.captions import legend_entries
from peakscope.gui.plots.chart_grid import ChartGrid
from peakscope.gui.plots.chart_view import ChartView
from peakscope.gui.plots.label_space import LabelSpace
from peakscope.gui.plots.look import Look
from peakscope.gui.style.colours import DARK, LIGHT
from peakscope.gui.style.theme import keep_apart, source_colour
from support.results import MARKUP, click_point, drawing_of, full_run, full_session, place_of
from support.sessions import (
    H200,
    KIB,
    MIB,
    cache_sweep,
    curve,
    ok,
    point,
    result,
    roofline,
    run_of,
    session_of,
)
from support.window import click


def chart_of(test, session=None):
    return charts_for(test, sources_of(session or full_session()))[0]


@pytest.fixture
def show(qtbot):
    def show(chart):
        view = ChartView()
        qtbot.addWidget(view)
        view.resize(480, 360)
        view.set_chart(chart)
        view.show()
        return view, drawing_of(qtbot, view)

    return show


def texts_in(view, path):
    view.save(path)
    return [node.text for node in ElementTree.parse(path).iterfind(".//{*}text")]


def test_a_picture_has_title_legend_units_and_the_reason_for_a_failure(show, tmp_path):
    view, _ = show(chart_of("compute.fp32", full_session(MARKUP + "\x1b")))
    texts = texts_in(view, tmp_path / "plot.svg")
    assert {view.chart.title, "Throughput (TFLOPS)", "Vector width", "0", "failed"} <= set(texts)
    assert any(text.startswith(MARKUP) for text in texts)
    assert "wrong answer" in " ".join(texts)


def test_an_unsupported_test_says_why(show, tmp_path):
    view, _ = show(chart_of("compute.fp64"))
    assert "no double precision" in " ".join(texts_in(view, tmp_path / "plot.svg"))


def test_bars_have_the_colour_of_their_device_in_the_window_and_in_copies(show, tmp_path):
    view, drawing = show(chart_of("memory.read"))
    colour = source_colour(view.chart.curves[0].colour_key)
    inside = place_of(drawing, 8) + QPoint(0, 60)
    assert view.canvas.grab().toImage().pixelColor(inside).name() == colour
    view.save(tmp_path / "plot.png")
    view.copy()
    for image in (QImage(str(tmp_path / "plot.png")), QGuiApplication.clipboard().image()):
        assert image.pixelColor(image.width() // 2 + 20, image.height() * 2 // 3).name() == colour
    QGuiApplication.clipboard().clear()


def test_labels_and_legend_cover_neither_each_other_nor_the_data(show):
    caches = cache_sweep([(256 * KIB, 30000), (48 * MIB, 9000), (math.inf, 4000)])
    view, drawing = show(chart_of("roofline.fp32", session_of(run_of(roofline(), caches))))
    labels = [place for place, _, _ in drawing.overlay.labels]
    assert len(labels) >= 3 and drawing.overlay.slanted and drawing.captions.legend
    roofs = {guide.label: guide for guide in view.chart.guides}
    for stretch, text, _ in drawing.overlay.slanted:
        assert drawing.overlay.guide_near(stretch.center()) is roofs[text]
    assert not any(a.intersects(b) for a, b in combinations(labels, 2))
    points = [drawing.overlay.place(spot) for spot in drawing.geometry.spots]
    assert not any(label.contains(point) for label in labels for point in points)
    assert not any(place.intersects(drawing.frame) for place, _, _ in drawing.captions.legend)


def test_hovering_reads_a_point_out_as_plain_text(show):
    view, drawing = show(chart_of("compute.fp32", full_session(MARKUP)))
    QTest.mouseMove(view.canvas.viewport(), QPoint(5, 5))
    QTest.mouseMove(view.canvas.viewport(), place_of(drawing, 4))
    assert "60.0 TFLOPS" in QToolTip.text() and "&lt;img src=x&gt;" in QToolTip.text()
    QTest.mouseMove(view.canvas.viewport(), place_of(drawing, 16))
    assert "wrong answer" in QToolTip.text()


def test_mouse_and_keyboard_choose_points(show):
    view, _ = show(chart_of("compute.fp32"))
    chosen = []
    view.point_chosen.connect(lambda test, key, series, x: chosen.append((test, x)))
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Return):
        QTest.keyClick(view, key)
    click_point(view, 8)
    assert chosen == [("compute.fp32", 2), ("compute.fp32", 8)]


def test_a_dragged_zoom_outlasts_new_figures_until_it_is_reset(show, qtbot):
    view, drawing = show(chart_of("roofline.fp32"))
    whole = dict(drawing.axes.labels)
    port, start = view.canvas.viewport(), drawing.frame.center().toPoint()
    QTest.mousePress(port, Qt.MouseButton.LeftButton, pos=start)
    for step in (30, 60, 90):
        qtbot.wait(15)  # pyqtgraph drops moves that follow each other too closely
        QTest.mouseMove(port, start + QPoint(step, -step))
    QTest.mouseRelease(port, Qt.MouseButton.LeftButton, pos=start + QPoint(90, -90))
    assert drawing.is_zoomed and drawing.axes.labels != whole
    items = set(view.canvas.scene().items())
    view.set_chart(chart_of("roofline.fp32", session_of(run_of(roofline(peak=60000)))))
    assert drawing_of(qtbot, view).is_zoomed
    assert set(view.canvas.scene().items()) == items
    click(view, "Reset zoom")
    assert not drawing.is_zoomed


def test_only_plots_in_view_are_drawn_and_marking_scrolls_to_one(qtbot):
    grid = ChartGrid()
    qtbot.addWidget(grid)
    grid.resize(900, 300)
    grid.set_charts([chart_of("memory.read")] * 9 + [chart_of("roofline.fp32")])
    grid.show()
    first, *_, last = grid.rows.views
    geometry = drawing_of(qtbot, first).geometry
    grid.set_charts([chart_of("memory.read")] * 9 + [chart_of("roofline.fp32")])
    qtbot.wait(100)
    assert last.canvas is None and first.canvas.drawing.geometry is geometry
    grid.mark("roofline.fp32", "", 64)
    assert [spot.item.x for spot in drawing_of(qtbot, last).marked] == [64]


@pytest.mark.parametrize("speed", [0.9, 40])
def test_texts_of_ranked_bars_clear_the_bars_and_the_baseline(show, speed):
    (pair,) = compare([full_session(), full_session(speed=speed)]).pairs
    _, drawing = show(overview_chart(pair))
    overlay, spots = drawing.overlay, drawing.geometry.spots
    assert len(overlay.labels) == len(spots)
    for (place, _, _), spot in zip(overlay.labels, spots, strict=True):
        assert place.left() > overlay.place(spot).x()
        across = range(int(place.left()), int(place.right()))
        assert not any(overlay.guide_near(QPointF(x, place.center().y())) for x in across)


def test_bars_of_ratios_grow_from_no_change(show):
    (pair,) = compare([full_session(), full_session(speed=0.7)]).pairs
    geometry = show(overview_chart(pair))[1].geometry
    slower = geometry.spots[0].bar
    assert slower.right() == pytest.approx(geometry.across.place(1))
    assert slower.left() == pytest.approx(geometry.across.place(0.7))


@pytest.mark.parametrize(("speed", "starts_log"), [(0.01, True), (0.5, False)])
def test_a_dwarfed_device_gets_a_log_scale_and_the_user_has_the_last_word(
    show, qtbot, tmp_path, speed, starts_log
):
    view, drawing = show(chart_of("memory.read", session_of(full_run(), full_run("CPU", speed))))

    def is_log():
        return any("log scale" in text for text in texts_in(view, tmp_path / "plot.svg"))

    assert min(spot.at.y() for spot in drawing.geometry.spots) > 0.05
    assert all((spot.bar is None) == starts_log for spot in drawing.geometry.spots)
    assert is_log() is view.log_scale.isChecked() is starts_log
    view.log_scale.trigger()
    qtbot.waitUntil(lambda: drawing.geometry.is_rescaled is not starts_log)
    assert is_log() is not starts_log
    view.set_chart(chart_of("roofline.fp32"))
    assert not view.log_scale.isEnabled()


def test_a_legend_names_each_device_and_each_series_once():
    series = ["write", "copy", "triad"]
    points = [p for name in series for p in curve([4096, 8192], [1, 2], "GB/s", series=name)]
    runs = [
        run_of(result("transfer", "bytes", points), device=replace(H200, name=name))
        for name in "AB"
    ]
    entries = legend_entries(chart_of("transfer", session_of(*runs)))
    assert [entry.text for entry in entries] == ["A", "B", *series]


def test_a_line_is_as_thick_at_any_scale(show):
    view, drawing = show(chart_of("roofline.fp32"))
    colour = source_colour(view.chart.curves[0].colour_key)
    between = (place_of(drawing, 128) + place_of(drawing, 256)) / 2
    image = QImage(view.canvas.size() * 4, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(4)
    with QPainter(image) as painter:
        area = QRectF(view.canvas.rect())
        view.canvas.scene().render(painter, area, area)
    down = [image.pixelColor(between.x() * 4, between.y() * 4 + y).name() for y in range(-20, 20)]
    assert down.count(colour) >= 5


def test_among_several_devices_a_limit_is_named_in_the_legend_and_covers_no_bar(show):
    sources = sources_of(session_of(full_run(), full_run("CPU", 0.02)))
    _, drawing = show(charts_for("memory.read", sources, {"CPU": {"memory.read": 300}})[0])
    assert "CPU: limit 300 GB/s" in [text for _, _, text in drawing.captions.legend]
    assert not any("limit" in text for _, text, _ in drawing.overlay.labels)


@pytest.mark.parametrize("colours", [LIGHT, DARK])
def test_the_bars_of_three_series_differ_in_any_colour(qapp, colours):
    chart = chart_of("memory.read")
    look = Look(chart, colours, qapp.font())
    keep_apart("abcdefgh")
    for key in "abcdefgh":
        curves = [Curve(label="", colour_key=key, marks=(), style=style) for style in range(3)]
        shades = [look.colour(each).getRgb() for each in curves]
        assert min(math.dist(*two) for two in combinations(shades, 2)) > 57


def test_on_a_log_axis_ratios_are_dots_and_a_slowdown_is_as_far_as_a_speed_up(show):
    def launches(*times):
        points = [point(None, t, "us", name) for name, t in zip("ab", times, strict=True)]
        return session_of(run_of(result("launch", "", points)))

    (chart,) = ratio_charts("launch", compare([launches(20, 20), launches(400, 1)]))
    geometry = show(chart)[1].geometry
    slower, faster = geometry.spots
    assert geometry.up.axis.scale is Scale.LOG10
    assert slower.bar is faster.bar is None
    assert (slower.at.y() + faster.at.y()) / 2 == pytest.approx(geometry.up.place(1))


def test_a_legend_does_not_repeat_its_title():
    points = [ok(KIB, 5, "GB/s", series=f"up, {route}") for route in ("pinned", "pageable")]
    chart = chart_of("transfer", session_of(run_of(result("transfer", "bytes", points))))
    entries = legend_entries(dataclasses.replace(chart, title="Transfers: up"))
    assert [entry.text for entry in entries] == ["pinned", "pageable"]


def test_each_kind_of_missing_figure_has_its_own_sign(qapp):
    def sign(status):
        image = QImage(12, 12, QImage.Format.Format_RGB32)
        image.fill("white")
        with QPainter(image) as painter:
            look.paint_gap(painter, status, QPointF(6, 6))
        return bytes(image.constBits())

    look = Look(chart_of("memory.read"), LIGHT, qapp.font())
    assert len({sign(status) for status in ("failed", "unsupported", "cancelled")}) == 3


def test_a_whisker_can_be_seen_on_a_bar_as_dark_as_text(show):
    keep_apart("abcdefgh")
    key = next(key for key in "abcdefgh" if source_colour(key, LIGHT) == LIGHT.sources[3])
    point = ok(1, 100, rounds=((50,), (100,), (101,)))
    chart = chart_of("compute.fp32", session_of(run_of(result("compute.fp32", "width", [point]))))
    curves = (dataclasses.replace(chart.curves[0], colour_key=key),)
    view, drawing = show(dataclasses.replace(chart, curves=curves, guides=()))
    view.canvas.show_chart(view.chart, LIGHT, None)
    image, inside = view.canvas.grab().toImage(), place_of(drawing, 1) + QPoint(0, 20)
    lightness = [image.pixelColor(inside + QPoint(x, 0)).lightness() for x in range(-4, 5)]
    assert max(lightness) > lightness[0] + 30


def lines(x_axis, y_axis, *xs_of_curves):
    curves = tuple(
        Curve(label=str(at), colour_key="a", marks=tuple(Mark(x=x, y=2.0) for x in xs))
        for at, xs in enumerate(xs_of_curves)
    )
    return Chart(title="It", x=x_axis, y=y_axis, curves=curves)


def test_the_largest_size_keeps_its_label_and_ratios_own_up_to_a_log_scale(show):
    sizes = Axis(label="Size", unit="N", scale=Scale.LOG2)
    ratios = Axis(label="Speed", unit="×", scale=Scale.LOG10)
    _, drawing = show(lines(sizes, ratios, [2**16, 2**20, 2**24]))
    assert drawing.axes.labels["bottom"][-1] == "16,777,216"
    assert drawing.geometry.titles == ("Size", "Speed, log scale")


def test_symbols_crowded_into_a_part_of_the_plot_leave_their_line_alone(show, monkeypatch):
    sparse, crowded, upright = range(0, 120, 20), range(120, 160), [60] * 12
    view, _ = show(lines(Axis(label="Time"), Axis(label="Speed"), sparse, crowded, upright))
    painted = set()
    monkeypatch.setattr(Look, "paint_symbols", lambda *given: painted.add(len(given[-1])))
    view.canvas.grab()
    assert {len(sparse), len(upright)} <= painted and len(crowded) not in painted


@pytest.mark.parametrize(("apart", "fits"), [(9, False), (14, True)])
def test_labels_along_neighbouring_roofs_do_not_touch(apart, fits):
    space, size = LabelSpace(QRectF(0, 0, 90, 90)), QSizeF(70, 14)
    roof = QLineF(10, 20, 80, 20)
    assert space.claim_along(roof, size)
    assert bool(space.claim_along(roof.translated(0, apart), size)) == fits
