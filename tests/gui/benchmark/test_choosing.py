"""The sidebar, its dialogs, and what is remembered."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QWidget

from peakscope.core.benchmarks.info import BenchmarkInfo, Option
from peakscope.core.benchmarks.presets import PRESETS
from peakscope.core.benchmarks.registry import benchmark_infos, benchmark_of
from peakscope.core.engine.discovery import Discovery
from peakscope.core.session.description import Group, PlotKind
from peakscope.core.session.model import Settings
from peakscope.gui.benchmark import benchmark_tree
from peakscope.gui.benchmark.device_list import device_key
from peakscope.gui.shell.pages import Page
from peakscope.gui.shell.preferences import Preferences, preferences_path
from peakscope.gui.style.theme import Appearance, keep_apart, source_colour, theme
from support.recording import cuda_card
from support.window import (
    activate,
    banners,
    choosing,
    click,
    labels,
    named,
    on_dialog,
    retype,
    shown,
)


def toggle(tree, item):
    tree.setCurrentItem(item)
    QTest.keyClick(tree, Qt.Key.Key_Space)


def test_presets_tick_their_tests_and_change_the_estimate(open_window, wait):
    sidebar = open_window().benchmark.sidebar
    wait(lambda: "about" in sidebar.run_button.text())
    quick = sidebar.run_button.text()
    click(sidebar, "Standard")
    assert sidebar.settings() == Settings(preset="standard")
    assert tuple(info.id for info in sidebar.tree.wanted()) == PRESETS["standard"].tests
    wait(lambda: "about" in sidebar.run_button.text())
    assert sidebar.run_button.text() != quick


def test_run_says_what_it_lacks(open_window):
    sidebar = open_window(choosing("compute.fp32")).benchmark.sidebar
    toggle(sidebar.tree, sidebar.tree.item_of("compute.fp32"))
    assert (sidebar.run_button.text(), sidebar.run_button.isEnabled()) == ("Tick a test", False)
    for box in shown(sidebar, QCheckBox):
        box.setChecked(False)
    assert (sidebar.run_button.text(), sidebar.can_run) == ("Tick a device", False)


def test_a_test_that_the_device_lacks_gives_its_reason_and_stays_unticked(open_window):
    sidebar = open_window().benchmark.sidebar
    reason = benchmark_of("compute.matrix").unsupported(sidebar.devices.ticked()[0])
    if reason is None:
        pytest.skip("this device has matrix units")
    item = sidebar.tree.item_of("compute.matrix")
    toggle(sidebar.tree, item)
    assert reason in labels(sidebar)
    toggle(sidebar.tree, item.parent())
    tests = sidebar.settings().tests
    assert "compute.int32" in tests and "compute.matrix" not in tests


def test_a_new_benchmark_and_its_option_appear_with_no_edit(open_window, monkeypatch):
    new = BenchmarkInfo(
        id="memory.scatter",
        title="Scatter",
        explanation="Writes all over the place.",
        group=Group.BANDWIDTH,
        plot=PlotKind.WIDTHS,
        unit="GB/s",
        options=(Option("stride", "Stride", "Words between writes.", bounds=(1, 64)),),
    )
    monkeypatch.setattr(
        benchmark_tree, "benchmark_infos", lambda kernels: [*benchmark_infos(), new]
    )
    monkeypatch.setattr(benchmark_tree, "benchmark_of", lambda *_: benchmark_of("launch"))
    sidebar = open_window().benchmark.sidebar
    sidebar.tree.setCurrentItem(sidebar.tree.item_of(new.id))
    assert new.explanation in labels(sidebar)
    QTest.keyClick(sidebar.tree, Qt.Key.Key_Space)

    def fill_in(dialog):
        retype(named(dialog, "Stride"), "65")
        click(dialog, "Apply")
        assert "1 to 64" in banners(dialog)
        retype(named(dialog, "Stride"), " 08")
        retype(named(dialog, "Build options"), "-DX=1")
        QTest.keyClick(dialog, Qt.Key.Key_Return)

    on_dialog(fill_in)
    click(sidebar, "Options")
    assert (sidebar.settings().options, sidebar.settings().build_options) == (
        {"stride": "8"},
        "-DX=1",
    )
    assert "stride=8" in labels(sidebar)


def test_choices_size_and_appearance_are_remembered(open_window, discovery):
    first = discovery.devices[0]
    found = Discovery(devices=[first, replace(first, position=7)])
    window = open_window(found=found)
    for box, ticked in zip(shown(window, QCheckBox), (False, True), strict=True):
        box.setChecked(ticked)
    click(window, "Thorough")
    window.set_appearance(Appearance.DARK)
    window.resize(window.width(), 600)
    window.close()
    window.set_appearance(Appearance.LIGHT)

    again = open_window(found=found)
    assert again.benchmark.sidebar.devices.ticked() == [found.devices[1]]
    assert again.benchmark.sidebar.settings().preset == "thorough"
    assert again.height() == 600 and theme().is_dark


@pytest.mark.parametrize("content", [b"", b'{"settings": {"preset": 3}}', b"\xff\x00["])
def test_damaged_settings_give_a_message_and_defaults(open_window, content):
    preferences_path().parent.mkdir()
    preferences_path().write_bytes(content)
    window = open_window()
    assert str(preferences_path()) in banners(window)
    assert window.benchmark.sidebar.can_run
    window.close()
    assert banners(open_window()) == ""


def test_settings_of_another_version_fall_back(open_window):
    stale = Settings(preset="gone", tests=("gone.too",), options={"gone": "1"})
    sidebar = open_window(Preferences(settings=stale, devices=["gone"])).benchmark.sidebar
    assert sidebar.settings() == Settings() and sidebar.can_run


def test_no_device_shows_the_doctor(open_window, wait):
    window = open_window(found=Discovery(problems=["The driver broken.icd crashed."]))
    assert window.pages.current is Page.DOCTOR
    wait(lambda: "broken.icd" in labels(window) and "OpenCL loader" in labels(window))
    click(window, "Back")
    assert not window.benchmark.sidebar.run_button.isEnabled()


def test_a_culprit_driver_is_named_and_device_names_stay_text(open_window, discovery):
    device = replace(discovery.devices[0], name="<img src=x> & co")
    window = open_window(found=Discovery(devices=[device], problems=["<b>bad.icd</b> hung."]))
    assert banners(window) == "<b>bad.icd</b> hung."
    assert window.benchmark.sidebar.can_run
    seen = []
    on_dialog(lambda dialog: seen.append(labels(dialog)))
    named(window, "Details of <img src=x> & co").click()
    assert device.name in seen[0] and device.driver in seen[0]


def test_tab_goes_down_the_sidebar_and_every_stop_has_a_name(open_window):
    window = open_window()
    activate(window)
    sidebar, stops = window.benchmark.sidebar, []
    assert window.focusWidget() is sidebar.run_button
    while sidebar.run_button not in stops:
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        stops.append(window.focusWidget())
    for stop in stops:
        assert stop.accessibleName() or (isinstance(stop, QAbstractButton) and stop.text()), stop
    inside = [stop for stop in stops if sidebar.isAncestorOf(stop)]
    heights = [QWidget.mapTo(stop, window, stop.rect().center()).y() for stop in inside]
    assert heights == sorted(heights)
    assert sidebar.tree in inside and shown(sidebar, QCheckBox)[0] in inside


def test_the_sidebar_describes_a_preset_only_while_its_tests_are_ticked(open_window):
    sidebar = open_window().benchmark.sidebar
    quick = PRESETS["quick"].explanation
    assert quick in labels(sidebar)
    toggle(sidebar.tree, sidebar.tree.item_of("launch"))
    sidebar.tree.explained.emit("")  # the pointer leaves
    assert quick not in labels(sidebar) and "Your own choice" in labels(sidebar)
    assert "Your own choice" in labels(open_window(choosing("launch")).benchmark.sidebar)
    click(sidebar, "Quick")
    assert quick in labels(sidebar)


def test_a_card_with_two_back_ends_is_listed_once_and_offers_the_choice(open_window):
    cuda = cuda_card()
    opencl = replace(cuda, backend="opencl", platform="NVIDIA CUDA")
    sidebar = open_window(found=Discovery([opencl], twins=[cuda])).benchmark.sidebar
    assert (sidebar.devices.count, sidebar.chosen_devices()) == (1, [opencl])
    click(sidebar, "Both")
    assert sidebar.chosen_devices() == [opencl, cuda]
    sidebar.set_devices(Discovery([opencl]))
    assert (sidebar.backends.isVisible(), sidebar.chosen_devices()) == (False, [opencl])


def test_the_devices_differ_in_colour_from_the_start_and_keep_theirs(open_window, discovery):
    # Seven devices for six usual colours, so two would share one.
    devices = [replace(discovery.devices[0], position=number) for number in range(7)]
    open_window(found=Discovery(devices=devices))
    keys = [device_key(device) for device in devices]
    colours = [source_colour(key) for key in keys]
    assert len(set(colours)) == len(devices)
    for key in keys:
        keep_apart([key, *"ABCDEFG"])
    assert [source_colour(key) for key in keys] == colours
