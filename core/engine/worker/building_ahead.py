"""Fills the driver's cache with the kernels that the searches will want, on many cores at once.

Drivers compile on one thread at a time, so this takes processes. Nothing is timed while they live:
even a GPU's own figures could fall, as a laptop gives its power to a busy processor.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import chain, groupby

from ...analysis.grouping import grouped
from ...backends.base import Device, Kernel
from ...benchmarks.base import SampledBenchmark
from ...benchmarks.presets import build_options_of, config_of
from ...benchmarks.registry import benchmark_of
from ...benchmarks.workbench import GIB, MEMORY_MIB, Workbench
from ...hardware.host.allotment import granted_cores
from ...hardware.host.memory import free_memory
from ...session.model import Settings
from ..child import Child, ChildDied
from ..discovery import is_pocl, shares_builds
from ..events import Phase
from ..messages import BuildAhead, Built, Candidate, Message, RunTests, Working
from ..tuning_cache import TuningCache
from .disturbance import LoadWatch
from .dry_device import dry_device
from .tuner import likely_candidates

# Fewer are compiled before other processes have started.
_FEWEST_PROGRAMS = 12
_MOST_BUILDERS = 12
_BYTES_FOR_EACH = GIB
# Well within the supervisor's, which would take this process for the one that hangs.
_PATIENCE_SECONDS = 20.0
# A kernel's code does not depend on the size of its buffers.
_SMALL_BUFFERS = {MEMORY_MIB.key: "16"}


@dataclass
class Builders:
    device: Device
    request: RunTests
    watch: LoadWatch
    send: Callable[[Message], None]
    _is_done: bool = False

    def build_from(self, test: str) -> None:
        """For this test and those after it, once. What a builder fails at is left to the search."""
        request, info = self.request, self.device.info
        if self._is_done or not shares_builds(info):
            return
        self._is_done = True
        tests = request.tests[request.tests.index(test) :]
        if shares := _shares(_by_program(self.device, request, tests)):
            others = "with the tests to come, " if len(tests) > 1 else ""
            for built in _progress([BuildAhead(info, request.settings, each) for each in shares]):
                step = Phase.COMPILING, f"{others}{built:.0%}", built
                self.send(Working(request.first_run, test, None, *step, is_ahead=True))
            self.watch.overlook()


def build(device: Device, request: BuildAhead, send: Callable[[Message], None]) -> None:
    """In a builder."""
    settings = request.settings
    must_launch = is_pocl(device.info)  # it compiles the rest at a first launch
    on = device if must_launch else dry_device(device, compiles=True)
    for (test, arm), candidates in groupby(request.candidates, lambda each: (each.test, each.arm)):
        benchmark, bench = benchmark_of(test, settings.kernels), _bench(on, settings, arm)
        assert isinstance(benchmark, SampledBenchmark)
        points = {point.key: point for point in benchmark.points(bench.info, bench.config)}
        bench.config = replace(bench.config, options={**bench.config.options, **_SMALL_BUFFERS})
        for candidate in candidates:
            with suppress(Exception):  # the search will meet the same, and report it
                job = benchmark.job(points[candidate.point], candidate.variant, bench)
                if must_launch:
                    job.launch(1)
                    device.finish()
            send(Built())


def _bench(device: Device, settings: Settings, arm: int) -> Workbench:
    its = settings.arms[arm] if settings.arms else None
    return Workbench(device, config_of(settings, its), build_options_of(settings, its))


def _by_program(device: Device, request: RunTests, tests: Sequence[str]) -> list[list[Candidate]]:
    dry, settings = dry_device(device, compiles=False), request.settings
    found: list[tuple[Kernel, Candidate]] = []
    for test in tests:
        benchmark = benchmark_of(test, settings.kernels)
        if not isinstance(benchmark, SampledBenchmark) or not benchmark.builds_ahead:
            continue
        for arm in range(len(settings.arms) or 1):
            bench = _bench(dry, settings, arm)
            cache = TuningCache(bench.info, benchmark.info, bench.config, bench.build_options)
            if benchmark.unsupported(bench.info) or not cache.needs_search:
                continue
            for point, variant in likely_candidates(benchmark, bench):
                if (request.first_run + arm, test, point.key) in request.avoid:
                    continue
                with suppress(Exception):  # as in a builder
                    kernel = benchmark.job(point, variant, bench).kernels[0]
                    found.append((kernel, Candidate(test, arm, point.key, variant)))
    return list(grouped(found).values())


def _shares(programs: list[list[Candidate]]) -> list[list[Candidate]]:
    """Empty if there is nothing to gain."""
    # A GPU's driver opens one process at a time, each in about the time of one build.
    worthwhile = math.isqrt(len(programs)) if len(programs) >= _FEWEST_PROGRAMS else 0
    count = min(worthwhile, granted_cores(), _MOST_BUILDERS, free_memory() // _BYTES_FOR_EACH)
    return [list(chain(*programs[each::count])) for each in range(count)] if count > 1 else []


def _progress(orders: list[BuildAhead]) -> Iterator[float]:
    """Ends when all the builders have."""
    built, total = 0, sum(len(order.candidates) for order in orders)
    with suppress(OSError), ExitStack() as stack:
        builders = [stack.enter_context(Child(order)) for order in orders]
        at_work = deque(builder.messages(_PATIENCE_SECONDS) for builder in builders)
        while at_work:
            yield built / total
            messages = at_work.popleft()
            with suppress(ChildDied):
                if next(messages, None) is not None:
                    built += 1
                    at_work.append(messages)
