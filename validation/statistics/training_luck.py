"""How much a bag's figure would move if it were trained again with another seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .intervals import Spread
from .ranking import Resampled

DRAWS = 250
"""Enough for a correction to a variance."""


@dataclass(frozen=True)
class TrainingLuck:
    variances: np.ndarray
    """Shape (clusterings,)."""
    members: int


def leave_one_out(by_member: np.ndarray) -> Iterator[np.ndarray]:
    """The bag's log-odds without each member in turn. `by_member` has shape (members, rows)."""
    total = by_member.sum(0, dtype=np.float64)
    return ((total - member) / (len(by_member) - 1) for member in by_member)


def training_luck(left_out: Sequence[Resampled]) -> TrainingLuck:
    """The jackknife variance of a figure, from its value without each member in turn.

    On a finite sample, members also differ by the luck of the rows, which the paired bootstrap has already counted.
    So the bootstrap variance of the jackknife's deviations is taken off, as in two-way clustering (Cameron, Gelbach
    and Miller, 2011).
    """
    size = len(left_out)
    values, draws = np.array([each.value for each in left_out]), np.array([each.draws for each in left_out])
    counted_already = np.nanvar(draws - draws.mean(0), axis=2, dtype=np.float64).mean(0)
    return TrainingLuck((size - 1) * np.maximum(values.var() - counted_already, 0), size)


def with_luck(spread: Spread, luck: Sequence[TrainingLuck]) -> Spread:
    """For a difference between models, each of which was trained with luck of its own."""
    for each in luck:
        spread = spread.plus(each.variances, each.members)
    return spread


def training_error(luck: Sequence[TrainingLuck]) -> float:
    return float(np.sqrt(np.max(sum(each.variances for each in luck))))
