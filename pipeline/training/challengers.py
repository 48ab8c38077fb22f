"""Simpler or different models, judged like the arms. A new one is a line in CHALLENGERS."""

import json
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ...core.config import ALL_HISTORY, FAMILIES, Challenger, Family
from ...validation.statistics.logistic import fit_logistic, with_intercept
from .data import TrainedModel, TrainingData
from .embedding import direct_scorer
from .fitting import train

STACK_RIDGE = 1.0


def _learner(kind: str, training: TrainingData, _: Mapping[str, TrainedModel]) -> TrainedModel:
    return train(training, kind, kind, training.raw, 0)


def _direct(family: Family, training: TrainingData, _: Mapping[str, TrainedModel]) -> TrainedModel:
    return direct_scorer(training, family)


def stack_members(trained: Mapping[str, TrainedModel]) -> list[TrainedModel]:
    return [trained[name] for name in (ALL_HISTORY, *FAMILIES) if name in trained]


def stack(training: TrainingData, trained: Mapping[str, TrainedModel]) -> TrainedModel:
    """A logistic meta-learner, fitted on the calibration window: no member has trained on those rows."""
    members, rows = stack_members(trained), training.split.calibration
    design = with_intercept(*(member.margins for member in members))
    known = (design[: rows.stop - rows.start], training.positive[rows].astype(float), training.weight[rows])
    fitted = fit_logistic(*known, ridge=STACK_RIDGE)
    coefficients = np.r_[0, np.ones(len(members)) / len(members)] if fitted is None else fitted

    def rescore(raw: np.ndarray, stage: str) -> np.ndarray:
        return with_intercept(*(each.rescore(raw, stage) for each in members if each.rescore)) @ coefficients

    saved = dict(zip(["intercept", *(member.name for member in members)], coefficients.tolist(), strict=True))
    seconds = sum(member.seconds for member in members)
    return TrainedModel(
        "stack", design @ coefficients, seconds, rescore, files={"stack.json": json.dumps(saved).encode()}
    )


# In the order of training: each is given those before it.
CHALLENGERS: dict[Challenger, Callable[[TrainingData, Mapping[str, TrainedModel]], TrainedModel]] = {
    "logistic": partial(_learner, "logistic"),
    "catboost": partial(_learner, "catboost"),
    "lightgbm": partial(_learner, "lightgbm"),
    "tabicl": partial(_direct, "tabicl"),
    "tabpfn": partial(_direct, "tabpfn"),
    "stack": stack,
}
