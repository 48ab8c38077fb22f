"""Tuning one learner on one design matrix, and fitting a bag of its best settings as one model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...core.files import sha256
from ..models.learner_scorer import LearnerScorer
from ..models.learners import learner
from ..models.scorers import Scorer
from ..runtime.cache import Arrays, digest
from .data import TrainingData
from .members import Member, Recipe, fit_members
from .tuning import NEGATIVES, NEGATIVES_A_POSITIVE, Search, search

MEMBER_SHARE = 0.1


@dataclass(frozen=True)
class Fit:
    scorer: Scorer
    on_calibration: np.ndarray
    """Its log-odds on the calibration window."""
    members: tuple[LearnerScorer, ...] = ()
    """Those of a bag, whose mean log-odds the scorer gives."""

    def by_member(self, frame: pd.DataFrame) -> np.ndarray:
        """Log-odds, `(members, rows)`."""
        design = self.members[0].design(frame)
        return np.array([each.score_design(design) for each in self.members], np.float32)


@dataclass(frozen=True)
class TrainedModel:
    fit: Fit
    seconds: float
    refit: Fit | None = None
    recipe: Recipe | None = None
    search: Search | None = None


def member_negatives(rows: int, positives: int, most: int) -> int:
    return int(np.clip(max(MEMBER_SHARE * rows, NEGATIVES_A_POSITIVE * positives), NEGATIVES[0], most))


def fit_bag(
    training: TrainingData,
    recipe: Recipe,
    purpose: str,
    span: slice,
    bag: Sequence[Member],
    seed: int,
    judged: slice | None = None,
) -> list[Arrays]:
    """Each member on its own sample of the rows in `span`."""
    negatives = training.config.tuning.fit_rows
    if recipe.bagged:
        negatives = member_negatives(span.stop - span.start, int(training.positive[span].sum()), negatives)
    samples = training.importance_samples(purpose, span, negatives, seed, len(bag))
    return fit_members(training, recipe, span, samples, bag, judged)


def fit(training: TrainingData, recipe: Recipe, purpose: str, span: slice, tuned: Search, seed: int, stem: str) -> Fit:
    """A model of the rows in `span`. `stem` names its file."""
    library, runner = learner(recipe.learner), training.runner
    models = [each["model"].tobytes() for each in fit_bag(training, recipe, purpose, span, tuned.bag(seed), seed)]
    file = f"{stem}.{library.SUFFIX}"
    first = LearnerScorer(
        training.schema, training.fills(span), recipe.derived, recipe.learner, models[0], file, runner
    )

    def join() -> Arrays:
        model = library.join(models)
        log_odds = replace(first, model=model).predict(recipe.design, np.r_[training.split.calibration])
        return {"model": np.frombuffer(model, np.uint8), "log_odds": log_odds}

    key = digest("join", training.key, recipe.design.identity, first.fills, runner.device, *map(sha256, models))
    joined = runner.once(key, join)
    members = tuple(replace(first, model=each) for each in models)
    return Fit(replace(first, model=joined["model"].tobytes()), joined["log_odds"], members)


def train(training: TrainingData, recipe: Recipe, *, embedding_seconds: float = 0.0) -> TrainedModel:
    """Tune, fit up to the end of validation, and fit again through calibration."""
    split, runner, cpu_only = training.split, training.runner, not learner(recipe.learner).USES_GPU
    with runner.stage(f"Tuning {recipe.name}", cpu_only=cpu_only) as tuning_stage:
        tuned = search(training, recipe)

    def fit_up_to(stop: int, purpose: str, stem: str) -> Fit:
        purpose, span = f"{purpose}, {recipe.history}", slice(recipe.first_row, stop)
        return fit(training, recipe, purpose, span, tuned, training.config.seed, stem)

    with runner.stage(f"Fitting {recipe.name}", cpu_only=cpu_only) as fitting_stage:
        runner.plan(2 * (tuned.size + 1))
        final = fit_up_to(split.validation.stop, "Final fit", recipe.name)
        refit = fit_up_to(split.calibration.stop, "Refit", f"{recipe.name}.refit")
    filled = [training.schema.names[at] for at in training.fills(slice(recipe.first_row, split.validation.stop))]
    tuned = replace(tuned, result=tuned.result.replace(filled=filled))
    seconds = embedding_seconds + tuning_stage.seconds + fitting_stage.seconds
    return TrainedModel(final, seconds, refit, recipe, tuned)
