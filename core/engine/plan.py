"""Checks what was asked for, and turns it into a run's plan."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from ..analysis.grouping import grouped
from ..analysis.health.model import HEALTH_TESTS, LINK_TEST, SPEED_TESTS
from ..analysis.labels import same_model
from ..benchmarks.base import Benchmark, TracedBenchmark
from ..benchmarks.health.course import CHECK_SECONDS, STOP_AT_ERROR
from ..benchmarks.info import ids_named
from ..benchmarks.link.transfer import ROUTES
from ..benchmarks.presets import (
    GENERAL_OPTIONS,
    PRESETS,
    WARMUP_MS,
    build_options_of,
    config_of,
    effort_of,
)
from ..benchmarks.registry import benchmark_infos, benchmark_of
from ..errors import PeakscopeError
from ..hardware.host.allotment import granted_cores
from ..session.equipment import DeviceInfo, same_device
from ..session.model import Arm, Session, Settings
from ..session.own_kernel import OwnKernel
from ..session.privacy import Discretion
from .discovery import shares_builds
from .own_kernels import read_again
from .tuning_cache import TuningCache

_STARTUP_SECONDS = 1.0
_MAX_ARMS = 8
# The usual share of the planned samples.
_SAMPLED_UNTIL_SETTLED, _SAMPLED_ON_A_GPU = 0.7, 0.35
# Of a first tuning that is built ahead: its races, and the compiling that the cores share.
_RACING, _COMPILING = 0.12, 0.55


@dataclass(frozen=True)
class Turn:
    """The tests that one measuring process is given."""

    device: DeviceInfo
    # The index in `Session.runs` of the device's first arm.
    first_run: int
    tests: list[str]


@dataclass(frozen=True)
class Plan:
    devices: tuple[DeviceInfo, ...]
    # With every test named by its id.
    settings: Settings

    @property
    def arms(self) -> tuple[Arm | None, ...]:
        return self.settings.arms or (None,)

    @property
    def estimated_seconds(self) -> float:
        turns = (stage[0] for stage in self.stages([self.settings.tests] * len(self.devices)))
        return sum(
            self.seconds_to_start(turn)
            + sum(self.seconds_for(turn.device, test) for test in turn.tests)
            for turn in turns
        )

    def benchmark(self, test: str) -> Benchmark:
        return benchmark_of(test, self.settings.kernels)

    def own_kernel(self, test: str) -> OwnKernel | None:
        return next((each for each in self.settings.kernels if each.test == test), None)

    def stages(self, tests: Sequence[Sequence[str]]) -> list[list[Turn]]:
        """From each device's tests. Stages follow one another; the turns of one run at once."""
        several = sum(device.kind == "gpu" for device in self.devices) > 1
        alone: list[list[Turn]] = []
        together: list[Turn] = []
        for index, (device, its_tests) in enumerate(zip(self.devices, tests, strict=True)):
            joins = several and device.kind == "gpu"
            shared = [test for test in its_tests if joins and self.benchmark(test).gpus_at_once]
            # A user's kernel may spoil its process, so it shares that with no other test.
            apart = [test for test in its_tests if self.own_kernel(test)]
            ours = [test for test in its_tests if test not in shared + apart]
            for batch in filter(None, (ours, *([test] for test in apart))):
                alone.append([Turn(device, index * len(self.arms), batch)])
            together += [Turn(device, index * len(self.arms), shared)] if shared else []
        # One card must not run under two back ends at once.
        return [*alone, *grouped((turn.device.backend, turn) for turn in together).values()]

    def seconds_to_start(self, turn: Turn) -> float:
        """With the compiling that is done ahead of the tests."""
        ahead = (test for test in turn.tests if self._is_built_ahead(turn.device, test))
        tuning = sum(self._tuning_seconds(turn.device, test) for test in ahead)
        return _STARTUP_SECONDS + tuning * _COMPILING / self._cores

    def seconds_for(self, device: DeviceInfo, test: str) -> float:
        benchmark = self.benchmark(test)
        if benchmark.unsupported(device):
            return 0.0
        total = 0.0
        for arm in self.arms:
            config, effort = config_of(self.settings, arm), effort_of(self.settings, device, arm)
            if isinstance(benchmark, TracedBenchmark):
                total += benchmark.seconds(device, config)
                continue
            samples = effort.rounds * effort.samples_per_round * effort.sample_seconds
            if effort.ends_when_settled:
                samples *= _SAMPLED_ON_A_GPU if device.kind == "gpu" else _SAMPLED_UNTIL_SETTLED
            points = len(benchmark.points(device, config))
            total += effort.warmup_seconds + points * (samples + benchmark.seconds_per_point)
        share = _RACING if self._is_built_ahead(device, test) else 1
        return total + share * self._tuning_seconds(device, test)

    def _is_built_ahead(self, device: DeviceInfo, test: str) -> bool:
        return shares_builds(device) and self.benchmark(test).builds_ahead and self._cores > 1

    @cached_property
    def _cores(self) -> int:
        return granted_cores()

    def _tuning_seconds(self, device: DeviceInfo, test: str) -> float:
        benchmark = self.benchmark(test)
        if isinstance(benchmark, TracedBenchmark) or benchmark.unsupported(device):
            return 0.0
        total = 0.0
        for arm in self.arms:
            config, options = config_of(self.settings, arm), build_options_of(self.settings, arm)
            if TuningCache(device, benchmark.info, config, options).needs_search:
                total += benchmark.tuning_seconds * (3 if config.thorough else 1)
        return total


