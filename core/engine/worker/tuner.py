"""Finds each point's fastest correct variant: from the cache, or one tunable at a time."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ...backends.base import GroupTooLarge
from ...benchmarks.base import (
    BadTiming,
    Job,
    NoFigure,
    PointSpec,
    SampledBenchmark,
    Tunable,
    Tuned,
    WrongResult,
)
from ...benchmarks.presets import TUNING
from ...benchmarks.workbench import Workbench
from ...session.model import Trial, Variant
from ...units import higher_is_better
from ..events import Phase
from ..tuning_cache import TuningCache
from .faults import explain
from .sampler import Sampler
from .shipped_winners import shipped_winner


@dataclass(frozen=True)
class _Race:
    # Multiplies the preset's passes. Every candidate is timed at least this often.
    patience: int
    # A candidate below this share of the best is then not timed again.
    hopeless: float
    # What a challenger must gain to displace the leader, so that noise does not pick the winner.
    margin: float


# A CPU shares its cores, and one sample can read half of the next.
_CPU_RACE = _Race(patience=3, hopeless=0.75, margin=1.03)
_GPU_RACE = _Race(patience=1, hopeless=0.97, margin=1.002)


class SearchListener(Protocol):
    """Tells the supervisor what the search is doing."""

    def report(self, phase: Phase) -> None: ...

    def begin_timing(self) -> None:
        """From here on, other programs' load can change the figures."""

    def met(self, error: Exception) -> None:
        """At once, since the process may not outlive the search."""

    def challenging(self, variant: Variant) -> AbstractContextManager[None]:
        """Raises `NoFigure` for a variant that killed an earlier process."""


@dataclass
class _Candidate:
    variant: Variant
    job: Job | None = None
    scale: int = 1
    # The samples of each race that it ran in.
    races: list[list[float]] = field(default_factory=list)
    verified: bool = False
    seconds: float | None = None
    error: Exception | None = None


class _Found(NamedTuple):
    point: PointSpec
    variant: Variant
    trials: tuple[Trial, ...]
    start: float
    end: float


@dataclass
class Tuner:
    benchmark: SampledBenchmark
    bench: Workbench
    sampler: Sampler
    listener: SearchListener

    def __post_init__(self) -> None:
        bench, test = self.bench, self.benchmark.info
        self._cache = TuningCache(bench.info, test, bench.config, bench.build_options)
        self._last_winners: dict[str, Variant] = {}
        self._found: list[_Found] = []

    def tune(self, point: PointSpec, on_first: Callable[[Tuned], object] | None = None) -> Tuned:
        """`on_first` gets the first correct candidate of a search, to show something early."""
        tunables = self.benchmark.tunables(point, self.bench)
        mode = self.bench.config.get(TUNING)
        search = _Search(self, point)
        known = self._cache.get(point) if mode == "cached" else None
        if known and _fits(known.variant, tunables) and search.start(known.variant):
            tuned = search.winner(known.trials)
        else:
            start = time.perf_counter()
            if tunables and mode != "off":
                self.listener.begin_timing()
            inherited = self._last_winners.get(point.series)
            guess = _first_guess(self.benchmark, point, self.bench, inherited)
            if search.start(guess) and on_first and tunables and mode != "off":
                on_first(search.winner(()))
            thorough = self.bench.config.thorough
            for tunable in tunables:
                inherits = _inherits(tunable, inherited is None, thorough)
                if not (search.leader and (inherits or mode == "off")):
                    search.vary(tunable.name, tunable.choices(thorough))
            search.shrink_refused_group()
            tuned = search.winner(search.trials())
            # What is in doubt is not cached, so that the next run tries it again.
            if tunables and mode != "off" and not search.is_in_doubt():
                end = time.perf_counter()
                self._found.append(_Found(point, tuned.variant, tuned.trials, start, end))
        self._last_winners[point.series] = tuned.variant
        return tuned

    def keep_winners(self, was_calm: Callable[[float, float], bool]) -> None:
        """Not those of a disturbed race, nor the later ones of its series, which built on it."""
        spoilt = set()
        for found in self._found:
            if not was_calm(found.start, found.end):
                spoilt.add(found.point.series)
            if found.point.series not in spoilt:
                self._cache.put(found.point, found.variant, found.trials)
        self._found.clear()


