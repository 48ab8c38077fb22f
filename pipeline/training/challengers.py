"""Simpler or different models, judged like the arms. A new one is a line in CHALLENGERS."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ...core.config import ALL_HISTORY, FAMILIES, Challenger, Family
from ...validation.statistics.logistic import fit_logistic, with_intercept
from ..foundation.shards import shard_count
from ..models.manifest import LearnerName
from ..models.scorers import FoundationScorer, StackScorer
from .data import TrainingData
from .fitting import Fit, TrainedModel, train
from .members import Recipe

STACK_RIDGE = 1.0


def _learner(name: LearnerName, training: TrainingData, _: Mapping[str, TrainedModel]) -> TrainedModel:
    return train(training, Recipe(name, name, training.raw, 0))


def _direct(family: Family, training: TrainingData, _: Mapping[str, TrainedModel]) -> TrainedModel:
    """The foundation model's own prediction, with a context from all rows before calibration."""
    context = training.context(family, f"Context of {family} as a scorer", slice(0, training.split.validation.stop))
    scorer = FoundationScorer(training.schema, context, training.runner)
    calibration = training.frame.iloc[training.split.calibration]
    with training.runner.stage(f"Scoring with {family}") as stage:
        training.runner.plan(shard_count(len(calibration)) + shard_count(len(training.holdout)))
        on_calibration = scorer.score(calibration)
        scorer.score(training.holdout)  # scoring is all that this model costs. The runner remembers the result.
    return TrainedModel(Fit(scorer, on_calibration), stage.seconds)


def stack_members(trained: Mapping[str, TrainedModel]) -> dict[str, TrainedModel]:
    return {name: trained[name] for name in (ALL_HISTORY, *FAMILIES) if name in trained}


def stack(training: TrainingData, trained: Mapping[str, TrainedModel]) -> TrainedModel:
    """A logistic meta-learner, fitted on the calibration window: no member has trained on those rows."""
    members, rows = stack_members(trained), training.split.calibration
    design = with_intercept(*(member.fit.on_calibration for member in members.values()))
    coefficients = fit_logistic(design, training.positive[rows].astype(float), training.weight[rows], ridge=STACK_RIDGE)
    if coefficients is None:
        coefficients = np.r_[0, np.ones(len(members)) / len(members)]
    scorer = StackScorer({name: member.fit.scorer for name, member in members.items()}, coefficients)
    return TrainedModel(Fit(scorer, design @ coefficients), sum(member.seconds for member in members.values()))


# In the order of training: each is given those before it.
CHALLENGERS: dict[Challenger, Callable[[TrainingData, Mapping[str, TrainedModel]], TrainedModel]] = {
    "logistic": partial(_learner, "logistic"),
    "catboost": partial(_learner, "catboost"),
    "lightgbm": partial(_learner, "lightgbm"),
    "tabicl": partial(_direct, "tabicl"),
    "tabpfn": partial(_direct, "tabpfn"),
    "stack": stack,
}
