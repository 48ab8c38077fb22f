"""The scores of the backtest: the candidate and the incumbent in each earlier period, and then in the holdout."""

from collections.abc import Mapping

import numpy as np

from ...core.model_key import ModelKey
from ...pipeline.training.backtest import Origin, can_fit, origins, scores_from
from ...pipeline.training.data import TrainingData
from ...pipeline.training.fitting import TrainedModel
from ...validation.backtest_table import ScoredPeriod
from ...validation.roles import Roles
from .inputs import RunInputs


def earlier_periods(
    inputs: RunInputs, data: TrainingData, trained: Mapping[str, TrainedModel], roles: Roles
) -> list[ScoredPeriod]:
    """Those in which both models can be scored out of sample."""
    dataset, pair = inputs.dataset, [key for key in (roles.candidate, roles.incumbent) if key]
    if not inputs.config.backtest or len(pair) < 2 or not any(key.name in trained for key in pair):
        return []

    def can_score(key: ModelKey, origin: Origin) -> bool:
        if key.name in trained:
            return can_fit(data, trained[key.name], origin)
        if not np.isfinite(dataset.scores[key.name][origin.period]).all():
            return False
        if key.name not in inputs.trained_until:
            return (
                key != roles.candidate
            )  # scores on its own training rows may flatter the incumbent, never the candidate
        return inputs.trained_until[key.name] < float(dataset.time[origin.period.start]) - dataset.label_delay

    def scores(key: ModelKey, origin: Origin) -> np.ndarray:
        if key.name in trained:
            return scores_from(data, trained[key.name], origin)
        return inputs.scales[key.name].judged(dataset.scores[key.name][origin.period].astype(np.float64))[np.newaxis]

    return [
        ScoredPeriod(origin.period, origin.known_rows, {key: scores(key, origin) for key in pair})
        for origin in origins(inputs.split, dataset.time, dataset.label_delay)
        if all(can_score(key, origin) for key in pair)
    ]
