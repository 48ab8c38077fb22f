"""How much a bag's figure would move if it were trained again with another seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .intervals import Spread


@dataclass(frozen=True)
class TrainingLuck:
    variance: float
    members: int


def leave_one_out(by_member: np.ndarray) -> Iterator[np.ndarray]:
    """The bag's log-odds without each member in turn. `by_member` has shape (members, rows)."""
    total = by_member.sum(0, dtype=np.float64)
    return ((total - member) / (len(by_member) - 1) for member in by_member)


def training_luck(left_out: Sequence[float]) -> TrainingLuck:
    """The jackknife variance of a figure, from its value without each member in turn.

    Part of it is the luck of the rows, which the paired bootstrap counts too. That part is left in. It stands for
    the luck of the search, which all members share and so no jackknife sees.
    """
    return TrainingLuck((len(left_out) - 1) * float(np.var(left_out)), len(left_out))


def with_luck(spread: Spread, luck: Sequence[TrainingLuck]) -> Spread:
    """For a difference between models, each of which was trained with luck of its own."""
    for each in luck:
        spread = spread.plus(each.variance, each.members)
    return spread


def training_error(luck: Sequence[TrainingLuck]) -> float:
    return float(np.sqrt(sum(each.variance for each in luck)))
