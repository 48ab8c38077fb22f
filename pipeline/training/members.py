"""Fitting many small models at once: the trials of a search, or the members of a bag."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core import machine
from ..models.derived import DerivedColumns
from ..models.design import DesignMatrix
from ..models.learners import Parameters, TrainingRows, learner
from ..models.manifest import LearnerName
from ..runtime.blocks import arrays
from ..runtime.cache import Arrays, digest
from ..runtime.compute import Job
from .data import TrainingData
from .sampling import WeightedRows

DERIVED_A_MEMBER = 8


@dataclass(frozen=True)
class Recipe:
    """What a model is, before it has settings or is fitted."""

    name: str
    learner: LearnerName
    design: DesignMatrix
    first_row: int
    derived: tuple[DerivedColumns, ...] = ()
    """What makes the design's blocks for other rows."""
    bagged: bool = True
    """Otherwise it is one model, on all columns and as many rows as `fit_rows` allows."""

    @property
    def history(self) -> str:
        """The rows that it trains on, in the words of the report's table of samples."""
        return "all history" if self.first_row == 0 else "after the context"


@dataclass(frozen=True)
class Member:
    parameters: Parameters
    seed: int
    """It also picks the member's share of the derived columns."""


@dataclass(frozen=True)
class _Shared:
    """All that the fits need, with no reference to the machine that it came from."""

    learner: str
    rows: TrainingRows
    """Those of all the samples."""
    samples: list[WeightedRows]
    """Positions among `rows`."""
    judged: Any


def fit_members(
    training: TrainingData,
    recipe: Recipe,
    span: slice,
    samples: Sequence[WeightedRows],
    members: Sequence[Member],
    judged: slice | None = None,
) -> list[Arrays]:
    """Each member on its own sample of `span`, or all on the only one.

    A result has the member's `log_odds` on the `judged` rows, or else its `model`.
    """
    design = replace(recipe.design, fills=training.fills(span))
    device = training.runner.compute.device if learner(recipe.learner).USES_GPU else "cpu"
    held = "cpu" if training.runner.compute.workers else device
    most_derived = DERIVED_A_MEMBER if recipe.bagged else None

    def shared() -> _Shared:
        rows = np.unique(np.concatenate([taken for taken, _ in samples]))
        known = design.take(rows, held), training.positive[rows], training.weight[rows], training.categorical
        return _Shared(
            recipe.learner,
            TrainingRows(*known, device, 1, 0, most_derived),
            [(np.searchsorted(rows, taken), weight) for taken, weight in samples],
            None if judged is None else design.take(np.r_[judged], held),
        )

    software = recipe.learner, machine.version_of(recipe.learner)
    drawn = (array for sample in samples for array in sample)
    key = digest("members", training.key, design.identity, software, most_derived, judged, *drawn)
    items = [(member, at % len(samples)) for at, member in enumerate(members)]
    # The costliest start first, so that no core waits for the last one.
    order = sorted(range(len(members)), key=lambda at: -_cost(members[at].parameters))
    job = Job(key, shared, _on_device, _fit, one_core=True)
    results = {order[at]: result for at, result in training.runner.map(job, [items[each] for each in order])}
    return [results[at] for at in range(len(members))]


def _cost(parameters: Parameters) -> float:
    return parameters.get("trees", 0) * parameters.get("max_depth", 0)


def _on_device(shared: _Shared) -> _Shared:
    module = arrays(shared.rows.device)
    rows = replace(shared.rows, features=module.asarray(shared.rows.features))
    return replace(shared, rows=rows, judged=None if shared.judged is None else module.asarray(shared.judged))


def _fit(shared: _Shared, item: tuple[Member, int]) -> Arrays:
    (member, sample), library, rows = item, learner(shared.learner), shared.rows
    taken, weight = shared.samples[sample]
    features = rows.features if len(taken) == len(rows.positive) else rows.features[arrays(rows.device).asarray(taken)]
    own = replace(rows, features=features, positive=rows.positive[taken], weight=weight, seed=member.seed)
    model, device = library.fit(own, member.parameters)
    if shared.judged is None:
        return {"model": np.frombuffer(model, np.uint8), "device": device}
    return {"log_odds": library.load(model, rows.device, 1)(shared.judged), "device": device}
