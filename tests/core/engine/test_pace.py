from peakscope.core.engine.pace import Pace


def test_a_slow_start_lengthens_the_estimate():
    assert Pace({"first": 10, "second": 90}).update("second", 0, 10) == (0.1, 90)
    assert Pace({"first": 10, "second": 90}).update("second", 0, 28) == (0.1, 180)


def test_a_pause_within_a_step_does_not_stretch_the_later_ones():
    pace = Pace({"compiling": 20, "tests": 55})
    assert pace.update("compiling", 0, 0) == (0, 75)
    assert pace.update("compiling", 0, 4) == (0, 30 + 55)
    assert pace.update("tests", 0, 48)[1] == 2 * 55
