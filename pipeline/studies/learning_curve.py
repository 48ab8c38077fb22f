"""Average precision against training size, for trees and for the foundation models."""

from ...core.config import ALL_HISTORY
from ...tables.dataset import FOLD_TRAIN_POSITIVES
from ...validation.studies.learning_curve import LearningCurve, TrainingSize
from ..models.scorers import FoundationScorer
from ..training.fitting import fit
from .inputs import StudyInputs

SHARES = (1 / 27, 1 / 9, 1 / 3, 1)


def study(inputs: StudyInputs) -> LearningCurve:
    training, end = inputs.training, inputs.training.split.validation.stop
    with training.runner.stage("Learning curve"):
        sizes = [_trained_on(inputs, slice(end - int(end * share), end)) for share in SHARES]
    return LearningCurve(list(training.config.families), sizes)


def _trained_on(inputs: StudyInputs, span: slice) -> TrainingSize:
    training, arm = inputs.training, inputs.trained[ALL_HISTORY]
    assert arm.recipe and arm.search
    rows, positives = span.stop - span.start, int(training.positive[span].sum())
    if not FOLD_TRAIN_POSITIVES <= positives < rows:
        return TrainingSize(rows, positives, [], [])
    purpose = f"Learning curve, {rows:,} rows"
    trees = fit(training, arm.recipe, purpose, span, arm.search, training.config.seed, ALL_HISTORY)
    contexts = [training.context(each, f"{purpose}, context of {each}", span) for each in training.config.families]
    scorers = [trees.scorer, *(FoundationScorer(training.schema, each, training.runner) for each in contexts)]
    log_odds = [inputs.on_holdout(each) for each in scorers]
    return TrainingSize(rows, positives, log_odds, [len(each.positive) for each in contexts])