class _Search:
    """The candidates of one point. Only a verified one can lead."""

    def __init__(self, tuner: Tuner, point: PointSpec) -> None:
        self._tuner, self._point = tuner, point
        self._candidates: list[_Candidate] = []
        self._origin: Variant = {}
        self.leader: _Candidate | None = None

    def start(self, variant: Variant) -> bool:
        self._origin = variant
        candidate = self._candidate(variant)
        self.leader = candidate if self._verify(candidate) else None
        return self.leader is not None

    def vary(self, tunable: str, values: tuple[int | str, ...]) -> None:
        """Races the values of one tunable in turns, so that drift touches all alike."""
        around = self.leader.variant if self.leader else self._origin
        racers = [self._candidate({**around, tunable: value}) for value in dict.fromkeys(values)]
        if racers == [self.leader]:
            return
        for racer in racers:
            racer.races.append([])
        race = _CPU_RACE if self._tuner.bench.is_cpu else _GPU_RACE
        for turn in range(self._tuner.sampler.effort.tuning_passes * race.patience):
            self._tuner.listener.report(Phase.TUNING)
            best = max(map(self._speed, racers))
            for racer in racers:
                if turn < race.patience or self._speed(racer) >= best * race.hopeless:
                    self._time(racer)
        to_beat = self._speed(self.leader) * race.margin if self.leader else 0.0
        if self.leader and self.leader.error:
            self.leader = None
        faster = (r for r in sorted(racers, key=self._speed)[::-1] if self._speed(r) > to_beat)
        self.leader = next(filter(self._verify, faster), self.leader)

    def shrink_refused_group(self) -> None:
        """The last resort, where the driver has refused every group size on offer."""
        variant, error = self._candidates[0].variant, self._candidates[0].error
        while not self.leader and isinstance(error, GroupTooLarge):
            if (group := int(variant.get("group", 1))) == 1:
                return
            variant = {**variant, "group": group // 2}
            self.start(variant)
            error = self._candidate(variant).error

    def winner(self, trials: tuple[Trial, ...]) -> Tuned:
        leader = self.leader
        if leader is None or leader.job is None:
            errors = [candidate.error for candidate in self._candidates if candidate.error]
            raise next((error for error in errors if not isinstance(error, NoFigure)), errors[0])
        return Tuned(leader.job, leader.scale, leader.variant, trials, leader.seconds)

    def is_in_doubt(self) -> bool:
        return any(isinstance(each.error, WrongResult | BadTiming) for each in self._candidates)

    def trials(self) -> tuple[Trial, ...]:
        return tuple(
            Trial(variant=each.variant, reason=explain(each.error))
            if each.error
            else Trial(variant=each.variant, value=self._best_figure(each))
            for each in self._candidates
            if each.error or each.races
        )

    def _candidate(self, variant: Variant) -> _Candidate:
        for known in self._candidates:
            if known.variant == variant:
                return known
        candidate = _Candidate(variant)
        self._candidates.append(candidate)
        try:
            with self._tuner.listener.challenging(variant) if self.leader else nullcontext():
                candidate.job = self._tuner.benchmark.job(self._point, variant, self._tuner.bench)
                candidate.job.settle()
                candidate.scale = self._tuner.sampler.size(candidate.job)
        except Exception as error:
            self._fail(candidate, error)
        return candidate

    def _time(self, candidate: _Candidate) -> None:
        if candidate.job and not candidate.error:
            try:
                unit = self._point.unit
                candidate.races[-1].append(
                    self._tuner.sampler.sample(candidate.job, candidate.scale, unit)
                )
            except Exception as error:
                self._fail(candidate, error)

    def _verify(self, candidate: _Candidate) -> bool:
        if candidate.job and not candidate.error and not candidate.verified:
            self._tuner.listener.report(Phase.VERIFYING)
            try:
                candidate.job.verify(candidate.scale)
                candidate.seconds = self._tuner.sampler.check_growth(candidate.job, candidate.scale)
                candidate.verified = True
            except Exception as error:
                self._fail(candidate, error)
        return candidate.error is None

    def _fail(self, candidate: _Candidate, error: Exception) -> None:
        candidate.error = error
        self._tuner.listener.met(error)

    def _best_figure(self, candidate: _Candidate) -> float:
        """Its best race, so that a winner is not shown below those it beat in a quieter moment."""
        best = max if higher_is_better(self._point.unit) else min
        return best(map(statistics.median, candidate.races))

    def _speed(self, candidate: _Candidate) -> float:
        """In the race that is on."""
        if candidate.error or not candidate.races[-1]:
            return 0.0
        median = statistics.median(candidate.races[-1])
        return median if higher_is_better(self._point.unit) else 1 / median


def likely_candidates(
    benchmark: SampledBenchmark, bench: Workbench
) -> Iterator[tuple[PointSpec, Variant]]:
    """Those that a test's searches try if no challenger wins."""
    thorough = bench.config.thorough
    winners: dict[str, Variant] = {}
    for point in benchmark.points(bench.info, bench.config):
        inherited = winners.get(point.series)
        guess = winners[point.series] = _first_guess(benchmark, point, bench, inherited)
        if guess:
            yield point, guess
        for tunable in benchmark.tunables(point, bench):
            if not _inherits(tunable, inherited is None, thorough):
                others = (v for v in tunable.choices(thorough) if v != guess[tunable.name])
                yield from ((point, {**guess, tunable.name: value}) for value in others)


def _inherits(tunable: Tunable, is_first: bool, thorough: bool) -> bool:
    return tunable.shared and not is_first and not thorough


def _first_guess(
    benchmark: SampledBenchmark, point: PointSpec, bench: Workbench, inherited: Variant | None
) -> Variant:
    """What this device has shown of a shared tunable counts for more than a shipped winner."""
    shipped = shipped_winner(bench.info, benchmark.info.id, point.key)
    guess = {}
    for tunable in benchmark.tunables(point, bench):
        name, before = tunable.name, (inherited or {}).get(tunable.name)
        # Only a shared tunable may start from a value that is not among this point's own.
        own = [value for value in tunable.choices(tunable.shared) if value == before]
        known = [v for v in tunable.choices(bench.config.thorough) if v == shipped.get(name)]
        guess[name] = (*(own + known if tunable.shared else known + own), *tunable.values)[0]
    return guess


def _fits(variant: Variant, tunables: list[Tunable]) -> bool:
    return len(variant) == len(tunables) and all(
        variant.get(tunable.name) in tunable.choices(thorough=True) for tunable in tunables
    )
