import math

import pytest
from msgspec.structs import replace

from peakscope.core.benchmarks.health import course
from peakscope.core.benchmarks.health.burn_job import BurnJob
from peakscope.core.engine.worker.sampler import Sampler
from peakscope.core.session.checks import Ending
from peakscope.core.session.equipment import Board
from peakscope.core.session.model import IncidentKind, Status
from peakscope.core.session.sensors import Sensor
from support.faulty import result_of, spoil_launch
from support.measuring import open_cpu, sabotage


def burn(device, seconds=30, **options):
    return result_of("health.burn", device, check_seconds=str(seconds), **options)


def test_a_sound_device_gets_a_full_load_and_then_a_changing_one(device, rests):
    result = burn(device)
    full, changing = result.by_series().values()
    assert (result.checks.errors, result.checks.ending) == (0, Ending.TIME)
    assert result.checks.count > 100
    assert full[-1].x <= 0.75 * 14 <= changing[0].x <= changing[-1].x <= 14
    assert {point.status for point in result.points} == {Status.OK}
    assert full[0].kernels[0].name == "burn"
    assert len(set(rests)) >= 3


def test_one_wrong_result_in_ten_thousand_launches_is_found(device, monkeypatch):
    spoil_launch(monkeypatch, 10_000)
    checks = burn(device, 86_400, stop_at_error="yes").checks
    assert (checks.errors, checks.ending) == (1, Ending.FIRST_ERROR)
    assert 9_800 < checks.count < 10_064


def test_an_error_is_counted_with_its_time_and_temperature_and_the_burn_goes_on(
    device, monkeypatch, fitted
):
    fitted[Sensor.TEMPERATURE] = lambda: 83.0
    spoil_launch(monkeypatch, 300)
    result = burn(device)
    (fault,) = result.checks.faults
    assert (fault.celsius, fault.wrong_values, result.checks.ending) == (83, 1, Ending.TIME)
    (failed,) = result.failed_points()
    assert abs(failed.x - fault.seconds) < 0.6
    assert result.had(IncidentKind.WRONG_RESULT)


def test_a_launch_that_does_nothing_is_an_error(device, monkeypatch):
    launch, launches = BurnJob.launch, []

    def forgetful(job, scale):
        launches.append(scale)
        if len(launches) != 300:
            launch(job, scale)

    monkeypatch.setattr(BurnJob, "launch", forgetful)
    assert burn(device).checks.errors == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("turn += 2", "turn += 4"),
        ("trip < TRIPS", "trip < TRIPS - 8"),
        ("atomic_inc(log + 2 * launch + 1)", ""),
    ],
)
def test_less_work_or_a_blind_checker_gives_no_figure(device, monkeypatch, old, new):
    sabotage(monkeypatch, "burn.cl", old, new)
    result = burn(device)
    assert result.had(IncidentKind.WRONG_RESULT)
    assert {point.status for point in result.points} == {Status.FAILED}


@pytest.mark.parametrize(("hot_readings", "ending"), [(3, Ending.TIME), (10**6, Ending.HEAT)])
def test_the_load_stops_at_a_critical_temperature_that_lasts(device, fitted, hot_readings, ending):
    readings = iter([70] * 10 + [110] * hot_readings)
    fitted[Sensor.HOT_SPOT] = lambda: next(readings, 90)
    board = Board(critical_celsius=((Sensor.HOT_SPOT, 110),))
    checks = burn(open_cpu(replace(device.info, board=board))).checks
    assert (checks.ending, checks.seconds < 10) == (ending, ending is Ending.HEAT)


def test_a_hot_moment_after_a_long_set_up_does_not_stop_the_load(device, fitted, monkeypatch):
    confirm, waits = BurnJob.confirmed_results, iter(range(300))

    def slow(job, scale):
        for _ in waits:
            course.time.perf_counter()
        return confirm(job, scale)

    monkeypatch.setattr(BurnJob, "confirmed_results", slow)
    readings = iter([110] * 4)
    fitted[Sensor.HOT_SPOT] = lambda: next(readings, 90)
    board = Board(critical_celsius=((Sensor.HOT_SPOT, 110),))
    card = open_cpu(replace(device.info, board=board, shares_host_memory=False))
    assert burn(card).checks.ending is Ending.TIME


@pytest.mark.parametrize(("is_card", "ending"), [(False, Ending.TIME), (True, Ending.HEAT)])
def test_only_a_processor_goes_on_after_cooling_at_rest(device, fitted, rests, is_card, ending):
    fitted[Sensor.TEMPERATURE] = lambda: 80 if rests and rests.pop() == 0.2 else 100
    board = Board(critical_celsius=((Sensor.TEMPERATURE, 100),))
    device = open_cpu(replace(device.info, board=board, shares_host_memory=not is_card))
    assert burn(device).checks.ending is ending


def test_the_load_that_draws_the_most_power_is_chosen(device, fitted, monkeypatch):
    launch, intensities = BurnJob.launch, []

    def watched(job, scale):
        intensities.append(job.turns)
        launch(job, scale)

    monkeypatch.setattr(BurnJob, "launch", watched)
    read_at = set()
    fitted[Sensor.POWER] = lambda: read_at.update(intensities[-1:]) or 10.0 * sum(intensities[-1:])
    chosen = burn(device, 100).points[0].details["intensity"]
    tried = [turns for turns in read_at if intensities.count(turns) > 20]
    assert len(tried) >= 2
    assert chosen == f"{max(tried)} flop/byte"


def test_an_hour_gives_no_more_points_than_two_minutes(device, monkeypatch):
    monkeypatch.setattr("peakscope.core.benchmarks.health.course._MOST_POINTS", 20)
    assert 15 < len(burn(device).points) <= 20


def test_the_ridge_is_found_where_one_group_takes_much_of_a_sample(device, monkeypatch):
    units, ridge = 16, 24

    def seconds(sampler, job, scale, lead_in):
        """A wide device takes as long for one group as for one on every unit."""
        waves = job.work(scale) / (4 * job._block_words * job.turns) / units
        return 1e-5 * max(math.ceil(waves) * job.turns, waves * ridge)

    monkeypatch.setattr(Sampler, "_once", seconds)
    wide = open_cpu(replace(device.info, compute_units=units))
    assert burn(wide, 5, sample_ms="5").points[0].details["intensity"] == f"{ridge} flop/byte"