def make_plan(devices: Sequence[DeviceInfo], settings: Settings) -> Plan:
    if not devices:
        raise PeakscopeError("No device is chosen. Choose at least one.")
    if settings.preset not in PRESETS:
        raise PeakscopeError(f"There is no preset '{settings.preset}'. Use {', '.join(PRESETS)}.")
    labels = {arm.label for arm in settings.arms}
    if settings.arms and not 2 <= len(labels) == len(settings.arms) <= _MAX_ARMS:
        raise PeakscopeError(f"An experiment needs 2 to {_MAX_ARMS} different settings.")
    kernels = _chosen_kernels(settings)
    # An experiment's settings would bend the roofs too.
    roofs = (
        [] if settings.arms else [k.roof_test for k in kernels if k.arithmetic and not k.problem]
    )
    names = (*settings.tests, *roofs, *(kernel.test for kernel in kernels))
    tests = _test_ids(names, kernels) or PRESETS[settings.preset].tests
    arms = tuple(replace(arm, options=_checked(arm.options, kernels)) for arm in settings.arms)
    _check_arms_matter(arms, tests, kernels)
    options = _checked(settings.options, kernels)
    checked = replace(settings, tests=tests, options=options, arms=arms, kernels=kernels)
    return Plan(tuple(devices), checked)


def plan_check(devices: Sequence[DeviceInfo], seconds: int, *, stop_at_error: bool = False) -> Plan:
    """A health check: the tests that its verdicts rest on, in `seconds` for each device."""
    tests = [*SPEED_TESTS, *HEALTH_TESTS]
    options = {CHECK_SECONDS.key: str(seconds)}
    if any(not device.shares_host_memory for device in devices):
        tests.append(LINK_TEST)
        options[ROUTES.key] = "pinned"
    if stop_at_error:
        options[STOP_AT_ERROR.key] = "yes"
    return make_plan(devices, Settings(tests=tuple(tests), options=options))


