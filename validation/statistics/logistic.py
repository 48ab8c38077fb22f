"""Logistic regression on a few columns: the calibration map, its diagnostics, and the stack's meta-learner."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

MIN_SLOPE = 1e-3


def log_odds(probability: np.ndarray) -> np.ndarray:
    """The logit, ln((p + ε) / (1 − p + ε)) with ε = 1e-9. Unlike clipping, ε keeps it strictly increasing."""
    return np.log(probability + 1e-9) - np.log(1 - probability + 1e-9)


def are_probabilities(score: np.ndarray) -> bool:
    return bool(score.min() >= 0 and score.max() <= 1)


def fit_logistic(
    design: np.ndarray, target: np.ndarray, weight: np.ndarray, *, offset: np.ndarray | float = 0.0, ridge: float = 0.0
) -> np.ndarray | None:
    """Weighted ridge logistic regression by Newton's method with step halving. None if it does not converge.

    Minimises Σ w (ln(1 + exp(m)) − y m) + ridge × |b[1:]|² / 2, where m = design @ b + offset.
    `design` has shape (rows, columns), and its first column is the unpenalised intercept. `target` (y, from 0 to 1)
    and `weight` (w) have shape (rows,). The result b has shape (columns,).
    """
    penalty = np.r_[0, np.full(design.shape[1] - 1, ridge)]

    def loss(at: np.ndarray) -> tuple[float, np.ndarray]:
        margin = design @ at + offset
        softplus = np.maximum(margin, 0) + np.log1p(np.exp(-np.abs(margin)))
        return float(weight @ (softplus - target * margin) + penalty @ at**2 / 2), margin

    coefficients = np.zeros(design.shape[1])
    coefficients[0] = log_odds(np.average(target, weights=weight)) - np.mean(offset)
    current, margin = loss(coefficients)
    for _ in range(60):
        fitted = expit(margin)
        gradient = design.T @ (weight * (fitted - target)) + penalty * coefficients
        hessian = (design.T * (weight * fitted * (1 - fitted))) @ design + np.diag(penalty)
        if np.linalg.cond(hessian) > 1e14:
            return None
        step = np.linalg.solve(hessian, gradient)
        if np.abs(step).max() < 1e-7:
            return coefficients - step
        trial = current
        for _ in range(40):
            trial, margin = loss(coefficients - step)
            if trial <= current * (1 + 1e-12):
                break
            step /= 2
        coefficients, current = coefficients - step, trial
    return None


def with_intercept(*columns: np.ndarray) -> np.ndarray:
    """The design matrix of shape (rows, 1 + columns), whose first column is all ones."""
    return np.array([np.ones(len(columns[0])), *columns]).T


@dataclass(frozen=True)
class Sigmoid:
    """probability = 1 / (1 + exp(−(slope × margin + intercept)))"""

    slope: float
    intercept: float

    def __call__(self, margin: np.ndarray) -> np.ndarray:
        return expit(self.slope * margin.astype(np.float64) + self.intercept)


def fit_sigmoid(margin: np.ndarray, positive: np.ndarray, weight: np.ndarray) -> Sigmoid:
    """Platt scaling of `margin`, with the slope kept positive so that the ranking is never reversed.

    A logistic regression on the smoothed targets (P + 1) / (P + 2) for positives and 1 / (N + 2) for negatives,
    where P and N are the classes' total weights. All three arrays have shape (rows,).
    """
    weight = weight / weight.min() if weight.min() < 1 else weight
    positives, negatives = weight[positive].sum(), weight[~positive].sum()
    target = np.where(positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    margin = margin.astype(np.float64)
    centre, scale = margin.mean(), margin.std() or 1.0
    fitted = fit_logistic(with_intercept((margin - centre) / scale), target, weight)
    if fitted is None or fitted[1] < MIN_SLOPE:
        fitted = np.array([log_odds(np.average(target, weights=weight)), MIN_SLOPE])
    return Sigmoid(float(fitted[1] / scale), float(fitted[0] - fitted[1] * centre / scale))
