"""Real builders, beside a measuring process that is this one."""

from contextlib import closing
from itertools import islice
from types import SimpleNamespace

import psutil
import pytest

from peakscope.core import load
from peakscope.core.engine.discovery import is_pocl
from peakscope.core.engine.events import Phase, PointMeasured, Progress, WentWrong
from peakscope.core.engine.messages import BuildAhead, RunTests, Working
from peakscope.core.engine.plan import make_plan
from peakscope.core.engine.run import Run
from peakscope.core.engine.worker import building_ahead, disturbance
from peakscope.core.engine.worker.building_ahead import Builders
from peakscope.core.engine.worker.disturbance import LoadWatch
from peakscope.core.engine.worker.measuring import measure
from peakscope.core.hardware.host.allotment import granted_cores
from peakscope.core.library.references import find_reference
from peakscope.core.session.model import Settings, Status
from support.measuring import cpu, open_cpu, small_plan, workers

LATER = ["memory.local", "memory.cache"]


@pytest.fixture(autouse=True)
def two_builders(monkeypatch):
    if not is_pocl(cpu()):
        pytest.skip("Of the runtimes for a CPU, only PoCL is built ahead for.")
    monkeypatch.setattr(building_ahead, "granted_cores", lambda: 2)
    monkeypatch.setattr(building_ahead, "_FEWEST_PROGRAMS", 4)


def request_for(tests, tuning):
    plan = small_plan(*tests, options={"tuning": tuning, "memory_mib": "1"})
    return plan, RunTests(cpu(), plan.settings, list(tests), 0)


def starts_builders(request):
    told = []
    Builders(open_cpu(), request, LoadWatch(cpu()), told.append).build_from(request.tests[0])
    return bool(told)


def test_the_search_finds_its_kernels_built(tmp_path, monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path / "pocl"))
    plan, request = request_for(LATER, "fresh")
    assert starts_builders(request)
    if not (built := set((tmp_path / "pocl").rglob("program.bc"))):
        pytest.skip("gap in Wine: the host's PoCL does not see a Windows process's variables")
    run = Run(plan)
    list(run.events())
    assert all(result.finished and not result.failed_points() for result in run.session.results)
    assert set((tmp_path / "pocl").rglob("program.bc")) == built


def test_a_gpus_builders_compile_each_program_once_and_take_no_memory():
    info = load(find_reference("h100")).runs[0].device
    settings = make_plan([info], Settings(preset="standard")).settings
    request, built = RunTests(info, settings, list(settings.tests), 0), []
    # It has neither buffers nor a queue.
    card = SimpleNamespace(info=info, build=lambda source, *how: built.append((source.name, how)))
    programs = building_ahead._by_program(card, request, request.tests)
    assert not built
    for share in building_ahead._shares(programs):
        building_ahead.build(card, BuildAhead(info, settings, share), lambda _: None)
    measuring = [repr(each) for each in built if each[0] != "random_words.cl"]
    assert len(measuring) == len(set(measuring)) == len(programs) > 150
    tuned = {candidate.test for program in programs for candidate in program}
    assert tuned == set(settings.tests) - {"memory.latency", "transfer", "launch"}


@pytest.mark.parametrize("killed", [False, True])
def test_nothing_is_timed_while_a_builder_lives_and_its_death_costs_nothing(killed):
    beside_builders, points, earlier = set(), {}, set(workers())

    def follow(message):
        if isinstance(message, Working) and (builders := set(workers()) - earlier):
            beside_builders.add((message.phase, len(points)))
            for builder in builders if killed else ():
                builder.kill()
        elif isinstance(message, PointMeasured):
            points[message.test, message.point.key] = message.point

    measure(open_cpu(), request_for(LATER, "fresh")[1], follow)
    assert beside_builders == {(Phase.COMPILING, 1)}  # with one first look to see meanwhile
    assert {(point.status, point.reason) for point in points.values()} == {(Status.OK, "")}


@pytest.mark.skipif(granted_cores() < 2, reason="One core builds nothing ahead.")
def test_a_measuring_process_killed_meanwhile_leaves_no_builder_and_loses_no_point():
    run, builders = Run(request_for(["memory.read", *LATER], "fresh")[0]), []
    for event in run.events():
        if isinstance(event, Progress) and "to come" in event.detail and not builders:
            [worker] = workers()
            builders = worker.children()
            worker.kill()
    assert builders
    assert not any(map(is_working, builders))
    assert all(result.finished and not result.failed_points() for result in run.session.results)


@pytest.mark.skipif(granted_cores() < 2, reason="One core builds nothing ahead.")
def test_the_bar_moves_while_the_builders_work(tmp_path, monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path / "pocl"))
    run = Run(request_for(["memory.read", *LATER], "fresh")[0])
    with closing(run.events()) as events:
        ahead = (e for e in events if isinstance(e, Progress) and "to come" in e.detail)
        first, *_, last = islice(ahead, 4)
    assert first.fraction < last.fraction


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_no_builder_starts_where_nothing_will_be_searched(monkeypatch):
    monkeypatch.setattr(LoadWatch, "was_calm", lambda *_: True)
    tests = [*LATER, "memory.latency", "launch"]

    assert not starts_builders(request_for(tests, "off")[1])
    measure(open_cpu(), request_for(LATER, "cached")[1], lambda _: None)
    assert not starts_builders(request_for(tests, "cached")[1])


@pytest.mark.real_load
def test_the_builders_are_no_other_program(monkeypatch):
    load_of_builders = []
    told = []

    def share():
        return load_of_builders.pop() if load_of_builders else 0.0

    monkeypatch.setattr(disturbance, "ProcessorShare", lambda: share)

    def follow(message):
        told.append(message)
        if isinstance(message, Working) and message.is_ahead:
            load_of_builders[:] = [1.0]

    measure(open_cpu(), request_for(LATER, "fresh")[1], follow)
    assert any(isinstance(message, Working) and message.is_ahead for message in told)
    assert not any(isinstance(message, WentWrong) for message in told)
