"""A device that takes no memory and runs nothing, to learn or to build what jobs compile."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from numpy.typing import NDArray

from ...backends.base import BinaryPatch, Defines, Device, Source


def dry_device(real: Device, *, compiles: bool) -> Device:
    """It has only what the set-up of a job calls. Kernels of one program are equal."""
    return cast(Device, _DryDevice(real, compiles))


@dataclass(frozen=True)
class _Kernel:
    program: object
    max_group_size: int

    def launch(self, *_: Any) -> None:
        pass


@dataclass(eq=False)
class _Buffer:
    size: int


class _DryDevice:
    def __init__(self, real: Device, compiles: bool) -> None:
        self.info = real.info
        self._real, self._compiles = real, compiles

    def build(
        self, source: Source, defines: Defines, options: str, patch: BinaryPatch | None
    ) -> Callable[[str], _Kernel]:
        if self._compiles:
            self._real.build(source, defines, options, patch)
        kernel = _Kernel((source.name, *defines.items(), options), self.info.max_group_size or 1)
        return lambda _: kernel

    def buffer(self, size: int) -> _Buffer:
        return _Buffer(size)

    def upload(self, array: NDArray[Any]) -> _Buffer:
        return _Buffer(array.nbytes)

    def image(self, words: _Buffer, *_: int) -> _Buffer:
        return words

    def finish(self) -> None:
        pass
