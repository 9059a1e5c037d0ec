"""Dense matrix products, square and tall, by our own kernels and by a library."""

from typing import Any

import numpy as np

from .... import units
from ....backends.registry import backend_of
from ....session.description import Group, PlotKind
from ....session.equipment import DeviceInfo
from ....session.model import Variant
from ...base import Config, Job, NoFigure, PointSpec, SampledBenchmark, Tunable
from ...compute import number_types as types
from ...info import BenchmarkInfo, Bound, series_family
from ...workbench import Workbench, require_room
from .jobs import CpuProduct, Forecast, GpuProduct, LibraryProduct, ProductJob
from .operands import BF16, Operands, Shape
from .tensor_cores import TensorProduct, lacking, tiles_on

_PLAIN = {number.name: number for number in (types.FP32, types.FP64)}
_DTYPES: dict[str, np.dtype[Any]] = {
    "fp32": np.dtype(np.float32),
    "fp64": np.dtype(np.float64),
    "bf16": BF16,
}
# From the smallest up, because each size's time is predicted from the last.
_SIZES = {"square": (64, 128, 256, 512, 1024, 2048, 4096), "tall": (32, 64, 128, 256, 512)}
# The tokens or pixels of one batch, which a layer of N inputs and N outputs transforms.
_TALL_ROWS = 32_768
# Every size stays allocated through the rounds, which adds up to this many of the largest matrix.
_MATRICES_AT_ONCE = 16


def _bound(series: str) -> Bound:
    number = series_family(series)
    if number == "fp64" and series.endswith("cuBLAS"):  # on tensor cores, where there are any
        return Bound("matrix_fp64", scope="fp64, cuBLAS")
    on_matrix_units = Bound(f"matrix_{number}", scope=number)
    if number == "bf16":
        return on_matrix_units
    return Bound(number, f"compute.{number}", scope=number, on_matrix_units=on_matrix_units)


class Gemm(SampledBenchmark):
    info = BenchmarkInfo(
        id="gemm",
        title="Matrix product (GEMM)",
        explanation=(
            "Multiplies dense matrices, the core of linear algebra and neural networks. Square is "
            f"N × N times N × N. Tall is {_TALL_ROWS:,} × N times N × N, as in a network's layer. "
            "fp64 and bf16 use tensor cores where the card has them; bf16 is summed in fp32."
        ),
        group=Group.WORKLOADS,
        plot=PlotKind.SWEEP,
        unit=units.GFLOPS,
        x_unit=units.SIZE_N,
        x_label="N",
        revision=6,
        preset="thorough",
        bound=_bound,
        launch_operations=lambda series, n: _shape(PointSpec(units.GFLOPS, series, n)).operations,
    )
    seconds_per_point = 0.4
    tuning_seconds = 10.0
    builds_ahead = False

    def points(self, device: DeviceInfo, config: Config) -> list[PointSpec]:
        """A CPU's curves are flat before the last size, which would take most of its time."""
        library = backend_of(device).library("gemm")
        return [
            PointSpec(self.info.unit, f"{precision}, {form}{provider}", size)
            for provider in (("", f", {library}") if library else ("",))
            for precision in _DTYPES
            if precision in _PLAIN or provider != ", CLBlast"  # which has no bf16
            for form, sizes in _SIZES.items()
            for size in (sizes[:-1] if device.kind == "cpu" else sizes)
        ]

    def smallest_launch(self, point: PointSpec, bench: Workbench) -> float:
        return _shape(point).operations

    def tunables(self, point: PointSpec, bench: Workbench) -> list[Tunable]:
        shape, forecast = _shape(point), _forecast(point, bench)
        tunables = _tunables(point, bench)
        if forecast.bands(shape) == 1:
            return tunables
        # A search among products this slow takes minutes, so the last size's winner stays.
        return [
            Tunable(tunable.name, (kept,))
            if (kept := forecast.variant.get(tunable.name))
            else tunable
            for tunable in tunables
        ]

    def job(self, point: PointSpec, variant: Variant, bench: Workbench) -> Job:
        method = TensorProduct if TensorProduct.runs(variant) else _method(point, bench)
        return method(_operands(point, bench), variant, bench, _forecast(point, bench))


def _tunables(point: PointSpec, bench: Workbench) -> list[Tunable]:
    """Plain tiles come first, so that a point has its figure whatever tensor cores then do."""
    number, shape, method = series_family(point.series), _shape(point), _method(point, bench)
    plain = method.tunables(shape, _DTYPES[number].itemsize, bench) if number in _PLAIN else []
    if method is GpuProduct and (tiles := tiles_on(bench.info, number, shape)):
        return [Tunable("tile", (*(plain[0].values if plain else ()), *tiles))]
    return plain


def _method(point: PointSpec, bench: Workbench) -> type[ProductJob]:
    if point.series.split(", ")[-1] not in _SIZES:
        return LibraryProduct
    return CpuProduct if bench.is_cpu else GpuProduct


def _forecast(point: PointSpec, bench: Workbench) -> Forecast:
    return bench.shared(("forecast", point.series, bench.build_options), Forecast)


def _shape(point: PointSpec) -> Shape:
    is_tall = "tall" in point.series.split(", ")
    return Shape(_TALL_ROWS if is_tall else point.size, point.size, point.size)


def _operands(point: PointSpec, bench: Workbench) -> Operands:
    number, shape, device = series_family(point.series), _shape(point), bench.info
    plain, dtype = _PLAIN.get(number), _DTYPES[number]
    if reason := plain.unsupported(device) if plain else lacking(device, number):
        raise NoFigure(reason)
    widest = max(dtype.itemsize, types.FP32.size)  # C is never narrower
    require_room(shape.largest_matrix * widest, bench.buffer_limit(_MATRICES_AT_ONCE))
    return bench.shared((number, shape), lambda: Operands(bench.device, dtype, shape))
