"""NVIDIA's tensor cores, reached from OpenCL through inline PTX."""

import re
from dataclasses import replace

import numpy as np

from ... import units
from ...session.description import Group, Headline, PlotKind
from ...session.equipment import DeviceInfo
from ...session.model import Variant
from ..base import Config, Job, NoFigure, PointSpec, SampledBenchmark, Tunable
from ..checks import expect
from ..info import BenchmarkInfo, Bound
from ..workbench import Workbench
from .matrix_formats import GROUP, Format

_HALF_SUMS, _SPARSE = "fp16 with fp16 sums", "sparse fp16 counting zeros"
_FORMATS = {
    "fp16": Format("f16", "f32", 16),
    "bf16": Format("bf16", "f32", 16),
    "tf32": Format("tf32", "f32", 8),
    "int8": Format("s8", "s32", 32),
    _HALF_SUMS: Format("f16", "f16", 16, exact_up_to=2**11),
    # Its sums are stored as fp32, but Ada and Hopper keep only about 14 bits of them.
    "fp8": Format("e4m3", "f32", 32, exact_up_to=2**13),
    "fp64": Format("f64", "f64", 8),
    _SPARSE: Format("f16", "f32", 32, is_sparse=True),
}
_ROUTES = {"mma.sync": tuple(_FORMATS), "wgmma": ("fp16", "bf16", "tf32", "int8", "fp8", _SPARSE)}
# After these, Hopper does all tensor work up to 3.5% slower for about half a minute.
_SLOW_THE_REST = ("fp8", _SPARSE)
_RATES = {_HALF_SUMS: "matrix_fp16", _SPARSE: "matrix_sparse_fp16"}
_HEADLINE_FORMATS = ("fp16", "bf16")

_TURING, _AMPERE, _ADA, _HOPPER, _BLACKWELL = (7, 5), (8, 0), (8, 9), (9, 0), (10, 0)
_TURING_FORMATS = {
    "fp16": replace(_FORMATS["fp16"], depth=8),
    _HALF_SUMS: replace(_FORMATS[_HALF_SUMS], depth=8),
    "int8": replace(_FORMATS["int8"], depth=16, rows=8),
}
_FP64_FORMATS = {
    _AMPERE: replace(_FORMATS["fp64"], depth=4, rows=8),
    _HOPPER: _FORMATS["fp64"],
    _BLACKWELL: _FORMATS["fp64"],
}
# They take Turing's matrix instructions, and run them on ordinary units.
_WITHOUT_TENSOR_CORES = re.compile(r"GTX 16|\bMX ?\d|\bT\d{3,4}\b|CMP 30HX")
# The first drivers to read PTX 8.4 and 8.5.
_FP8_DRIVER, _ORDERED_PLACES_DRIVER = 550, 555


def _bound(series: str) -> Bound:
    name, _, route = series.partition(", ")
    on_hopper = "On Hopper only wgmma comes near it; mma.sync stops at about 60%."
    return Bound(
        _RATES.get(name, f"matrix_{name}"),
        scope=name,
        caveat="Tensor cores at full load usually hit the power limit and run below this clock.",
        caveats_on={_HOPPER: on_hopper} if route == "mma.sync" and name != "fp64" else {},
    )


class Matrix(SampledBenchmark):
    info = BenchmarkInfo(
        id="compute.matrix",
        title="Tensor cores",
        explanation=(
            "Peak speed of the matrix units that neural networks run on, for each input type, "
            "in bursts too short to meet the power limit. The headline is dense fp16 or bf16 "
            "with fp32 sums. A sparse figure counts the zeros that it skips, so it is twice the "
            "arithmetic done. mma.sync works from RTX 20 on; wgmma is Hopper's faster way. "
            "Hopper's fp8 and sparse figures need the thorough preset."
        ),
        group=Group.COMPUTE,
        plot=PlotKind.BARS,
        unit=units.GFLOPS,
        headline=Headline("Tensor cores", families=_HEADLINE_FORMATS),
        bound=_bound,
        # Tensor cores draw the most power, so a card may meet its limit even in a short burst.
        spread=0.02,
    )
    seconds_per_point = 0.2

    def unsupported(self, device: DeviceInfo) -> str | None:
        if not (device.takes_ptx and device.nvidia):
            return "Matrix units are measured only on NVIDIA's own driver, which takes inline PTX."
        if device.nvidia.compute_capability < _TURING:
            return "These matrix instructions need an NVIDIA GPU of the RTX 20 generation or later."
        if device.nvidia.compute_capability == _TURING and _WITHOUT_TENSOR_CORES.search(
            device.name
        ):
            return "This card has no tensor cores."
        return None

    def points(self, device: DeviceInfo, config: Config) -> list[PointSpec]:
        is_hopper = device.nvidia is not None and device.nvidia.compute_capability == _HOPPER
        points = [
            PointSpec(
                units.GIOPS if name == "int8" else units.GFLOPS,
                f"{name}, {route}",
                goes_last=is_hopper and name in _SLOW_THE_REST,
            )
            for route, names in _ROUTES.items()
            for name in names
        ]
        # A standard run is so short that the next one would be slowed.
        return [point for point in points if config.thorough or not point.goes_last]

    def tunables(self, point: PointSpec, bench: Workbench) -> list[Tunable]:
        name, route = point.series.split(", ")
        if route == "wgmma":
            return [Tunable("tiles", (16,))]
        if name in (_HALF_SUMS, "fp8", _SPARSE):
            return [Tunable("tiles", (8,), thorough=(4, 16))]
        return [Tunable("tiles", (8, 4), thorough=(2, 16))]

    def job(self, point: PointSpec, variant: Variant, bench: Workbench) -> Job:
        name, route = point.series.split(", ")
        return MatrixJob(format_on(bench.info, name, route), route, int(variant["tiles"]), bench)


