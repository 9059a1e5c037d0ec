"""An axis with a range and round ticks. Its places run from 0 to 1 across the unzoomed plot."""

import itertools
import math
from collections.abc import Sequence
from datetime import datetime

from ...core import units
from ...core.analysis.charts.chart import Axis, Scale

# An imported table may hold any number, and differences of larger ones overflow.
_HUGE = 1e100
_DAY = 86400.0
# The label says all there is to say about these.
_UNSPOKEN_UNITS = (units.WIDTH, units.BYTES, units.SIZE_N, units.ITERATION, units.RATIO, "")

# A place from 0 to 1, and its label.
Tick = tuple[float, str]
_SLACK = 1e-9
_MANTISSAS = ((1, 2, 5), (1, 3), (1,))
_FEWEST = 2


class Ruler:
    def __init__(self, axis: Axis, values: Sequence[float], margins: tuple[float, float]) -> None:
        """`margins` are left free below and above the values, as shares of their range."""
        self.axis = axis
        self._is_log = axis.scale in (Scale.LOG2, Scale.LOG10)
        are_counts = not axis.unit and all(value % 1 == 0 for value in values)
        self._is_whole = are_counts or axis.unit == units.ITERATION
        if axis.scale is Scale.CATEGORY:
            self._low, self._high = -0.5, max(len(axis.categories), 1) - 0.5
        else:
            self._low, self._high = self._range(values, margins)
        self._unit, self._factor = self._handiest_unit()

    @property
    def title(self) -> str:
        if self.axis.unit in _UNSPOKEN_UNITS or self._unit == self.axis.label:
            return self.axis.label
        return f"{self.axis.label} ({self._unit})".lstrip()

    def place(self, value: float) -> float:
        return (self._straight(value) - self._low) / (self._high - self._low)

    def value(self, place: float) -> float:
        straight = self._low + place * (self._high - self._low)
        return 10**straight if self._is_log else straight

    def number(self, value: float) -> str:
        """A figure in the unit of the title."""
        return units.format_value(value / self._factor, "")

    def ticks(self, start: float, end: float, room: int) -> list[Tick]:
        """For the places from `start` to `end`. `room` is the most that fit."""
        low, high = self.value(start), self.value(end)
        match self.axis.scale:
            case Scale.CATEGORY:
                shown = [(i, n) for i, n in enumerate(self.axis.categories) if low <= i <= high]
                stride = max(1, math.ceil(len(shown) / max(room, 1)))
                return [(self.place(index), name) for index, name in shown[::stride]]
            case Scale.DATE:
                return self._date_ticks(low, high, room)
            case Scale.LOG2:
                values = _binary_ticks(low, high, room, self.axis.unit)
            case Scale.LOG10:
                values = _decimal_ticks(low, high, room)
            case Scale.LINEAR:
                values = _linear_ticks(low, high, room, whole=self._is_whole)
        return [(self.place(value), self._label(value)) for value in values]

    def _straight(self, value: float) -> float:
        value = max(1 / _HUGE if self._is_log else -_HUGE, min(value, _HUGE))
        return math.log10(value) if self._is_log else value

    def _range(self, values: Sequence[float], margins: tuple[float, float]) -> tuple[float, float]:
        straight = [self._straight(value) for value in values] or [1.0]
        from_zero = self.axis.from_zero and not self._is_log
        low, high = min(straight), max(straight)
        if from_zero:
            low, high = min(low, 0.0), max(high, 0.0)
        if high - low <= max(abs(high) * 1e-9, 1 / _HUGE):
            is_date = self.axis.scale is Scale.DATE
            reach = max(abs(high) * 1e-6, _DAY) if is_date else max(abs(high) * 0.1, 0.5)
            low, high = (low if from_zero else low - reach), high + reach
        span = high - low
        below = 0.0 if from_zero and low == 0 else span * margins[0]
        return low - below, high + span * margins[1]

    def _handiest_unit(self) -> tuple[str, float]:
        """TFLOPS in place of thousands of GFLOPS, as on the cards, and what to divide by."""
        unit = self.axis.unit
        if units.higher_is_better(unit) is None:
            return unit, 1.0
        top = self.value(0.5 if self._is_log else 0.75)
        if not 1e-9 < top < 1e9 or (unit == units.SECONDS and self._low < 0 < 1 <= self._high):
            return unit, 1.0
        number, _, handiest = units.format_value(top, unit).partition(" ")
        return handiest, 10.0 ** round(math.log10(top / float(number.replace(",", ""))))

    def _label(self, value: float) -> str:
        if self.axis.unit == units.BYTES and value >= 0:
            return units.format_bytes(value)
        sign = units.RATIO if self.axis.unit == units.RATIO else ""
        return _tick_number(value / self._factor) + sign

    def _date_ticks(self, low: float, high: float, room: int) -> list[Tick]:
        span = high - low
        step, form = (
            (_DAY, "%d %b %Y" if span > 300 * _DAY else "%d %b")
            if span > 3 * _DAY
            else (3600.0 if span > 3 * 3600 else 60.0, "%d %b %H:%M")
        )
        try:
            offset = datetime.fromtimestamp(low).astimezone().utcoffset()
            shift = offset.total_seconds() if offset else 0.0  # days begin at local midnight
            counts = _linear_ticks((low + shift) / step, (high + shift) / step, room, whole=True)
            times = [count * step - shift for count in counts] or [(low + high) / 2]
            return [(self.place(t), datetime.fromtimestamp(t).strftime(form)) for t in times]
        except (OverflowError, OSError, ValueError):  # a date beyond this system's calendar
            return []


