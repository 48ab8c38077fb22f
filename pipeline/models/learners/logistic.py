"""Ridge logistic regression, as the simple challenger."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from ....validation.statistics.logistic import fit_logistic
from . import Parameters, Predict, TrainingRows, log_uniform

SUFFIX = "json"
USES_GPU = False
MAX_LEVELS = 30


def draw(random: np.random.Generator) -> Parameters:
    return {"ridge": log_uniform(random, 0.01, 1000), "balance": float(random.choice([0, 0.5, 1]))}


def _expand(features: np.ndarray, recipe: dict[str, Any]) -> np.ndarray:
    """An intercept, standardised numbers with their tails drawn in, flags for blanks, and one column a category."""
    numbers = features[:, recipe["numbers"]].astype(np.float64)
    scaled = np.arcsinh(np.nan_to_num((numbers - recipe["mean"]) / recipe["scale"]))
    levels = [features[:, [column]] == np.arange(count) for column, count in recipe["levels"]]
    return np.hstack([np.ones((len(features), 1)), scaled, np.isnan(features[:, recipe["blanks"]]), *levels])


def prepare(training: TrainingRows) -> Callable[[Parameters], tuple[bytes, str]]:
    features, categorical = training.features, training.categorical
    numbers = np.ma.masked_invalid(features[:, ~categorical].astype(np.float64))
    recipe = {
        "numbers": np.flatnonzero(~categorical).tolist(),
        "mean": numbers.mean(0).filled(0).tolist(),
        "scale": [scale or 1.0 for scale in numbers.std(0).filled(1).tolist()],
        "blanks": np.flatnonzero(np.isnan(features).any(0)).tolist(),
        "levels": [(int(at), min(int(features[:, at].max()) + 1, MAX_LEVELS)) for at in np.flatnonzero(categorical)],
    }
    design = _expand(features, recipe)

    def fit(parameters: Parameters) -> tuple[bytes, str]:
        weight = training.weight * np.where(training.positive, training.positive_weight(parameters["balance"]), 1)
        coefficients = fit_logistic(design, training.positive.astype(float), weight, ridge=parameters["ridge"])
        # A candidate that does not converge predicts a constant, and so loses the race.
        coefficients = np.zeros(design.shape[1]) if coefficients is None else coefficients
        return json.dumps(recipe | {"coefficients": coefficients.tolist()}).encode(), "cpu"

    return fit


def load(model: bytes, device: str, threads: int) -> Predict:
    recipe = json.loads(model)
    return lambda features: _expand(features, recipe) @ recipe["coefficients"]
