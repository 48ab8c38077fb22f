"""Ridge logistic regression, as the simple challenger."""

import json
import threading
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from . import Parameters, Predict, TrainingRows, log_uniform

SUFFIX = "json"
USES_GPU = False
MAX_LEVELS = 30
MAX_ITERATIONS = 100
TOLERANCE = 1e-14


class _SolverWarningsIgnored:
    """`warnings.catch_warnings` for fits that overlap in threads.

    Warning filters belong to the process, and scikit-learn swaps them during a fit. So the first fit to start
    saves them and the last to end restores them.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._fits = 0
        self._saved = ExitStack()

    def __enter__(self) -> None:
        from scipy.linalg import LinAlgWarning
        from sklearn.exceptions import ConvergenceWarning

        with self._lock:
            if not self._fits:
                self._saved.enter_context(warnings.catch_warnings())
                warnings.simplefilter("ignore", ConvergenceWarning)
                warnings.simplefilter("ignore", LinAlgWarning)
            self._fits += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._fits -= 1
            if not self._fits:
                self._saved.close()


_QUIET = _SolverWarningsIgnored()


def draw(random: np.random.Generator) -> Parameters:
    return {"ridge": log_uniform(random, 0.01, 1000), "balance": float(random.choice([0, 0.5, 1]))}


def _expand(features: np.ndarray, recipe: dict[str, Any]) -> np.ndarray:
    """The design matrix: an intercept, arcsinh of the standardised numbers, missing flags and one-hot categories."""
    numbers = features[:, recipe["numbers"]].astype(np.float64)
    scaled = np.arcsinh(np.nan_to_num((numbers - recipe["mean"]) / recipe["scale"]))
    levels = [features[:, [column]] == np.arange(count) for column, count in recipe["levels"]]
    return np.hstack([np.ones((len(features), 1)), scaled, np.isnan(features[:, recipe["blanks"]]), *levels])


def _coefficients(design: np.ndarray, positive: np.ndarray, weight: np.ndarray, ridge: float) -> np.ndarray:
    """The intercept, then the b, that minimise Σ weight × log loss + ridge × |b|² / 2.

    A fit that has no optimum or does not converge gives zeros: a constant score, which tuning ranks last.
    """
    from sklearn.linear_model import LogisticRegression

    constant = np.zeros(1 + design.shape[1])
    if positive.all() or not positive.any():
        return constant
    model = LogisticRegression(alpha=ridge, solver="newton-cholesky", tol=TOLERANCE, max_iter=MAX_ITERATIONS)
    with _QUIET:
        model.fit(design, positive, sample_weight=weight)
    if model.n_iter_[0] >= MAX_ITERATIONS:
        return constant
    return np.r_[model.intercept_, model.coef_[0]]


def fit(training: TrainingRows, parameters: Parameters) -> tuple[bytes, str]:
    features, categorical = training.features, training.categorical
    numbers = np.ma.masked_invalid(features[:, ~categorical].astype(np.float64))
    recipe = {
        "numbers": np.flatnonzero(~categorical).tolist(),
        "mean": numbers.mean(0).filled(0).tolist(),
        "scale": [scale or 1.0 for scale in numbers.std(0).filled(1).tolist()],
        "blanks": np.flatnonzero(np.isnan(features).any(0)).tolist(),
        "levels": [
            (int(at), min(int(np.fmax.reduce(features[:, at], initial=0)) + 1, MAX_LEVELS))
            for at in np.flatnonzero(categorical)
        ],
    }
    design = _expand(features, recipe)[:, 1:]  # scikit-learn adds its own intercept
    weight = training.weight * np.where(training.positive, training.positive_weight(parameters["balance"]), 1)
    coefficients = _coefficients(design, training.positive, weight, parameters["ridge"])
    return json.dumps([recipe | {"coefficients": coefficients.tolist()}]).encode(), "cpu"


def join(models: Sequence[bytes]) -> bytes:
    """A model is a list of regressions, since each standardises by its own sample."""
    return json.dumps([recipe for model in models for recipe in json.loads(model)]).encode()


def load(model: bytes, device: str, threads: int) -> Predict:
    recipes = json.loads(model)
    return lambda features: np.stack([_expand(features, each) @ each["coefficients"] for each in recipes]).mean(0)