def _linear_ticks(low: float, high: float, room: int, *, whole: bool = False) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    if not high > low:
        return [low]
    first_power = math.floor(math.log10((high - low) / (room + 1)))
    for power in itertools.count(max(first_power, 0) if whole else first_power):
        for mantissa in _MANTISSAS[0]:
            step = float(f"{mantissa}e{power}")
            counts = range(math.ceil(low / step - _SLACK), math.floor(high / step + _SLACK) + 1)
            if len(counts) <= max(room, _FEWEST):
                return [float(f"{count * mantissa}e{power}") for count in counts]
    raise AssertionError("a wide enough step always fits")


def _decimal_ticks(low: float, high: float, room: int) -> list[float]:
    """1, 2 and 5 times the powers of ten, thinned until they fit."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    choices = itertools.chain(
        ([float(f"{m}e{p}") for p in powers for m in mantissas] for mantissas in _MANTISSAS),
        ([float(f"1e{p}") for p in powers if p % stride == 0] for stride in itertools.count(2)),
    )
    fitting = (_within(ticks, low, high) for ticks in choices)
    ticks = next(ticks for ticks in fitting if len(ticks) <= max(room, _FEWEST))
    return ticks if len(ticks) >= _FEWEST else _linear_ticks(low, high, room)


def _binary_ticks(low: float, high: float, room: int, unit: str) -> list[float]:
    """Powers of two. Where some are left out, 1 and then 1 MiB stay if they are in range."""
    every = range(math.ceil(math.log2(low) - _SLACK), math.floor(math.log2(high) + _SLACK) + 1)
    if len(every) < _FEWEST:
        return _linear_ticks(low, high, room)
    anchor = next((power for power in (0, 20, 10) if power in every), every[0])
    # People measure sizes that are powers of 4 or 16. A stride of 5 meets every KiB, MiB and GiB.
    strides = itertools.chain((1, 2, 4 if unit == units.SIZE_N else 3), itertools.count(5, 5))
    choices = ([p for p in every if (p - anchor) % stride == 0] for stride in strides)
    return [2.0**power for power in next(c for c in choices if len(c) <= max(room, _FEWEST))]


def _tick_number(value: float) -> str:
    """Without an exponent wherever that is short enough to read."""
    if value and not 1e-5 <= abs(value) < 1e10:
        return f"{value:.4g}"
    return f"{value:,.8f}".rstrip("0").rstrip(".")


def _within(ticks: list[float], low: float, high: float) -> list[float]:
    return [tick for tick in ticks if low * (1 - _SLACK) <= tick <= high * (1 + _SLACK)]
