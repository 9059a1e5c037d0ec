"""Times one job: sizes its launch, checks that time follows work, and takes samples."""

import math
import statistics
import time
from collections.abc import Sequence

from ...backends.base import Clock, Device
from ...benchmarks.base import BadTiming, Job, NoFigure, Tuned
from ...benchmarks.presets import Effort
from ...units import figure

# Short launches are mostly overhead, so a step this large still cannot overshoot a watchdog.
_MAX_GROWTH = 16
_ATTEMPTS = 5
# Event timestamps may pass the host's figure by this much before they count as wrong.
_CLOCK_SLACK = 1.1
# A quarter of the work must take less than this share of the time. Noise only adds time.
_QUARTER_AT_MOST = 0.75
# An idle GPU stamps a launch's start while the host is still handing it over, so the host's speed
# would show in the figure. This share of the launch goes first, untimed, to keep the GPU busy.
_LEAD_IN = 1 / 16
# Figures agree within these shares, which are no more than whole runs differ by.
_SETTLED_ON_A_GPU, _SETTLED_ON_THE_HOST = 0.003, 0.05


class Sampler:
    def __init__(self, device: Device, effort: Effort) -> None:
        self._device = device
        self.effort = effort
        # Whether a figure has depended on the host's processor.
        self.host_timed = False

    def clock_of(self, job: Job) -> Clock:
        if not (fault := self._device.clock_faults.get(job.clock)):
            return job.clock
        if job.clock is Clock.QUEUE_DELAY:
            raise NoFigure(f"The driver {fault}.")
        return Clock.HOST

    def _target(self, job: Job) -> float:
        """The seconds that one sample should last."""
        stands_in = self.clock_of(job) is not job.clock
        return max(self.effort.sample_seconds, self.effort.host_sample_seconds * stands_in)

    def seconds(self, job: Job, scale: int, *, lead_in: bool = False) -> float:
        """Of one launch."""
        end = time.perf_counter() + self._target(job)
        times = [self._once(job, scale, lead_in)]
        while len(times) < job.launches_per_sample and time.perf_counter() < end:
            times.append(self._once(job, scale, lead_in))
        # The mean of the middle half: a median would keep the coarse steps of the device's timer.
        cut = (len(times) + 1) // 4
        return statistics.fmean(sorted(times)[cut : len(times) - cut])

    def _figures_seconds(self, job: Job, scale: int) -> float:
        return self.seconds(job, scale, lead_in=self._device.info.kind == "gpu")

    def _once(self, job: Job, scale: int, lead_in: bool) -> float:
        """An impossible time is taken again, never clamped."""
        clock = self.clock_of(job)
        self.host_timed |= clock is not Clock.DEVICE
        for _ in range(_ATTEMPTS):
            job.rearm()
            if lead_in and clock is Clock.DEVICE and (share := int(scale * _LEAD_IN)):
                job.launch(share)
            seconds, host = self._device.time(lambda: job.launch(scale), clock)
            if job.rest:
                time.sleep(job.rest * min(host, 2 * self._target(job)))
            if 0 < seconds <= host * _CLOCK_SLACK:
                return seconds
        message = f"The driver's timestamps give {seconds:.3g} s for a launch of {host:.3g} s."
        raise NoFigure(message) if clock is Clock.QUEUE_DELAY else BadTiming(message)

    def size(self, job: Job) -> int:
        """The scale at which a launch lasts about one sample, grown from the smallest."""
        self.seconds(job, 1)  # a first launch may compile
        return self._grow(job, 1)

    def _grow(self, job: Job, scale: int) -> int:
        target = self._target(job)
        while scale < job.max_scale:
            growth = target / self.seconds(job, scale)
            if 0.3 < growth < 2 and scale == 1:  # one slow launch must not leave it tiny
                growth = max(growth, target / self.seconds(job, scale))
            fitted = min(job.max_scale, max(1, round(scale * min(growth, _MAX_GROWTH))))
            if growth < _MAX_GROWTH / 2:
                return fitted
            scale = fitted
        return scale

    def check_growth(self, job: Job, scale: int) -> float | None:
        """Fails a kernel whose time does not follow its work, as when a compiler removed it.

        Gives the seconds of a whole launch, if it timed one.
        """
        if scale < 4 or job.counts_work:
            return None
        whole, quarter = 0.0, math.inf
        for _ in range(_ATTEMPTS):
            whole = self._figures_seconds(job, scale)
            quarter = min(quarter, self.seconds(job, scale // 4))
            if quarter < whole * _QUARTER_AT_MOST:
                return whole
        if whole > self._target(job) / 2 or scale == job.max_scale:
            raise BadTiming(
                f"Its time does not grow with its work: a quarter took {quarter * 1e3:.3g} ms "
                f"and the whole {whole * 1e3:.3g} ms."
            )
        return whole

    def sample(self, job: Job, scale: int, unit: str) -> float:
        return _rounded(figure(unit, job.work(scale), self._figures_seconds(job, scale)))

    def round(self, tuned: Tuned, unit: str) -> list[float]:
        """One visit's samples: fewer if each is long."""
        job, target = tuned.job, self._target(tuned.job)
        count = job.samples_per_round or self.effort.samples_per_round
        job.settle()
        times: list[float] = []
        enough = 1.5 * self.effort.sample_seconds * self.effort.samples_per_round
        while len(times) < count and sum(times) < enough:
            times.append(self._figures_seconds(job, tuned.scale))
            if self.is_settled(job, times, count) or self._is_as_before(tuned, times):
                break
        tuned.seconds = statistics.median(times)
        samples = [_rounded(figure(unit, job.work(tuned.scale), seconds)) for seconds in times]
        if max(times) < 0.6 * target and (scale := self._grow(job, tuned.scale)) > tuned.scale:
            # It was sized while the device was slow or busy.
            job.verify(scale)
            tuned.scale, tuned.seconds = scale, None
        return samples

    def is_settled(self, job: Job, values: Sequence[float], planned: int) -> bool:
        """Over half of the planned values agree, so the median of all would lie among them."""
        most, ranked = planned // 2 + 1, sorted(values)
        within = _SETTLED_ON_A_GPU if self._is_gpus_own(job) else _SETTLED_ON_THE_HOST
        return self.effort.ends_when_settled and any(
            _agree(ranked[first : first + most], within) for first in range(len(ranked) - most + 1)
        )

    def is_steady(self, tuned: Tuned) -> bool:
        """Whether a GPU is still just as fast as when it last timed this launch."""
        job = tuned.job
        if not (self.effort.ends_when_settled and self._is_gpus_own(job)):
            return False
        job.settle()
        return self._is_as_before(tuned, [self._figures_seconds(job, tuned.scale)])

    def _is_as_before(self, tuned: Tuned, times: Sequence[float]) -> bool:
        """Not on the host, where a visit's first sample is often its slowest by a few percent."""
        if not (self.effort.ends_when_settled and tuned.seconds and self._is_gpus_own(tuned.job)):
            return False
        return _agree([tuned.seconds, *times], _SETTLED_ON_A_GPU)

    def _is_gpus_own(self, job: Job) -> bool:
        return self._device.info.kind == "gpu" and self.clock_of(job) is Clock.DEVICE

    def warm_up(self, job: Job, scale: int, seconds: float) -> float:
        """Gives how many of the host's cores that kept busy."""
        start, used = time.perf_counter(), time.process_time()
        while time.perf_counter() < start + seconds:
            self.seconds(job, scale)
        return (time.process_time() - used) / (time.perf_counter() - start)


def _agree(values: Sequence[float], within: float) -> bool:
    return max(values) <= min(values) * (1 + within)


def _rounded(value: float) -> float:
    """Six digits are past any timer's precision, and keep session files small."""
    return float(f"{value:.6g}")
