"""Compares sessions: what changed, by how much, and how sure that is. See docs/comparing.md."""

from collections.abc import Sequence

from ..errors import PeakscopeError
from ..session.model import Session
from .compare_caveats import caveats, differences, method_warnings
from .compare_points import Measured, compare_points
from .compare_sentences import noise_note, sentences
from .compare_sides import sides_of
from .compare_types import Cause, Comparison, Difference, PairComparison, Row, Side, Unmatched
from .noise import Noise
from .pairing import Pair, RunRef, default_pairs
from .verdicts import Verdict

__all__ = [
    "Cause",
    "Comparison",
    "Difference",
    "Noise",
    "Pair",
    "PairComparison",
    "Row",
    "RunRef",
    "Side",
    "Unmatched",
    "Verdict",
    "compare",
]


def compare(
    sessions: Sequence[Session], pairs: Sequence[Pair] | None = None, noise: Noise | None = None
) -> Comparison:
    """Judges later sessions against the first, or the runs of a lone session against each other.

    `pairs` replaces the automatic pairing of devices. `noise` comes from
    `noise_learning.library_noise`; without it, run-to-run noise is assumed.
    """
    everyone = sides_of(sessions)
    pairs = default_pairs(sessions) if pairs is None else pairs
    if not pairs:
        raise PeakscopeError(
            "There is nothing to compare. Give two sessions with results, or one that has "
            "several devices or experiment arms."
        )
    refs = dict.fromkeys([pair.base for pair in pairs] + [pair.new for pair in pairs])
    if unknown := [ref for ref in refs if ref not in everyone]:
        raise PeakscopeError(f"The sessions have no run {tuple(unknown[0])}. Pair runs they have.")
    measured = {ref: Measured(everyone[ref], noise or Noise()) for ref in refs}
    compared = tuple(_compare_pair(measured[pair.base], measured[pair.new]) for pair in pairs)
    sides = tuple(everyone[ref] for ref in refs)
    return Comparison(
        pairs=compared,
        sides=sides,
        differences=tuple(differences(sides, compared)),
        warnings=tuple(method_warnings(compared)),
        notes=tuple(caveats(everyone.values(), compared)),
    )


def _compare_pair(base: Measured, new: Measured) -> PairComparison:
    rows, unmatched = compare_points(base, new)
    teachers = {
        (id(each.repeats), index)
        for each in (base, new)
        if each.repeats
        for index in each.repeats.like(each.side.run)
    }
    is_imported = base.side.session.imported or new.side.session.imported
    return PairComparison(
        base=base.side,
        new=new.side,
        rows=tuple(rows),
        unmatched=tuple(unmatched),
        sentences=tuple(sentences(rows, unmatched)),
        noise_note=noise_note(rows, len(teachers), can_learn=not is_imported),
    )
