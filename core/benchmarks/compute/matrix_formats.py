"""The host's side of kernels/matrix.cl: each number format's instruction, operands and result."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

GROUP = 128
_WARPS = 4
_INPUT_BYTES = {"s8": 1, "e4m3": 1, "f16": 2, "bf16": 2, "tf32": 4, "f64": 8}
_CHECKSUMS = {"s32": np.uint32, "f16": np.float32, "f32": np.float32, "f64": np.float64}
# 0, 1 and -1, so that a number indexes its own code.
_E4M3_CODES = np.array([0x00, 0x38, 0xB8], np.uint8)


class FormatOperands(NamedTuple):
    # A, B, and the places of a sparse A's numbers, as the device takes them.
    stored: tuple[NDArray[Any], NDArray[Any], NDArray[np.uint16]]
    # What each item of a group should store.
    checksums: NDArray[Any]


@dataclass(frozen=True)
class Format:
    """One warp's instruction. Types are spelled as in PTX."""

    input: str
    total: str
    depth: int
    rows: int = 16
    is_sparse: bool = False
    # Sums with few bits would stop growing, so they get whole numbers, and stay within this.
    exact_up_to: int | None = None

    @property
    def steps(self) -> int:
        if self.exact_up_to:
            return self.exact_up_to // (self.depth // 2)  # half of a row of A is 1 or -1
        return 256 if self.total == "f64" else 1024

    @property
    def checksum(self) -> np.dtype[Any]:
        return np.dtype(_CHECKSUMS[self.total])

    @property
    def tolerance(self) -> float:
        """Tensor cores truncate as they accumulate, a few units in the last place at each step."""
        if self.exact_up_to or self.total == "s32":
            return 0.0
        return 4 * self.steps * float(np.finfo(self.checksum).eps)

    def operations(self, tiles: int) -> int:
        """Of one group. A sparse product counts the zeros that it skips, as NVIDIA does."""
        return 2 * self.steps * _WARPS * self.rows * 8 * tiles * self.depth

    def defines(self, tiles: int, is_wgmma: bool) -> dict[str, int | str]:
        shape = f"m{_WARPS * self.rows}n{8 * tiles}" if is_wgmma else f"m{self.rows}n8"
        parts = self.depth * _INPUT_BYTES[self.input] // (32 if self.input == "f64" else 16)
        return {
            "SHAPE": f"{shape}k{self.depth}",
            "INPUT": self.input,
            "TOTAL": self.total,
            f"INPUT_{self.input}": 1,
            f"TOTAL_{self.total}": 1,
            "HALVES": self.rows // 8,
            "A_PARTS": parts // 2 if self.is_sparse else parts,
            "B_PARTS": parts,
            "TILES": tiles,
            **({"SPARSE": 1} if self.is_sparse else {}),
            **({"ROUTE_wgmma": 1} if is_wgmma else {}),
        }

    def operands(self, tiles: int) -> FormatOperands:
        # The seeds are fixed, because the power drawn depends on the bits.
        (a_stored, a), (b_stored, b) = (
            self._random(_WARPS * self.rows, 1),
            self._random(8 * tiles, 2),
        )
        places = np.zeros(1, np.uint16)
        if self.is_sparse:
            a_stored, a, places = _two_of_four(a_stored)
        product = self.steps * np.einsum("mk,nk->mn", a, b)
        # D is [warp, row half, row] by [tile, column pair, column]; an item is [warp, row, pair].
        held = product.reshape(_WARPS, self.rows // 8, 8, tiles, 4, 2).transpose(0, 2, 4, 3, 1, 5)
        held = held.reshape(GROUP, -1)
        weights = np.arange(1, held.shape[1] + 1)
        if self.total == "s32":
            checksums = (held.astype(np.int64) * weights).sum(axis=1).astype(np.uint32)
        else:
            checksums = (np.abs(held) * weights).sum(axis=1)
        return FormatOperands((a_stored, b_stored, places), checksums)

    def _random(self, rows: int, seed: int) -> tuple[NDArray[Any], NDArray[np.float64]]:
        """Rows as the device takes them, and the numbers that they stand for."""
        rng, shape = np.random.default_rng(seed), (rows, self.depth)
        numbers: NDArray[Any]
        if self.exact_up_to:
            half_of_each_row = rng.permuted(np.indices(shape)[1] % 2, axis=1)
            numbers = rng.choice((-1, 1), shape) * half_of_each_row
            stored = _E4M3_CODES[numbers] if self.input == "e4m3" else numbers.astype(np.float16)
        elif self.input == "s8":
            stored = numbers = rng.integers(-128, 128, shape, np.int8)
        elif self.input == "f64":
            stored = numbers = rng.uniform(-1, 1, shape)
        else:
            stored = numbers = rng.uniform(-1, 1, shape).astype(np.float16)
            if self.input == "tf32":  # a half has the mantissa of a tf32
                stored = numbers.astype(np.float32)
            elif self.input == "bf16":
                bits = numbers.astype(np.float32).view(np.uint32) & 0xFFFF0000
                stored, numbers = (bits >> 16).astype(np.uint16), bits.view(np.float32)
        return stored, numbers.astype(np.float64)


def _two_of_four(a: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.float64], NDArray[np.uint16]]:
    """Keeps a random two of every four halves: those, the rows with zeros, and their places."""
    fours = a.reshape(len(a), -1, 4)
    shuffled = np.random.default_rng(3).permuted(np.indices(fours.shape)[2], axis=2)
    places = np.sort(shuffled[..., :2])
    kept, with_zeros = np.take_along_axis(fours, places, 2), np.zeros(fours.shape)
    np.put_along_axis(with_zeros, places, kept, 2)
    packed = (places.reshape(-1, 8) << 2 * np.arange(8)).sum(
        axis=1
    )  # two bits each, from the low end
    return kept.reshape(len(a), -1), with_zeros.reshape(a.shape), packed.astype(np.uint16)
