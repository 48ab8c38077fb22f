"""Freezing each model on the calibration window, and saving it as the dossier will hold it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

import numpy as np

from ...core.model_key import ModelKey
from ...pipeline.models.artifact import ModelArtifact
from ...pipeline.models.files import DOMAINS, HOLDOUT_BINS, TABLE, ModelWriter
from ...pipeline.models.own_scorer import OwnScorer
from ...pipeline.models.scorers import Scorer, SuppliedScorer
from ...pipeline.training.data import fit_schema
from ...pipeline.training.fitting import TrainedModel
from ...tables.domain import Domain
from ...tables.schema import FeatureSchema
from ...validation.freezing import ScoreMap, feature_references, operating_points, values_of
from ...validation.supplied import FEW, rows_to_use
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
    calibrate_on: np.ndarray | slice | None
    """The rows of the calibration window to fit its map on. None leaves it uncalibrated."""


def freeze_models(inputs: RunInputs, trained: Mapping[str, TrainedModel], candidate: ModelKey) -> FrozenModels:
    """No holdout label is read here."""
    config, dataset, window = inputs.config, inputs.dataset, inputs.split.calibration
    schema, references = fit_schema(config, dataset, inputs.split), feature_references(dataset, inputs.split)
    positive, weight, writer = dataset.positive[window], dataset.weight[window], ModelWriter()
    views = [*_trained_views(trained), *_supplied_views(inputs, schema)]
    maps = {view.key: view.uncalibrated for view in views}
    for view in views:
        if (rows := view.calibrate_on) is not None:
            maps[view.key] = view.uncalibrated.calibrated(view.on_calibration[rows], positive[rows], weight[rows])
    scores = {view.key: maps[view.key](view.on_calibration) for view in views}
    points = operating_points(scores, positive, weight, config, candidate)
    for view in views:
        ModelArtifact(view.key, schema, view.scorer, maps[view.key], points[view.key], references).save(writer)
    holdout = inputs.split.holdout
    writer.json[HOLDOUT_BINS] = {
        name: bins.fill(values_of(dataset.features.loc[:, name])[holdout], dataset.weight[holdout]).tolist()
        for name, bins in references.items()
    }
    writer.json[DOMAINS] = {name: asdict(domain) for name, domain in _domains(inputs).items()}
    return FrozenModels(writer.files(), {view.key: view.on_calibration for view in views})


def _domains(inputs: RunInputs) -> dict[str, Domain]:
    earlier = slice(inputs.split.calibration.stop)
    domains = {TABLE: Domain.fit(inputs.dataset.features.iloc[earlier], [])}
    for name, rows in inputs.dataset.model_rows.items():
        unstated = [each.column for each in rows.inputs if each.kind == "text" and each.categories is None]
        domains[name] = Domain.fit(rows.frame.iloc[earlier], unstated)
    return domains


def _trained_views(trained: Mapping[str, TrainedModel]) -> Iterator[_View]:
    log_odds = ScoreMap("log-odds")
    for name, model in trained.items():
        yield _View(ModelKey(name), model.fit.scorer, model.fit.on_calibration, log_odds, slice(None))
        yield _View(ModelKey(name, "base"), model.fit.scorer, model.fit.on_calibration, log_odds, None)
        if refit := model.refit:
            yield _View(ModelKey(name, "refit"), refit.scorer, refit.on_calibration, log_odds, None)


def _supplied_views(inputs: RunInputs, schema: FeatureSchema) -> Iterator[_View]:
    for name, scale in inputs.scales.items():
        given = inputs.dataset.scores[name][inputs.split.calibration]
        if own := inputs.own_models.get(name):
            scorer = OwnScorer(own.bound, scale, own.opened.file)
        else:
            scorer = SuppliedScorer(schema, inputs.config.scores[name].column, scale)
        output, aside = scale.judged(given), scale.set_aside(given)
        if scale.probability and (certain := (output == 0) | (output == 1))[~aside].sum() <= FEW * len(output):
            aside = aside | certain  # in log-odds, a few of these would outweigh all other rows
        as_given = ScoreMap("probability" if scale.probability else "other")
        yield _View(ModelKey(name), scorer, output, as_given, None)
        yield _View(
            ModelKey(name, "calibrated"),
            scorer,
            output,
            as_given,
            rows_to_use(aside, inputs.dataset.positive[inputs.split.calibration]),
        )
