"""Transfers between host and device, by direction, route and size."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ... import units
from ...backends.base import Buffer, Clock, Link
from ...backends.host_arrays import Bytes, aligned_bytes
from ...session.description import Group, Headline, PlotKind
from ...session.equipment import DeviceInfo
from ...session.model import Status, Variant
from ..base import Config, Job, NoFigure, PointSpec, SampledBenchmark
from ..checks import POISONED_WINDOW, WINDOW_BYTES, expect, windows
from ..info import LINK, BenchmarkInfo, Bound, Cliffs, Option, series_family
from ..random_words import WORD_BYTES, RandomWords
from ..workbench import MIB, Workbench, buffer_limit, require_room

_SERIES = (
    *(
        f"{direction} device, {memory}{waiting}"
        for direction in ("to", "from")
        for memory in ("pinned", "pageable")
        for waiting in ("", ", non-blocking")
    ),
    "both ways, pinned",
    "map to read",
    "map to write",
    "copy from mapped",
    "copy to mapped",
)
_PINNED = frozenset(series for series in _SERIES if "pinned" in series.split(", "))
_WAYS = {"to device": 1, "from device": 1, "both ways": 2}
_SMALLEST, _LARGEST = 4096, 256 * MIB
# Three on the device and four on the host.
_BUFFERS = 7
_PAGE_BYTES = 4096
_PROBE_BYTES = 64 * MIB
# No bus is this many times faster than the driver's own copy.
_ZERO_COPY_SPEEDUP = 20


ROUTES = Option(
    "routes",
    "Routes",
    "all measures every way to move data; pinned only the two that show the link's own speed.",
    default="all",
    choices=("all", "pinned"),
)
_LINK_SERIES = ("to device, pinned", "from device, pinned")


class Transfer(SampledBenchmark):
    info = BenchmarkInfo(
        id="transfer",
        title="Transfers",
        explanation=(
            "How fast data moves between the computer's memory and the device. Pinned memory "
            "can be fetched directly; ordinary, pageable memory goes through an extra copy. "
            "Small transfers are mostly overhead."
        ),
        group=Group.TRANSFERS,
        plot=PlotKind.SWEEP,
        unit=units.GBPS,
        x_unit=units.BYTES,
        x_label="Transfer size",
        headline=Headline("Upload", "to device, pinned"),
        bound=lambda series: Bound(LINK, ways=_WAYS.get(series_family(series), 0)),
        options=(ROUTES,),
        uses_host=True,
        direct_series=_PINNED,
        cliffs=Cliffs(
            advice="the driver may switch routes there, so try copying in smaller pieces"
        ),
    )
    seconds_per_point = 0.08
    tuning_seconds = 0.0
    uses_every_core = False

    def points(self, device: DeviceInfo, config: Config) -> list[PointSpec]:
        largest = min(_LARGEST, buffer_limit(device, config, _BUFFERS))
        step = 4 if config.thorough else 16
        sizes = sorted({min(_SMALLEST * step**power, largest) for power in range(9)})
        routes = _SERIES if config.get(ROUTES) == "all" else _LINK_SERIES
        return [PointSpec(self.info.unit, series, size) for series in routes for size in sizes]

    def job(self, point: PointSpec, variant: Variant, bench: Workbench) -> Job:
        if "map" in point.series and not bench.device.link.can_map:
            raise NoFigure("This driver maps no device memory.")
        largest = min(_LARGEST, bench.buffer_limit(_BUFFERS), bench.host_limit(_BUFFERS))
        ends = bench.shared(largest, lambda: bench.halving(largest, lambda s: _Ends(bench, s)))
        require_room(point.size, ends.size)
        if point.series.startswith("map"):
            return _MapJob(bench, ends, point.size, write=point.series == "map to write")
        return _copy_job(bench.device.link, ends, point.series, point.size)


class _Ends:
    """Where transfers start and end. Every source holds the same random words."""

    def __init__(self, bench: Workbench, size: int) -> None:
        self.size = size
        self._bench = bench
        self.words = RandomWords(bench, size)
        self.device_target = RandomWords(bench, size, salt=2).buffer

    @cached_property
    def pageable(self) -> tuple[Bytes, Bytes]:
        return self._filled(aligned_bytes)

    @cached_property
    def pinned(self) -> tuple[Bytes, Bytes]:
        return self._filled(self._bench.device.link.pinned)

    @cached_property
    def mapped(self) -> Bytes:
        self._behind_map = RandomWords(self._bench, self.size).buffer  # must outlive the map
        return self._bench.device.link.map(self._behind_map, self.size, read=True, write=True)

    def _filled(self, allocate: Callable[[int], Bytes]) -> tuple[Bytes, Bytes]:
        """A source and a target, with every page written."""
        source, target = allocate(self.size), allocate(self.size)
        for array in (source, target):
            self._bench.device.link.copy(array, self.words.buffer, 1, blocking=True)
        return source, target

    def check(
        self, targets: tuple[Buffer | Bytes, ...], size: int, move: Callable[[], object]
    ) -> None:
        """Poisons windows of each target, and expects `move` to put the random words there."""
        device, offsets = self._bench.device, windows(0, size, size)
        for target in targets:
            for at in offsets:
                if isinstance(target, np.ndarray):
                    target[at : at + WINDOW_BYTES] = POISONED_WINDOW
                else:
                    device.write(target, POISONED_WINDOW, at)
        device.finish()
        move()
        count = WINDOW_BYTES // WORD_BYTES
        wanted = np.stack([self.words.words(at // WORD_BYTES, count) for at in offsets])
        for target in targets:
            got = [
                target[at : at + WINDOW_BYTES].view(np.uint32)
                if isinstance(target, np.ndarray)
                else device.read(target, np.uint32, count, at)
                for at in offsets
            ]
            expect(np.stack(got), wanted)


@dataclass(eq=False)
class _CopyJob(Job):
    """Scale counts repeats."""

    ends: _Ends
    size: int
    targets: tuple[Buffer | Bytes, ...]
    # Takes the number of repeats, and returns when all have arrived.
    move: Callable[[int], None]
    clock = Clock.HOST

    def work(self, scale: int) -> float:
        return scale * self.size * len(self.targets)

    def launch(self, scale: int) -> None:
        self.move(scale)

    def verify(self, scale: int) -> None:
        self.ends.check(self.targets, self.size, lambda: self.launch(1))


def _copy_job(link: Link, ends: _Ends, series: str, size: int) -> Job:
    job, blocking = partial(_CopyJob, ends, size), "non-blocking" not in series
    source, target = (a[:size] for a in (ends.pinned if "pinned" in series else ends.pageable))
    if series.startswith("to device"):
        there = ends.device_target
        return job((there,), lambda times: link.copy(there, source, times, blocking))
    if series.startswith("from device"):
        return job((target,), lambda times: link.copy(target, ends.words.buffer, times, blocking))
    if series.startswith("both ways"):
        up, down = (ends.device_target, source), (target, ends.words.buffer)
        return job((up[0], down[0]), lambda times: link.exchange(up, down, times))
    if series == "copy from mapped":
        source = ends.mapped[:size]
    else:
        target = ends.mapped[:size]

    def copy_on_host(times: int) -> None:
        for _ in range(times):
            target[:] = source

    return job((target,), copy_on_host)


class _MapJob(Job):
    """Map, touch every page and unmap, timed together: a driver may move data in any of them."""

    clock = Clock.HOST
    # A second map of unchanged memory may move nothing, so each sample is a single one.
    max_scale = 1
    samples_per_round = 8

    def __init__(self, bench: Workbench, ends: _Ends, size: int, write: bool) -> None:
        self._link, self._ends, self._size, self._write = bench.device.link, ends, size, write
        # A CPU's buffers are host memory, so its maps need no timing, which a busy one could fool.
        if bench.is_cpu or bench.shared(("free map", write), self._is_free):
            raise NoFigure(
                "Mapping moves no data here: it only hands over a pointer.", Status.ZERO_COPY
            )
        # NVIDIA's driver spends tens of milliseconds on staging when a buffer's map changes size.
        self._buffer = ends.device_target
        if size < ends.size:
            self._buffer = bench.shared(("mapped", size), lambda: bench.device.buffer(size))

    def work(self, scale: int) -> float:
        return self._size

    def settle(self) -> None:
        self.launch(1)

    def rearm(self) -> None:
        self._link.copy_on_device(self._buffer, self._ends.words.buffer, self._size)

    def launch(self, scale: int) -> None:
        self._through_map(_PAGE_BYTES)

    def verify(self, scale: int) -> None:
        self.rearm()
        target = self._buffer if self._write else self._ends.pageable[1]
        self._ends.check((target,), self._size, lambda: self._through_map(1))

    def _is_free(self) -> bool:
        """Whether mapping freshly written device memory is too quick to have moved it."""
        link, buffer, write = self._link, self._ends.device_target, self._write
        host = self._ends.pageable[1][:_PROBE_BYTES]

        def best_seconds(action: Callable[[], None]) -> float:
            times = []
            for _ in range(3):
                link.copy_on_device(buffer, self._ends.words.buffer, host.size)
                start = time.perf_counter()
                action()
                times.append(time.perf_counter() - start)
            return min(times)

        def map_seconds(size: int) -> float:
            return best_seconds(
                lambda: link.unmap(link.map(buffer, size, read=not write, write=write))
            )

        copying = best_seconds(lambda: link.copy(host, buffer, 1, blocking=True))
        return (map_seconds(host.size) - map_seconds(1)) * _ZERO_COPY_SPEEDUP < copying

    def _through_map(self, stride: int) -> None:
        source, target = (array[: self._size] for array in self._ends.pageable)
        mapped = self._link.map(self._buffer, self._size, read=not self._write, write=self._write)
        if self._write:
            mapped[::stride] = source[::stride]
        else:
            target[::stride] = mapped[::stride]
        self._link.unmap(mapped)
