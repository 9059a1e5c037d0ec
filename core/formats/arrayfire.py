"""ArrayFire's FFT example, and its matrix-multiply example, which prints the same rows."""

import re

from .. import units
from ..session.hardware import DeviceInfo, Environment
from ..session.model import Point, Session, Status
from .collector import Collector, Draft, foreign_device
from .foreign_units import parse_number
from .pasted import log_lines

SIGNATURE = re.compile(r"Benchmark\sN-by-N|x\s{1,9}\d{1,9}:\s{1,20}\S{1,20}\sGflops")

_BANNER = re.compile(r"ArrayFire v(\S+) \((\w+), ([^,)]*)")
# The device in use is in square brackets; the others are between dashes.
_ACTIVE_DEVICE = re.compile(r"\[\d+\] (?:([^:,]+?) ?: )?([^,]+)")
_TITLE = re.compile(r"Benchmark N-by-N (2D fft|matrix multiply)(?: at (f\d+))?")
_ROW = re.compile(r"(\d{1,9}) ?x ?\1 ?: ?(\S+) Gflops(?: (?:\(|<-|#|//).*)?", re.IGNORECASE)
_ROW_START = re.compile(r"\b\d{1,9} ?x(?: ?\d{1,9} ?:| ?\d{0,9}$)")


def read(text: str, origin: str) -> Session:
    collector = Collector(origin, "ArrayFire")
    versions = [""]
    device: DeviceInfo = foreign_device("")
    backend, test, series = "", "", ""
    draft: Draft | None = None
    lines = log_lines(text, origin)
    last_row = max((number for number, line in lines if _ROW_START.match(line)), default=0)
    for number, line in lines:
        if found := _BANNER.match(line):
            versions.append(found[1])
            backend, device, test, draft = found[2], foreign_device(""), "", None
            libraries = {"ArrayFire": ", ".join(dict.fromkeys(versions[1:9]))}
            collector.session.environment = Environment(os=found[3], libraries=libraries)
        elif backend and not test and (found := _ACTIVE_DEVICE.match(line)):
            device = foreign_device(found[2], (found[1] or "") if backend == "OpenCL" else backend)
        elif found := _TITLE.match(line):
            precision = (found[2] or "f32").replace("f", "fp")
            is_fft = found[1] == "2D fft"
            test, series = ("fft.2d", precision) if is_fft else ("gemm", f"{precision}, square")
        elif (found := _ROW.fullmatch(line)) and test and int(found[1]):
            size = float(found[1])
            if draft is None or draft.has(test, (series, size)):
                collector.next_invocation()
                draft = collector.start(device, versions[-1] and f"ArrayFire {versions[-1]}")
            draft.add(test, units.SIZE_N, _point(series, size, found[2]))
        elif found:
            collector.unread(number, line, "has no “Benchmark N-by-N” line above it")
        elif _ROW_START.search(line):
            collector.unread(number, line)
            if number == last_row and "gflops" not in line.lower():
                collector.cut_off()
    collector.set_version(*versions)
    return collector.finish()


def _point(series: str, size: float, printed: str) -> Point:
    value = parse_number(printed)
    if value is not None and value > 0:
        return Point(series=series, x=size, unit=units.GFLOPS, status=Status.OK, value=value)
    reason = f"ArrayFire gave {printed!r} in place of a measurement"
    return Point(series=series, x=size, unit=units.GFLOPS, status=Status.FAILED, reason=reason)
