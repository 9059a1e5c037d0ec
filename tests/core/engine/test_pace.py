from peakscope.core.engine.pace import Pace


def test_a_slow_start_lengthens_the_estimate():
    assert Pace({"first": 10, "second": 90}).update("second", 0, 10) == (0.1, 90)
    assert Pace({"first": 10, "second": 90}).update("second", 0, 28) == (0.1, 180)
