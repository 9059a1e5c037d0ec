"""The time of one load against working set, by chasing pointers round a random ring."""

import numpy as np
from numpy.typing import NDArray

from ... import units
from ...backends.base import Buffer
from ...session.description import Group, PlotKind
from ...session.equipment import DeviceInfo
from ...session.model import Variant
from ..base import Config, Job, PointSpec, SampledBenchmark
from ..checks import expect
from ..info import BenchmarkInfo
from ..random_words import WORD_BYTES, RandomWords
from ..workbench import GIB, Workbench, require_room
from ..working_set import last_cache_bytes, sweep_sizes, working_set

# Hops in one trip of the loop.
_HOPS = 17
_CACHED_NUMBERS = 2**15
_LINE_BYTES = {True: 64, False: 128}


class MemoryLatency(SampledBenchmark):
    info = BenchmarkInfo(
        id="memory.latency",
        title="Memory latency",
        explanation=(
            "How long one load takes when its address comes from the load before, as in a linked "
            "list. It steps up at the edge of each cache. Lower is better."
        ),
        group=Group.BANDWIDTH,
        plot=PlotKind.CACHE_LEVELS,
        unit=units.NANOSECONDS,
        x_unit=units.BYTES,
        x_label="Working set",
    )
    seconds_per_point = 0.06
    tuning_seconds = 1.0
    uses_every_core = False

    def points(self, device: DeviceInfo, config: Config) -> list[PointSpec]:
        largest = min(max(4 * last_cache_bytes(device), GIB // 4), GIB)
        sizes = sweep_sizes(device, min(working_set(device, config), largest))
        return [PointSpec(self.info.unit, x=size) for size in sizes]

    def job(self, point: PointSpec, variant: Variant, bench: Workbench) -> Job:
        require_room(point.size, bench.buffer_limit())
        # Each ring takes one word of every line, so a line's worth of rings share one buffer.
        sizes = [spec.size for spec in self.points(bench.info, bench.config)]
        sizes = sorted((size for size in sizes if size <= bench.buffer_limit()), reverse=True)
        slot = sizes.index(point.size) % (_LINE_BYTES[bench.is_cpu] // WORD_BYTES)
        room = sizes[sizes.index(point.size) - slot]
        nodes = bench.shared(("nodes", room), lambda: RandomWords(bench, room).buffer)
        return _ChaseJob(point.size, nodes, slot, bench)


def scattered(count: int) -> NDArray[np.uint32]:
    """The numbers below `count` in an order that no prefetcher follows, and always the same.

    Each step maps numbers of so many bits one to one. A shuffle would take seconds.
    """
    bits = max(count - 1, 1).bit_length()
    order = np.arange(2**bits, dtype=np.uint32)
    for piece in np.split(order, max(1, order.size // _CACHED_NUMBERS)):
        for odd in (0x7FEB352D, 0x846CA68B, 0x9E3779B1):
            piece *= np.uint32(odd)
            piece &= np.uint32(2**bits - 1)
            piece ^= piece >> (bits + 1) // 2
    return order if count == order.size else order[order < count]


class _ChaseJob(Job):
    """Scale counts trips. Each launch goes on from where the last one ended."""

    def __init__(self, size: int, nodes: Buffer, slot: int, bench: Workbench) -> None:
        self._size, self._nodes, self._bench = size, nodes, bench
        line_bytes = _LINE_BYTES[bench.is_cpu]
        self._layout = (np.uint32(line_bytes // WORD_BYTES), np.uint32(slot))
        link, self._touch, chase = (
            bench.kernel("latency.cl", name, {"HOPS": _HOPS})
            for name in ("link_ring", "touch", "chase")
        )
        self.kernels = (chase,)
        self._order = scattered(size // line_bytes)
        link.launch(
            self._order.size, self._group(), nodes, bench.device.upload(self._order), *self._layout
        )
        bench.device.finish()
        self._position = 0

    def work(self, scale: int) -> float:
        return scale * _HOPS

    def launch(self, scale: int) -> None:
        start = self._node()
        self._position = (self._position + scale * _HOPS) % self._order.size
        out = self._bench.output(WORD_BYTES)
        self.kernels[0].launch(1, 1, self._nodes, out, start, np.uint32(scale))

    def settle(self) -> None:
        if self._size <= 2 * last_cache_bytes(self._bench.info):
            out = self._bench.output(WORD_BYTES)
            for _ in range(2):  # some caches keep a line only from its second use
                self._touch.launch(self._order.size, self._group(), self._nodes, out, *self._layout)
            self._bench.device.finish()

    def verify(self, scale: int) -> None:
        # An odd count of hops is never whole laps, so it cannot end where it began.
        got = self._bench.results(lambda: self.launch(scale | 1), np.uint32, 1)
        expect(got, np.array(self._node()))

    def _node(self) -> np.uint32:
        line_words, slot = self._layout
        return np.uint32(self._order[self._position] * line_words + slot)

    def _group(self) -> int:
        """One size for every ring, because PoCL compiles again for each."""
        return min(32, self._bench.info.max_group_size or 1)
