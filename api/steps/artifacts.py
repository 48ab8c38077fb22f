"""Freezing each model on the calibration window, and saving it as the dossier will hold it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ...core.model_key import ModelKey
from ...pipeline.models.artifact import ModelArtifact
from ...pipeline.models.files import ModelWriter
from ...pipeline.models.scorers import Scorer, SuppliedScorer
from ...pipeline.training.data import fit_schema
from ...pipeline.training.fitting import TrainedModel
from ...tables.schema import FeatureSchema
from ...validation.freezing import ScoreMap, feature_references, operating_point
from ...validation.statistics.logistic import are_probabilities
from .inputs import RunInputs


@dataclass(frozen=True)
class FrozenModels:
    files: dict[str, bytes]
    """Of restricted/models/."""
    on_calibration: dict[ModelKey, np.ndarray]
    """Each scorer's output on the calibration window."""


@dataclass(frozen=True)
class _View:
    key: ModelKey
    scorer: Scorer
    on_calibration: np.ndarray
    uncalibrated: ScoreMap
    calibrate: bool


def freeze_models(inputs: RunInputs, trained: Mapping[str, TrainedModel]) -> FrozenModels:
    """No holdout label is read here."""
    config, dataset, window = inputs.config, inputs.dataset, inputs.split.calibration
    schema, references = fit_schema(config, dataset, inputs.split), feature_references(dataset, inputs.split)
    labels, writer = (dataset.positive[window], dataset.weight[window]), ModelWriter()
    views = [*_trained_views(trained), *_supplied_views(inputs, schema)]
    for view in views:
        score_map = view.uncalibrated.calibrated(view.on_calibration, *labels) if view.calibrate else view.uncalibrated
        point = operating_point(score_map(view.on_calibration), *labels, config.threshold)
        ModelArtifact(view.key, schema, view.scorer, score_map, point, references).save(writer)
    return FrozenModels(writer.files(), {view.key: view.on_calibration for view in views})


def _trained_views(trained: Mapping[str, TrainedModel]) -> Iterator[_View]:
    log_odds = ScoreMap("log-odds")
    for name, model in trained.items():
        yield _View(ModelKey(name), model.fit.scorer, model.fit.on_calibration, log_odds, calibrate=True)
        yield _View(ModelKey(name, "base"), model.fit.scorer, model.fit.on_calibration, log_odds, calibrate=False)
        if refit := model.refit:
            yield _View(ModelKey(name, "refit"), refit.scorer, refit.on_calibration, log_odds, calibrate=False)


def _supplied_views(inputs: RunInputs, schema: FeatureSchema) -> Iterator[_View]:
    config, dataset, split = inputs.config, inputs.dataset, inputs.split
    calibration, holdout = (dataset.raw_rows(rows, config.scores) for rows in (split.calibration, split.holdout))

    def gives_probabilities(scorer: Scorer) -> bool:
        return all(are_probabilities(scorer.score(frame)) for frame in (calibration, holdout))

    for name, column in config.scores.items():
        scorer = SuppliedScorer(schema, column)
        if name in config.higher_is_safer:
            scorer = SuppliedScorer(schema, column, "one minus" if gives_probabilities(scorer) else "negated")
        as_given, output = (
            ScoreMap("probability" if gives_probabilities(scorer) else "other"),
            scorer.score(calibration),
        )
        yield _View(ModelKey(name), scorer, output, as_given, calibrate=False)
        yield _View(ModelKey(name, "calibrated"), scorer, output, as_given, calibrate=True)
