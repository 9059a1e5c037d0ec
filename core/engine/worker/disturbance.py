"""Notices other programs taking a share of what is being measured, for as long as a run lasts."""

import math
import time
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field

from ...hardware.host.other_programs import DrmShare, ProcessorShare
from ...hardware.sensors.nvml import NvidiaShare
from ...session.equipment import DeviceInfo
from .run_marker import RunMarker

# Linux counts a core's time in hundredths of a second, and NVML samples five times a second.
_SLICE_SECONDS = 0.25
# How long the end of a test waits to see whether a load that has just begun will last.
_MOST_WAITED_SLICES = 6


@dataclass(frozen=True)
class Tolerance:
    """A desktop's background is a small share, or a large one for a moment. Both must pass."""

    # The share that other programs may take for ever.
    share: float
    # What they may take beyond it, in seconds of the whole device.
    burst: float
    # A share that can decide a race of the tuning, however brief.
    high: float
    # For how many seconds a load can go unseen.
    blind: float = 0.0


_CPU = Tolerance(share=0.12, burst=0.35, high=0.25)
# NVML gives each sample whole to one process, and to the same one for a second or more on end.
_GPU = Tolerance(share=0.15, burst=0.6, high=0.3, blind=1.5)
# A GPU's run needs one core, and only where the host times it or shares its memory.
_HOST_OF_GPU = Tolerance(share=0.5, burst=0.35, high=0.65)


class Excess:
    """A cumulative sum of others' share beyond the tolerance. Past the burst, they disturb."""

    def __init__(
        self, what: str, read: Callable[[], float], tolerance: Tolerance, now: float
    ) -> None:
        self.what = what
        self._read = read
        self._tolerance = tolerance
        self._looked = self._rising_since = now
        self._excess = 0.0
        # Stretches of time, as (start, end), in the order of their ends.
        self._disturbed: list[tuple[float, float]] = []
        self._high: list[tuple[float, float]] = []

    def look(self, now: float) -> None:
        tolerance, share, then = self._tolerance, min(1.0, self._read()), self._looked
        self._looked = now
        excess = self._excess + (share - tolerance.share) * (now - then)
        self._excess = min(tolerance.burst, max(0.0, excess))
        if share > tolerance.high:
            self._high.append((then, now))
        if excess >= tolerance.burst:
            self._disturbed.append((self._rising_since - tolerance.blind, now + tolerance.blind))
        if not 0 < excess < tolerance.burst:
            self._rising_since = now

    def overlook(self, now: float) -> None:
        self._read()
        self._looked = self._rising_since = now

    def is_undecided(self, *, was_idle: bool) -> bool:
        """A load has shown, but not yet for long. While we idle, nothing hides one."""
        since = self._looked - _SLICE_SECONDS / 2 - (0 if was_idle else self._tolerance.blind)
        return _meets(self._high, since, math.inf) and not self.was_disturbed(since, math.inf)

    def was_disturbed(self, start: float, end: float) -> bool:
        return _meets(self._disturbed, start, end)

    def was_calm(self, start: float, end: float) -> bool:
        return not (self.was_disturbed(start, end) or _meets(self._high, start, end))


def _meets(stretches: list[tuple[float, float]], start: float, end: float) -> bool:
    first = bisect_right(stretches, start, key=lambda stretch: stretch[1])
    return first < len(stretches) and stretches[first][0] < end


@dataclass
class Exposure:
    """The time in which a test took timings. It may prove disturbed only after its end."""

    # Called once with each thing that other programs were using.
    tell: Callable[[str], None]
    start: float = math.inf
    end: float = math.inf
    host_timed: bool = False
    told: set[str] = field(default_factory=set)


class LoadWatch:
    """It looks between launches, never during one."""

    def __init__(self, device: DeviceInfo, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        self._looked = now = clock()
        is_cpu = device.kind == "cpu"
        self._host = Excess(
            "the processor", ProcessorShare(), _CPU if is_cpu else _HOST_OF_GPU, now
        )
        self._device = [] if is_cpu else [Excess("the GPU", _gpu_share(device), _GPU, now)]
        self._always_needs_host = is_cpu or device.shares_host_memory
        self._exposures: list[Exposure] = []

    def begin(self, exposure: Exposure) -> None:
        if exposure.start == math.inf:
            exposure.start = self._clock()
            self._exposures.append(exposure)

    def end(self, exposure: Exposure) -> None:
        exposure.end = self._clock()
        self.look()
        for waited in range(_MOST_WAITED_SLICES if exposure.start < exposure.end else 0):
            if not any(t.is_undecided(was_idle=waited > 0) for t in self._excesses(exposure)):
                break
            time.sleep(_SLICE_SECONDS)
            self.look()
        self._tell()

    def look(self) -> None:
        if (now := self._clock()) - self._looked >= _SLICE_SECONDS:
            self._looked = now
            for excess in (*self._device, self._host):
                excess.look(now)
            self._tell()

    def overlook(self) -> None:
        """What ran since the last look was our own, and nothing was timed beside it."""
        self._looked = now = self._clock()
        for excess in (*self._device, self._host):
            excess.overlook(now)

    def was_calm(self, exposure: Exposure, start: float, end: float) -> bool:
        """Stricter than an alarm: a moment's load is enough to decide a race."""
        return all(excess.was_calm(start, end) for excess in self._excesses(exposure))

    def _tell(self) -> None:
        for each in self._exposures:
            for excess in self._excesses(each):
                # A test too short for a look of its own has the verdict of the last.
                start = min(each.start, each.end - _SLICE_SECONDS)
                if excess.what not in each.told and excess.was_disturbed(start, each.end):
                    each.told.add(excess.what)
                    each.tell(excess.what)

    def _excesses(self, exposure: Exposure) -> list[Excess]:
        needs_host = exposure.host_timed or self._always_needs_host
        return [*self._device, self._host] if needs_host else self._device


def _gpu_share(device: DeviceInfo) -> Callable[[], float]:
    """Where no driver tells, another Peakscope on the same card still shows."""
    readers: list[Callable[[], float]] = [RunMarker(device).share]
    if device.nvidia:
        readers.append(NvidiaShare(device.pci_address))
    elif device.pci_address:
        readers.append(DrmShare(device.pci_address))
    return lambda: max(read() for read in readers)
