"""The units that results are stored in. All are decimal."""

import re

GFLOPS = "GFLOPS"
GIOPS = "GIOPS"
GBPS = "GB/s"
SECONDS = "s"
MICROSECONDS = "us"
NANOSECONDS = "ns"
# Of charts only.
RATIO = "×"

CELSIUS = "°C"
WATTS = "W"
MEGAHERTZ = "MHz"
PERCENT = "%"
VOLTS = "V"
RPM = "RPM"
SENSOR_UNITS = frozenset({CELSIUS, "°F", WATTS, MEGAHERTZ, PERCENT, VOLTS, RPM})

# Units of x.
WIDTH = "width"
BYTES = "bytes"
OPS_PER_BYTE = "ops/byte"
SIZE_N = "N"
ITERATION = "iteration"
# Of a log that gives no times.
ROW = "row"

# Sizes such as 4096 are known by sight.
_GROUPED_FROM = 10_000
_RATES = frozenset({GFLOPS, GIOPS, GBPS})
_ANY_RATE = re.compile(r".+/s|[kKMGTP]?(?:FLOPS|I?OPS|[bBf]ps|FPS)")
_PER_SECOND = {SECONDS: 1.0, "ms": 1e3, MICROSECONDS: 1e6, NANOSECONDS: 1e9}
SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0}


def higher_is_better(unit: str) -> bool | None:
    """True for a rate of anything, False for a time, and None for a unit that is neither."""
    if unit in SECONDS_IN:
        return False
    return True if _ANY_RATE.fullmatch(unit) else None


def figure(unit: str, work: float, seconds: float) -> float:
    """`work` operations, bytes or events in `seconds`, as a rate or as the time of one."""
    if unit in _RATES:
        return work / seconds / 1e9
    return seconds / work * _PER_SECOND[unit]


def format_value(value: float, unit: str) -> str:
    """Three significant digits in the handiest multiple: "66.0 TFLOPS", "22.1 µs"."""
    if unit in _RATES and value >= 999.5:
        value, unit = value / 1000, "T" + unit[1:]
    elif unit in _PER_SECOND and value > 0:
        seconds = value / _PER_SECOND[unit]
        unit = next((u for u, per in _PER_SECOND.items() if seconds * per >= 0.9995), NANOSECONDS)
        value = seconds * _PER_SECOND[unit]
    size = abs(value)
    if 0 < size < 0.9995 or size >= 1e12:
        number = f"{value:#.3g}"
    else:
        number = f"{value:,.{0 if size >= 99.95 else 1 if size >= 9.995 else 2}f}"
    if unit == PERCENT:
        return f"{number}%"
    return f"{number} {'µs' if unit == MICROSECONDS else unit}".rstrip()


def format_share(share: float) -> str:
    """ "96%", but "98.9%" and "100.4%": a whole "100%" would claim that a limit was met."""
    percent = round(share * 100, 1)
    return f"{percent:.1f}%" if 0 < abs(percent - 100) < 2 else f"{share:.0%}"


def format_bytes(count: float) -> str:
    """Sizes, unlike rates, are binary: "32 MiB"."""
    prefixes = ("B", "KiB", "MiB", "GiB", "TiB")
    power = next((p for p in range(len(prefixes)) if count < 1024 ** (p + 1)), len(prefixes) - 1)
    return f"{round(count / 1024**power, 1):g} {prefixes[power]}"


def format_x(x: float, x_unit: str) -> str:
    if x_unit == BYTES:
        return format_bytes(x)
    number = f"{x:.10g}"
    if x_unit in (WIDTH, ITERATION, ROW):
        return f"{x_unit} {number}"
    if x_unit == SIZE_N:
        return f"N = {x:,.10g}" if x >= _GROUPED_FROM else f"N = {number}"
    return f"{number} {x_unit}".rstrip()
