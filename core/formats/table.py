"""Any table whose first column is x and whose other columns are series, with units in brackets."""

import re
import statistics
from collections import Counter

from .. import units
from ..errors import PeakscopeError
from ..session.hardware import DeviceInfo
from ..session.model import Point, Session, Status
from .collector import Collector, quoted
from .decimal_marks import Cell, decimal_marks, is_number, read_number
from .foreign_units import BYTES_IN, factor_to, our_unit, scaled
from .table_layout import Layout, find_layout, split_unit

_NAME_AND_UNIT = re.compile(r"(.{0,200}?) ?(?:\(([^()]*)\)|\[([^\[\]]*)\])")
_X_UNITS = {
    **dict.fromkeys(("iteration", "iterations", "iter"), units.ITERATION),
    **dict.fromkeys(("width", "vector width"), units.WIDTH),
    **dict.fromkeys(("byte", "bytes"), units.BYTES),
    **dict.fromkeys(("ops/byte", "flop/byte", "flops/byte"), units.OPS_PER_BYTE),
    "n": units.SIZE_N,
}
# In a table these are bits. Only clpeak writes GBPS for bytes.
_BIT_RATE = re.compile(r"[kKMGT]?b(?:ps|/s|/sec)")


def read(lines: list[str], origin: str) -> Session | None:
    """None if the lines hold no such table."""
    collector = Collector(origin, "Table")
    layout = find_layout(lines, collector)
    if layout is None:
        return None
    collector.session.notes = layout.title
    columns = [[(n, cells[i]) for n, cells in layout.rows] for i in range(len(layout.header))]
    figures = [[(n, split_unit(cell)[0]) for n, cell in column] for column in columns]
    marks = decimal_marks(figures, layout.delimiter, origin)
    x_unit, xs = _read_column(layout.header[0], columns[0], marks[0], collector, is_x=True)
    repeated = len(set(xs)) < len(xs)
    draft = collector.start(DeviceInfo(name="Imported table"))
    for index, name in enumerate(_series_names(layout.header[1:]), start=1):
        if not any(is_number(cell) for _, cell in figures[index]):
            _leave_out_text(name, columns[index], repeated, collector)
            continue
        unit, values = _read_column(layout.header[index], columns[index], marks[index], collector)
        samples: dict[float, list[float]] = {}
        for x, value in zip(xs, values, strict=True):
            if x is not None and value is not None:
                samples.setdefault(x, []).append(value)
        for x, repeats in samples.items():
            rounds = tuple((value,) for value in repeats) if len(repeats) > 1 else ()
            middle = (
                statistics.median([value / 2 for value in repeats]) * 2 if rounds else repeats[0]
            )
            point = Point(
                series=name, x=x, unit=unit, status=Status.OK, value=middle, rounds=rounds
            )
            draft.add("table", x_unit, point)
    if repeated:
        collector.warn("Rows with the same x count as repeats: each point is their median.")
    _note_doubts(layout, lines, collector)
    return collector.finish()


def _name_and_unit(heading: str) -> tuple[str, str]:
    found = _NAME_AND_UNIT.fullmatch(heading.replace("（", "(").replace("）", ")"))
    return (found[1], (found[2] or found[3] or "").strip()) if found else (heading, "")


def _series_names(headings: list[str]) -> list[str]:
    """Without their units, unless it is the unit that tells two apart."""
    from ..analysis.labels import numbered  # slow to import, which a refusal must not wait for

    names = [_name_and_unit(heading)[0] for heading in headings]
    counts = Counter(names)
    return numbered(
        [
            (name if name and counts[name] == 1 else heading) or f"column {number}"
            for number, (name, heading) in enumerate(zip(names, headings, strict=True), start=2)
        ]
    )


def _read_column(
    heading: str, cells: list[Cell], mark: str, collector: Collector, is_x: bool = False
) -> tuple[str, list[float | None]]:
    name, written = _name_and_unit(heading)
    written = written or next((u for _, cell in cells if (u := split_unit(cell)[1])), "")
    if not written and not is_x and len(name) > 1 and our_unit(name):
        written = name
    unit, factor = _x_unit(written or name) if is_x else _value_unit(written)
    values = []
    for line, cell in cells:
        digits, suffix = split_unit(cell)
        own_factor = factor if suffix in ("", written) else _factor(unit, suffix)
        number = read_number(digits, mark)
        value = None if number is None or own_factor is None else scaled(number, own_factor)
        if value is None and cell:
            collector.unread(line, cell, f"has no usable number under {quoted(heading)}")
        values.append(value)
    return unit, values


def _value_unit(written: str) -> tuple[str, float]:
    return (None if _BIT_RATE.fullmatch(written) else our_unit(written)) or (written, 1.0)


def _x_unit(written: str) -> tuple[str, float]:
    key = written.casefold()
    if key in BYTES_IN and written.endswith("B"):
        return units.BYTES, BYTES_IN[key]
    return (_X_UNITS[key], 1.0) if key in _X_UNITS else _value_unit(written)


def _factor(unit: str, suffix: str) -> float | None:
    """For a cell that names another unit than its column."""
    if unit == units.BYTES:
        return BYTES_IN.get(suffix.casefold())
    return None if _BIT_RATE.fullmatch(suffix) else factor_to(unit, suffix)


def _leave_out_text(name: str, cells: list[Cell], x_repeats: bool, collector: Collector) -> None:
    texts = {cell for _, cell in cells if cell}
    if x_repeats and len(texts) > 1:
        raise PeakscopeError(
            f"{collector.origin} repeats its x values, and column {quoted(name)} seems to name "
            "the series. Give each series a column of its own."
        )
    if texts:
        collector.warn(f"Column {quoted(name)} holds no numbers and is left out.")


def _note_doubts(layout: Layout, lines: list[str], collector: Collector) -> None:
    if not layout.header[0]:
        collector.warn("The first column has no name, and is taken as x. Remove it if it is not.")
    if len(layout.rows) > 3 and layout.rows[-1][0] == len(lines):
        *others, last = (len(re.sub(r"^[^.,]*", "", cells[-1])) for _, cells in layout.rows)
        if min(others) == max(others) > last > 0:
            line, cells = layout.rows[-1]
            collector.warn(f"Line {line} ends in {quoted(cells[-1])}, which may be cut short.")
