"""The burn's kernel as a job, with the host's copy of its arithmetic."""

import numpy as np
from numpy.typing import NDArray

from ... import units
from ...session.equipment import DeviceInfo
from ...session.model import Variant
from ..base import Config, Job, PointSpec, SampledBenchmark, Tunable, WrongResult
from ..blocks import group_size
from ..checks import spot_checks
from ..info import BenchmarkInfo
from ..random_words import WORD_BYTES, Bits, large_random_words
from ..widths import register_width
from ..workbench import Workbench, floor_power_of_two, require_room

# Floats from 1 to 2, of either sign.
_DATA = Bits(0x807FFFFF_807FFFFF, 0x3F800000_3F800000)
_INTENSITIES = (2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
_GPU_TRIPS, _CPU_TRIPS = 128, 512
_MOST_GROUPS = 2**16
_CONFIRMED_ITEMS = 8
# Sums are some hundreds. Rounding moves one by a few hundredths, and a missed step by tens.
_TOLERANCE = 0.5


class BurnLoads(SampledBenchmark):
    """A load for each intensity: x is the operations done for each byte read."""

    def __init__(self, info: BenchmarkInfo) -> None:
        self.info = info

    def points(self, device: DeviceInfo, config: Config) -> list[PointSpec]:
        return [PointSpec(units.GFLOPS, "", x) for x in _INTENSITIES]

    def tunables(self, point: PointSpec, bench: Workbench) -> list[Tunable]:
        return [Tunable("group", (1 if bench.is_cpu else 256,))]

    def job(self, point: PointSpec, variant: Variant, bench: Workbench) -> Job:
        return BurnJob(point.size, variant, bench)


class BurnJob(Job):
    """Scale counts groups a compute unit. With fewer, a short sample would leave units idle."""

    def __init__(self, turns: int, variant: Variant, bench: Workbench) -> None:
        self.turns, self._bench = turns, bench
        self._width = register_width(bench.info, WORD_BYTES)
        # As many as a CPU's registers hold beside the two shears.
        self._chains = (12 if self._width == 16 else 7) if bench.is_cpu else 4
        self._trips = _CPU_TRIPS if bench.is_cpu else _GPU_TRIPS
        self.defines = {"WIDTH": self._width, "CHAINS": self._chains, "TRIPS": self._trips}
        self.kernels = (bench.kernel("burn.cl", "burn", self.defines),)
        self.group = group_size(self.kernels[0], variant)
        self.max_scale = _MOST_GROUPS // bench.compute_units
        self._data = large_random_words(bench, _DATA)
        self._block_words = self._trips * self._chains * self._width * self.group
        require_room(self._block_words * WORD_BYTES, self._data.size)
        self._blocks = floor_power_of_two(self._data.size / (self._block_words * WORD_BYTES))

    def work(self, scale: int) -> float:
        return scale * self._bench.compute_units * self._block_words * WORD_BYTES * self.turns

    def launch(self, scale: int) -> None:
        items = self._items(scale)
        numbers = np.uint32(self._blocks - 1), np.uint32(self.turns)
        out = self._bench.output(2 * WORD_BYTES * items)
        self.kernels[0].launch(items, self.group, out, self._data.buffer, *numbers)

    def verify(self, scale: int) -> None:
        self.confirmed_results(scale)

    def confirmed_results(self, scale: int) -> NDArray[np.uint32]:
        """Of one launch: a sum and a hash for each item. The host works out some of the sums."""
        items = self._items(scale)
        results = self._bench.results(lambda: self.launch(scale), np.uint32, 2 * items)
        sums = results.view(np.float32)[::2]
        for item in spot_checks(items, _CONFIRMED_ITEMS).tolist():
            if not abs(sums[item] - (wanted := self._sum_of(item))) < _TOLERANCE:
                raise WrongResult(f"The burn gave {sums[item]:.6g} for {wanted:.6g}.")
        return results

    def _items(self, scale: int) -> int:
        return scale * self._bench.compute_units * self.group

    def _sum_of(self, item: int) -> float:
        """The turns are linear, so all lanes and chains can be added up before them."""
        block, member = divmod(item, self.group)
        words = self._data.words(block % self._blocks * self._block_words, self._block_words)
        shape = (self._trips, self._chains, self.group, self._width)
        values = words.view(np.float32).reshape(shape)[:, :, member].astype(np.float64)
        shear = values[0, 0, 0] / 2
        turns = np.linalg.matrix_power([[1, shear], [-shear, 1 - shear**2]], self.turns)
        pair = np.zeros(2)
        for added in values.sum(axis=(1, 2)):
            pair = turns @ (pair + (added, 0))  # noqa: RUF005
        return float(pair.sum())