def format_on(device: DeviceInfo, name: str, route: str) -> Format:
    """Raises `NoFigure` where the card has no such unit, even if its compiler would mimic one."""
    assert device.nvidia
    capability = device.nvidia.compute_capability
    if route == "wgmma":
        if capability != _HOPPER:
            raise NoFigure("Only Hopper GPUs, such as the H100, have wgmma.")
    elif name == "fp64":
        if capability not in _FP64_FORMATS:
            raise NoFigure("Only cards such as the A100, H100 and B200 have fp64 tensor cores.")
        return _FP64_FORMATS[capability]
    elif name == "fp8":
        if capability < _ADA:
            raise NoFigure("Tensor cores take fp8 from the RTX 40 generation on.")
        # Elsewhere the compiler also lifts the products out of the loop, and the sums come right.
        if capability != _ADA and capability[0] != 12:
            raise NoFigure("On this card, mma.sync runs fp8 on the fp16 units.")
        if _is_older(device, _FP8_DRIVER):
            raise NoFigure(f"fp8 needs NVIDIA's driver {_FP8_DRIVER} or later.")
    elif capability < _AMPERE:
        if name not in _TURING_FORMATS:
            raise NoFigure("Tensor cores take this format from the RTX 30 generation on.")
        return _TURING_FORMATS[name]
    return _FORMATS[name]


def _is_older(device: DeviceInfo, driver: int) -> bool:
    found = re.match(r"\d{3}", device.driver)
    return found is not None and int(found[0]) < driver


def for_sm_90a(ptx: bytes) -> bytes:
    """Restores the instructions that kernels/matrix.cl emits as comments."""
    return re.sub(rb"\.target sm_90\b", b".target sm_90a", ptx.replace(b"//sm_90a ", b""))


class MatrixJob(Job):
    """Scale counts work-groups a compute unit."""

    # An H200 reaches its power limit within 0.1 s of unbroken work. Its clock then wanders by
    # several percent, and follows whichever point ran before.
    rest = 5.0

    def __init__(self, format_: Format, route: str, tiles: int, bench: Workbench) -> None:
        is_wgmma = route == "wgmma"
        defines = format_.defines(tiles, is_wgmma)
        if format_.is_sparse and not is_wgmma and not _is_older(bench.info, _ORDERED_PLACES_DRIVER):
            defines["ORDERED_PLACES"] = 1
        patch = for_sm_90a if is_wgmma else None
        self.kernels = (bench.kernel("matrix.cl", "matrix", defines, patch=patch),)
        self.details = {"route": f"inline PTX, {route}", "instruction": str(defines["SHAPE"])}
        if format_.is_sparse:
            self.details["counting"] = (
                "as a dense product: half of the operations are skipped zeros"
            )
        self._bench, self._format = bench, format_
        stored, self._checksums = format_.operands(tiles)
        self._operands = tuple(map(bench.device.upload, stored))
        self._operations = format_.operations(tiles)

    def work(self, scale: int) -> float:
        return float(scale * self._bench.compute_units * self._operations)

    def launch(self, scale: int) -> None:
        items = scale * self._bench.compute_units * GROUP
        out = self._bench.output(self._format.checksum.itemsize * items)
        self.kernels[0].launch(items, GROUP, *self._operands, out, np.uint32(self._format.steps))

    def verify(self, scale: int) -> None:
        items = scale * self._bench.compute_units * GROUP
        got = self._bench.results(lambda: self.launch(scale), self._format.checksum, items)
        expect(got.reshape(-1, GROUP), self._checksums, self._format.tolerance)