def plan_again(
    session: Session, available: Sequence[DeviceInfo], kernel_files: Sequence[Path] = ()
) -> Plan:
    """The plan of an earlier session, on today's drivers.

    Its own kernels are read from `kernel_files`, which the user must have agreed to run.
    """
    if session.settings is None:
        raise PeakscopeError(
            f"These results come from {session.tool.name}, so Peakscope cannot repeat them. "
            "Choose the tests yourself."
        )
    devices = []
    for run in session.runs[:: len(session.settings.arms) or 1]:
        then = run.device
        kin = [now for now in available if (now.platform, now.kind) == (then.platform, then.kind)]
        matches = (
            [now for now in available if same_device(now, then)]
            or [now for now in kin if same_model(now, then) and now.position == then.position]
            # PoCL renames a processor from one version to the next.
            or [now for now in kin if now.kind == "cpu" and now.vendor == then.vendor]
        )
        if not matches:
            raise PeakscopeError(
                f"{then.name} ({then.platform}) is not on this computer now. "
                "Check its driver, or choose the devices yourself."
            )
        if matches[0] not in devices:
            devices.append(matches[0])
    settings = Discretion().revealed(session.settings)
    if earlier := settings.kernels:
        if not kernel_files:
            raise PeakscopeError(f"This session ran {earlier[0].file_name}. Give that file.")
        tests = tuple(test for test in settings.tests if all(test != k.test for k in earlier))
        settings = replace(settings, tests=tests, kernels=read_again(earlier, kernel_files))
    return make_plan(devices, settings)


def _chosen_kernels(settings: Settings) -> tuple[OwnKernel, ...]:
    """All that the files declare, unless some are asked for by name."""
    named = {name.strip().casefold() for name in settings.tests}
    kernels = [each for each in settings.kernels if each.test.casefold() in named]
    seen: dict[str, OwnKernel] = {}
    for kernel in kernels or settings.kernels:
        if (first := seen.setdefault(kernel.name.casefold(), kernel)) is not kernel:
            raise PeakscopeError(
                f"Two kernels, of {first.file_name} and {kernel.file_name}, are called "
                f'{kernel.name}. Give one of them another name, as in Kernel(…, name="other").'
            )
        for key in kernel.tune.keys() & {option.key for option in GENERAL_OPTIONS}:
            raise PeakscopeError(f"{kernel.file_name} tunes “{key}”, an option of ours. Rename it.")
    return tuple(seen.values())


def _test_ids(names: Iterable[str], kernels: Sequence[OwnKernel]) -> tuple[str, ...]:
    ids = [info.id for info in benchmark_infos(kernels)]
    chosen: set[str] = set()
    for name in names:
        if not (matches := ids_named(name, ids)):
            wanted = name.strip().casefold()
            raise PeakscopeError(
                f"There is no test '{name}'.{_hint(wanted, ids)} 'peakscope tests' lists them."
            )
        chosen.update(matches)
    return tuple(test for test in ids if test in chosen)


def _checked(options: Mapping[str, str], kernels: Sequence[OwnKernel]) -> dict[str, str]:
    declared = (*GENERAL_OPTIONS, *(o for info in benchmark_infos(kernels) for o in info.options))
    known = {option.key: option for option in declared}
    for key in options.keys() - known.keys():
        raise PeakscopeError(
            f"There is no option '{key}'.{_hint(key, known)} The options are {', '.join(known)}."
        )
    return {key: known[key].parse(str(value)) for key, value in options.items()}


def _check_arms_matter(
    arms: Sequence[Arm], tests: Sequence[str], kernels: Sequence[OwnKernel]
) -> None:
    if any(WARMUP_MS.key in arm.options for arm in arms):
        raise PeakscopeError(
            f"An experiment's settings take turns after one warm-up, so '{WARMUP_MS.key}' cannot "
            "differ between them. Make a run with each value, and compare the runs."
        )
    taken = (
        *GENERAL_OPTIONS,
        *(o for test in tests for o in benchmark_of(test, kernels).info.options),
    )
    keys = list(dict.fromkeys(option.key for option in taken))
    for key in (key for arm in arms for key in arm.options if key not in keys):
        raise PeakscopeError(
            f"'{key}' has no effect on {', '.join(tests)}, so there would be nothing to compare. "
            f"Vary the build options, or one of {', '.join(keys)}."
        )


def _hint(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""
