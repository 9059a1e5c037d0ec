"""Estimates how far a run is and how long it has left."""

from collections.abc import Hashable, Mapping

# How many planned seconds the plan's own guess is worth against the pace seen so far.
_TRUST_SECONDS = 8.0


class Pace:
    def __init__(self, planned_seconds: Mapping[Hashable, float]) -> None:
        """The steps of the run in their order, each with its planned duration."""
        self._planned = planned_seconds
        self._before: dict[Hashable, float] = {}
        self._total = 0.0
        for step, seconds in planned_seconds.items():
            self._before[step] = self._total
            self._total += seconds
        self._done = 0.0
        self._step: Hashable = None
        self._slowness_before = 1.0

    def update(self, step: Hashable, fraction: float, elapsed: float) -> tuple[float, float]:
        """The share of the run that is done, which never falls, and the seconds left."""
        self._done = max(self._done, self._before[step] + self._planned[step] * fraction)
        slowness = (elapsed + _TRUST_SECONDS) / (self._done + _TRUST_SECONDS)
        # A step advances unevenly, so its pace tells on the later ones only once it has ended.
        if step != self._step:
            self._step, self._slowness_before = step, slowness
        end = max(self._done, self._before[step] + self._planned[step])
        left = (end - self._done) * slowness + (self._total - end) * self._slowness_before
        return self._done / self._total if self._total else 0.0, left
