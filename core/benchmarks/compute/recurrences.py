"""The host's side of kernels/arithmetic.cl: what a chain holds after some number of steps.

Each recurrence stays finite and normal, and moves at every step, so its result shows how many ran.
Arrays of values have the chains on their first axis.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Values = NDArray[Any]


class Recurrence(ABC):
    # The steps of one work-item in the peak kernel: enough to dwarf its set-up.
    steps = 4096
    # Chains that feed each other need company.
    min_chains = 1

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype: np.dtype[Any] = np.dtype(dtype)

    @abstractmethod
    def seeds(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Values: ...

    @abstractmethod
    def constants(self, steps: int) -> tuple[Any, Any]:
        """The factor a and the addend b."""

    @abstractmethod
    def outcomes(self, values: Values, steps: int) -> Iterator[Values]:
        """The values after `steps`, once for each way that a driver may round."""

    def tolerance(self, steps: int) -> float:
        return 0.0


class Affine(Recurrence):
    """x·a + b in floating point, which a compiler may not merge. x about triples on the way."""

    def seeds(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Values:
        return rng.uniform(1, 2, shape).astype(self.dtype)

    def constants(self, steps: int) -> tuple[Any, Any]:
        share = 1 / max(steps, 2)
        return self.dtype.type(1 + 0.7853 * share), self.dtype.type(0.5772 * share)

    def outcomes(self, values: Values, steps: int) -> Iterator[Values]:
        a, b = map(float, self.constants(steps))
        growth = a**steps
        yield values.astype(np.float64) * growth + b * (growth - 1) / (a - 1)

    def tolerance(self, steps: int) -> float:
        """Every step may round the same way, and so may the sum of the chains."""
        return (steps + 256) * float(np.finfo(self.dtype).eps)


class HalfAffine(Affine):
    """With 11 bits, rounding steers the chain, so the host follows it step by step."""

    steps = 2048

    def seeds(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Values:
        return (1 + rng.integers(1024, size=shape) / 1024).astype(self.dtype)  # none rounds up to 2

    def constants(self, steps: int) -> tuple[Any, Any]:
        return np.float16(1 + max(0.7853 / max(steps, 2), 2**-9)), np.float16(2**-10)

    def outcomes(self, values: Values, steps: int) -> Iterator[Values]:
        mantissas = values.view(np.uint16) & 0x3FF
        for fused in (True, False):
            yield _halves_after(*self.constants(steps), steps, fused)[mantissas]

    def tolerance(self, steps: int) -> float:
        return 0.02


@cache
def _halves_after(a: np.float16, b: np.float16, steps: int, fused: bool) -> Values:
    """Where each of the 1,024 halves from 1 up to 2 ends."""
    x = 1 + np.arange(1024) / 1024
    for _ in range(steps):
        product = x * float(a) if fused else (x * float(a)).astype(np.float16).astype(np.float64)
        x = (product + float(b)).astype(np.float16).astype(np.float64)
    return x


class Accumulating(Affine):
    """x + x·a. x about doubles on the way."""

    def constants(self, steps: int) -> tuple[Any, Any]:
        return self.dtype.type(0.7853 / max(steps, 2)), self.dtype.type(0)

    def outcomes(self, values: Values, steps: int) -> Iterator[Values]:
        yield values.astype(np.float64) * (1 + float(self.constants(steps)[0])) ** steps


class Mixed(Accumulating):
    """x + half(x)·a: two halves are multiplied and summed in fp32."""

    def constants(self, steps: int) -> tuple[Any, Any]:
        return np.float32(np.float16(0.7853 / steps)), np.float32(0)


class Counting(Recurrence):
    """x·1 + b, with the 1 known only at run time: mad24 is defined only within 24 bits."""

    def seeds(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Values:
        return rng.integers(2**22, size=shape).astype(self.dtype)

    def constants(self, steps: int) -> tuple[Any, Any]:
        return self.dtype.type(1), self.dtype.type(2**22 // steps - 1)

    def outcomes(self, values: Values, steps: int) -> Iterator[Values]:
        yield values + self.constants(steps)[1] * self.dtype.type(steps)


class Ring(Recurrence):
    """Each chain times its neighbour, plus b. Odd values and an even b lose no bits."""

    steps = 1024
    min_chains = 2

    def seeds(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Values:
        return (rng.integers(2**64, size=shape, dtype=np.uint64) | 1).astype(self.dtype)

    def constants(self, steps: int) -> tuple[Any, Any]:
        a, b = np.array([0x9E3779B97F4A7C15, 0x6A09E667F3BCC90A], np.uint64).astype(self.dtype)
        return a, b

    def outcomes(self, values: Values, steps: int) -> Iterator[Values]:
        a, b = self.constants(steps)
        x = values.copy()
        for _ in range(steps):
            x[:-1] = self.step(x[:-1], x[1:], a, b)
            x[-1] = self.step(x[-1], x[0], a, b)
        yield x

    def step(self, x: Values, neighbour: Values, a: Any, b: Any) -> Any:
        return x * neighbour + b


class DotRing(Ring):
    """Each chain adds the dot product of its neighbour's four signed bytes with those of a."""

    def step(self, x: Values, neighbour: Values, a: Any, b: Any) -> Any:
        fours = neighbour.view(np.int8).reshape(*neighbour.shape, 4)
        return x + (fours @ np.array([a]).view(np.int8).astype(np.int32)).view(np.uint32)
