"""Tuning and fitting one learner on one design matrix."""

from dataclasses import dataclass

import numpy as np

from ...core import machine
from ...evidence.record.inputs import TuningResult
from ..models.derived import DerivedColumns
from ..models.design import DesignMatrix
from ..models.learner_scorer import LearnerScorer, device_for
from ..models.learners import Parameters, TrainingRows, learner
from ..models.manifest import LearnerName
from ..models.scorers import Scorer
from ..runtime.cache import Arrays, digest
from .data import TrainingData
from .tuning import history, search


@dataclass(frozen=True)
class Recipe:
    """What a model is, before it has settings or is fitted."""

    name: str
    learner: LearnerName
    design: DesignMatrix
    first_row: int
    derived: tuple[DerivedColumns, ...] = ()
    """What makes the design's blocks for other rows."""


@dataclass(frozen=True)
class Fit:
    scorer: Scorer
    on_calibration: np.ndarray
    """Its log-odds on the calibration window."""


@dataclass(frozen=True)
class TrainedModel:
    fit: Fit
    seconds: float
    refit: Fit | None = None
    recipe: Recipe | None = None
    tuning: TuningResult | None = None


def fit(
    training: TrainingData, recipe: Recipe, purpose: str, span: slice, parameters: Parameters, seed: int, stem: str
) -> Fit:
    """A model of the rows in `span`. `stem` names its file."""
    rows, weight = training.importance_sample(purpose, span, training.config.tuning.fit_rows, seed)
    runner, library = training.runner, learner(recipe.learner)
    device = device_for(recipe.learner, runner)

    def scorer(model: bytes) -> LearnerScorer:
        file = f"{stem}.{library.SUFFIX}"
        return LearnerScorer(training.schema, recipe.derived, recipe.learner, model, file, runner)

    def work() -> Arrays:
        known = (recipe.design.take(rows, device), training.positive[rows], weight, training.categorical)
        model, used = library.prepare(TrainingRows(*known, device, machine.cores(), seed))(parameters)
        del known
        log_odds = scorer(model).predict(recipe.design, np.r_[training.split.calibration])
        return {"model": np.frombuffer(model, np.uint8), "log_odds": log_odds, "device": used}

    software = (recipe.learner, machine.packages().get(recipe.learner), device)
    key = digest("fit", training.key, recipe.design.identity, software, rows, weight, parameters, seed)
    result = runner.once(key, work)
    return Fit(scorer(result["model"].tobytes()), result["log_odds"])


def train(training: TrainingData, recipe: Recipe, *, embedding_seconds: float = 0.0) -> TrainedModel:
    """Tune, fit up to the end of validation, and fit again through calibration."""
    split, runner, cpu_only = training.split, training.runner, not learner(recipe.learner).USES_GPU
    with runner.stage(f"Tuning {recipe.name}", cpu_only=cpu_only) as tuning_stage:
        tuning = search(training, recipe.learner, recipe.design, recipe.first_row)

    def fit_up_to(stop: int, purpose: str, stem: str) -> Fit:
        purpose, span = f"{purpose}, {history(recipe.first_row)}", slice(recipe.first_row, stop)
        return fit(training, recipe, purpose, span, tuning.parameters, training.config.seed, stem)

    with runner.stage(f"Fitting {recipe.name}", cpu_only=cpu_only) as fitting_stage:
        runner.plan(2)
        final = fit_up_to(split.validation.stop, "Final fit", recipe.name)
        refit = fit_up_to(split.calibration.stop, "Refit", f"{recipe.name}.refit")
    seconds = embedding_seconds + tuning_stage.seconds + fitting_stage.seconds
    return TrainedModel(final, seconds, refit, recipe, tuning)
