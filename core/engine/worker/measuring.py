"""Measures tests on an open device. This runs in the measuring process."""

import gc
import statistics
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from .... import kernels
from ...backends.base import BuildError, Clock, Device
from ...benchmarks.base import Benchmark, NoFigure, SampledBenchmark, TracedBenchmark
from ...benchmarks.presets import LONGEST_HOST_SAMPLE_SECONDS
from ...benchmarks.registry import benchmark_of
from ...benchmarks.workbench import Workbench
from ..events import PointMeasured, ResultFinished, SourceUsed, Warned
from ..messages import Message, Refused, RunTests, TryOptions
from .arm import ArmRunner
from .building_ahead import Builders
from .disturbance import LoadWatch
from .host_dips import DipWatch
from .rounds import sample_in_rounds

_ROUND_TRIPS = 21
# A round trip that takes more than this share of even the longest sample gets a warning.
_TOLERABLE_SHARE = 0.01


def measure(device: Device, request: RunTests, send: Callable[[Message], None]) -> None:
    watch = LoadWatch(device.info)
    fault = device.clock_faults.get(Clock.DEVICE)
    round_trip = _round_trip_seconds(device) if fault else 0.0
    if (share := round_trip / LONGEST_HOST_SAMPLE_SECONDS) > _TOLERABLE_SHARE:
        text = (
            f"{device.info.name} {fault}, so the host's clock timed it. Each launch adds "
            f"{round_trip * 1e3:.1f} ms, which lowers its figures by about {share:.0%} or more."
        )
        send(Warned(text))
    sent_sources = {kernel.source_key for kernel in request.settings.kernels}

    def send_with_sources(message: Message) -> None:
        for kernel in message.point.kernels if isinstance(message, PointMeasured) else ():
            if kernel.source not in sent_sources:
                sent_sources.add(kernel.source)
                send(SourceUsed(kernel.source, kernels.source(kernel.source)))
        send(message)

    dips = DipWatch(device)
    builders = Builders(device, request, watch, send)
    for test in request.tests:
        benchmark = benchmark_of(test, request.settings.kernels)
        _measure_test(
            benchmark, device, dips, watch, builders, round_trip, request, send_with_sources
        )
        gc.collect()  # the next test needs this one's buffers


def try_options(device: Device, request: TryOptions, send: Callable[[Message], None]) -> None:
    """A driver that builds nothing at all is not refusing an option: the run reports that."""
    for options in ("", *request.build_options):
        try:
            Workbench(device, build_options=options).kernel("count.cl", "count")
        except BuildError as error:
            if options:
                send(Refused(options, str(error)))
            return


def _round_trip_seconds(device: Device) -> float:
    """What the host's clock sees of a launch that does next to nothing."""
    try:
        kernel = Workbench(device).kernel("count.cl", "count")
        kernel.bind(device.upload(np.zeros(1, np.uint32)))
        trips = [device.time(lambda: kernel.launch(1, 1), Clock.HOST) for _ in range(_ROUND_TRIPS)]
    except Exception:  # every point will meet the same fault, and report it
        return 0.0
    return statistics.median(host for _, host in trips)


def _measure_test(
    benchmark: Benchmark,
    device: Device,
    dips: DipWatch,
    watch: LoadWatch,
    builders: Builders,
    round_trip: float,
    request: RunTests,
    send: Callable[[Message], None],
) -> None:
    resources: dict[Hashable, Any] = {}
    arms = [
        ArmRunner(benchmark, device, request, run, arm, resources, watch, round_trip, send)
        for run, arm in enumerate(request.settings.arms or [None], request.first_run)
    ]
    if reason := benchmark.unsupported(device.info):
        for arm in arms:
            arm.give_up(NoFigure(reason), arm.specs)
    elif isinstance(benchmark, SampledBenchmark):
        sample_in_rounds(benchmark, arms, dips, partial(builders.build_from, benchmark.info.id))
    elif isinstance(benchmark, TracedBenchmark):
        traces = [arm.trace(benchmark) for arm in arms]
        while traces:  # in turns, so that drift touches all arms alike
            traces = [trace for trace in traces if next(trace, None)]
    for arm in arms:
        arm.conclude()
    for arm in arms:
        send(ResultFinished(arm.run, benchmark.info.id))
    resources.clear()
