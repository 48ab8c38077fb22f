"""Learners. Each is a module that follows the `Learner` protocol, so tuning and fitting treat them alike."""

import importlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import util
from typing import Any, Protocol, cast

import numpy as np

from ....core.errors import InputError

Parameters = dict[str, float]
Predict = Callable[[Any], np.ndarray]
"""From a matrix to log-odds."""
PACKAGES = {"xgboost": "xgboost", "lightgbm": "lightgbm", "catboost": "catboost", "logistic": "sklearn"}


@dataclass(frozen=True)
class TrainingRows:
    features: Any
    """On `device`."""
    positive: np.ndarray
    weight: np.ndarray
    categorical: np.ndarray
    """For each raw column, whether it holds category codes. Columns after the raw ones are derived."""
    device: str
    threads: int
    seed: int
    most_derived: int | None = None
    """The model may use only a random choice of this many derived columns."""

    def positive_weight(self, balance: float) -> float:
        """The factor on the weights of positive rows: (negatives / positives) ** balance, from weighted counts."""
        return float(self.weight[~self.positive].sum() / self.weight[self.positive].sum()) ** balance


class Learner(Protocol):
    SUFFIX: str
    USES_GPU: bool

    def draw(self, random: np.random.Generator) -> Parameters:
        """Random settings from the search space."""
        ...

    def fit(self, training: TrainingRows, parameters: Parameters) -> tuple[bytes, str]:
        """The saved model, and the device that was really used."""
        ...

    def join(self, models: Sequence[bytes]) -> bytes:
        """One model in the library's own format, whose log-odds are the mean of theirs."""
        ...

    def load(self, model: bytes, device: str, threads: int) -> Predict: ...

    def explainer(self, model: bytes, threads: int) -> Predict:
        """SHAP values `(rows, columns)`. Only tree learners have this."""
        ...


def learner(name: str) -> Learner:
    return cast(Learner, importlib.import_module(f".{name}", __package__))


def require_installed(name: str) -> None:
    if name in PACKAGES and not util.find_spec(PACKAGES[name]):
        raise InputError(
            f"challengers: {name} is not installed. Install the `{name}` extra, or remove it from the list."
        )


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return float(f"{math.exp(random.uniform(math.log(low), math.log(high))):.3g}")


def draw_boosting(random: np.random.Generator) -> Parameters:
    """Random settings from the search space that all gradient-boosted trees share."""
    return {
        "trees": int(random.integers(200, 900)),
        "max_depth": int(random.integers(2, 7)),
        "learning_rate": log_uniform(random, 0.01, 0.2),
        "subsample": round(random.uniform(0.75, 1), 3),
        "colsample_bytree": round(random.uniform(0.75, 1), 3),
        "min_child_weight": log_uniform(random, 0.1, 10),
        "reg_alpha": log_uniform(random, 1e-4, 10),
        "reg_lambda": log_uniform(random, 0.1, 30),
        "max_delta_step": int(random.choice([0, 1, 5])),
        "balance": float(random.choice([0, 0.5, 1])),
    }
