"""Calibration of predicted probabilities for rare events, with bins that narrow toward the highest scores.

`positive` (y, bool), `probability` (p) and `weight` (w) have shape (rows,).
"""

from itertools import pairwise

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit

from ...core.text import fixed, percent
from ...evidence.record.base import Estimate
from ...evidence.record.results import Bin, Calibration, Reading, is_off
from .intervals import ALPHA, Clusterings, Spread, by_unit, effective_units, scaled, subset, weighted_mean
from .logistic import fit_logistic, log_odds, with_intercept
from .queue import RankedScores
from .rounding import rounded

# Bins end at these shares of the rows, counted from the highest score: they refine toward the alerts.
TOP_SHARES = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
MIN_BIN_ROWS = 20


def losses(positive: np.ndarray, probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's Brier loss (p − y)² and log loss −y ln p − (1 − y) ln(1 − p), both of shape (rows,)."""
    tiny = np.finfo(np.float64).eps
    return (probability - positive) ** 2, -np.log(np.clip(np.where(positive, probability, 1 - probability), tiny, 1))


def observed_over_expected(
    positive: np.ndarray, probability: np.ndarray, weight: np.ndarray, clusterings: Clusterings, alpha: float = ALPHA
) -> Estimate | None:
    """The O/E ratio Σwy / Σwp, with a cluster-robust Wilson interval. None if the scores expect no positives."""
    expected = (weight * probability).sum()
    if expected <= 1e-200:
        return None
    ratio = (weight * positive).sum() / expected
    residual = weight * (positive - ratio * probability)
    # Never narrower than if the scores were right, where sharp scores leave almost no residual.
    floor = np.sqrt(max(ratio, 0) * (weight**2 * probability * (1 - probability)).sum())
    errors = np.array([max(np.sqrt(np.square(by_unit(residual, codes)).sum()), floor) for codes in clusterings])
    total = weight.sum()
    units = effective_units(weight, clusterings)
    return scaled(Spread(ratio * expected / total, errors / total, units).share(alpha), total / expected)


def calibration(
    positive: np.ndarray,
    probability: np.ndarray,
    weight: np.ndarray,
    clusterings: Clusterings,
    ranked: RankedScores,
    *,
    tolerance: float,
) -> Calibration:
    """The reliability table and the summary measures of calibration.

    - slope: b in the logistic regression logit P(y) = a + b logit(p).
    - intercept (calibration-in-the-large): a, with b fixed at 1.
    - ece (expected calibration error): the weighted mean over bins of |observed rate − mean p|.
    - Brier score = miscalibration − discrimination + uncertainty, by isotonic regression (the CORP decomposition).
    - skill (Brier skill score): 1 − Brier score / uncertainty, where uncertainty = prevalence × (1 − prevalence).

    `ranked` holds the same rows. `tolerance` is the factor by which O/E and the slope may differ from 1.
    """
    members = _bin_members(ranked)
    bins, bonferroni, typical_positive = [], [], weight[positive].mean()
    for rows in members:
        rate = weighted_mean(positive[rows], weight[rows], subset(clusterings, rows))
        assert rate
        predicted = float(np.average(probability[rows], weights=weight[rows]))
        bonferroni.append(rate.share(ALPHA / len(members)))
        bins.append(
            Bin(
                rows=len(rows),
                positives=int(positive[rows].sum()),
                predicted=predicted,
                observed=rate.share(),
                lowest=rounded(probability[rows].min()),
                highest=rounded(probability[rows].max()),
                expected_rows=predicted * weight[rows].sum() / typical_positive,
                off=is_off(predicted, bonferroni[-1], tolerance),
            )
        )
    sizes = [weight[rows].sum() for rows in members]
    ratio = observed_over_expected(positive, probability, weight, clusterings)
    margin = log_odds(probability)
    slope = _coefficient(with_intercept(margin), 0.0, positive, weight, clusterings)
    brier = float(np.average(losses(positive, probability)[0], weights=weight))
    recalibrated = _isotonic_brier(ranked)
    prevalence = ranked.caught[-1] / ranked.alerts[-1]
    uncertainty = prevalence * (1 - prevalence)
    reading, reason = _reading(ratio, slope, bins, bonferroni, tolerance)
    return Calibration(
        observed=ranked.caught[-1],
        expected=float(weight @ probability),
        observed_over_expected=ratio,
        slope=slope,
        intercept=_coefficient(np.ones((len(margin), 1)), margin, positive, weight, clusterings),
        ece=float(np.average([abs(each.observed.value - each.predicted) for each in bins], weights=sizes)),
        miscalibration=brier - recalibrated,
        discrimination=uncertainty - recalibrated,
        uncertainty=uncertainty,
        skill=1 - brier / uncertainty,
        bins=bins,
        reading=reading,
        reason=reason,
    )


def _bin_members(ranked: RankedScores) -> list[np.ndarray]:
    edges, total = [0], int(ranked.rows[-1])
    for end in ranked.rows[np.searchsorted(ranked.alerts, np.array(TOP_SHARES) * ranked.alerts[-1])]:
        if end - edges[-1] >= MIN_BIN_ROWS and total - end >= MIN_BIN_ROWS:
            edges.append(int(end))
    return [ranked.order[start:stop] for start, stop in pairwise([*edges, total])]


def _isotonic_brier(ranked: RankedScores) -> float:
    """The Brier score after isotonic regression, the best monotone recalibration."""
    sizes, positives = np.diff(ranked.alerts, prepend=0), np.diff(ranked.caught, prepend=0)
    sizes = np.maximum(sizes, 1e-300)
    fitted = isotonic_regression(positives / sizes, weights=sizes, increasing=False).x
    return float((positives * (1 - fitted) ** 2 + (sizes - positives) * fitted**2).sum() / sizes.sum())


def _coefficient(
    design: np.ndarray, offset: np.ndarray | float, positive: np.ndarray, weight: np.ndarray, clusterings: Clusterings
) -> Estimate | None:
    """The last coefficient of a logistic regression, with a cluster-robust (sandwich) interval."""
    coefficients = fit_logistic(design, positive.astype(np.float64), weight, offset=offset)
    if coefficients is None:
        return None
    fitted = expit(design @ coefficients + offset)
    bread = np.linalg.inv((design.T * (weight * fitted * (1 - fitted))) @ design)
    influence = (design @ bread[-1]) * weight * (positive - fitted)
    errors = np.array([np.sqrt(np.square(by_unit(influence, codes)).sum()) for codes in clusterings])
    return Spread(float(coefficients[-1]), errors, effective_units(weight * positive, clusterings)).symmetric()


def _reading(
    ratio: Estimate | None, slope: Estimate | None, bins: list[Bin], strict: list[Estimate], tolerance: float
) -> tuple[Reading, str]:
    """Whether the scores can be read as probabilities, and why.

    `no`: an error is both significant and beyond `tolerance`. `yes`: the intervals are narrow enough to have shown
    such an error. Otherwise `unproven`. `strict` holds each bin's Bonferroni-corrected interval.
    """
    if ratio is None:
        return "no", "the scores expect no positives at all"

    def with_interval(estimate: Estimate) -> str:
        return f"{fixed(estimate.value, 2)} (95% interval {fixed(estimate.low, 2)} to {fixed(estimate.high, 2)})"

    def miscalibrated(estimate: Estimate) -> bool:
        return not estimate.low <= 1 <= estimate.high and not 1 / tolerance <= estimate.value <= tolerance

    level = f"observed over expected is {with_interval(ratio)}"
    if miscalibrated(ratio):
        return "no", level
    if slope and miscalibrated(slope):
        return "no", f"the calibration slope is {with_interval(slope)}, where 1 is right"
    wide_tolerance = tolerance**2
    for each, bounds in zip(bins, strict, strict=True):
        if each.positives >= 5 and not bounds.low / wide_tolerance <= each.predicted <= bounds.high * wide_tolerance:
            observed = percent(each.observed.value)
            return (
                "no",
                f"{each.rows:,} rows that were given {percent(each.predicted)} on average came out at {observed}",
            )
    reason = f"{level} and the slope is {with_interval(slope) if slope else 'undefined'}"
    proven = slope and all(
        each.low >= 1 / wide_tolerance and each.high <= wide_tolerance and 1 / tolerance <= each.value <= tolerance
        for each in (ratio, slope)
    )
    return "yes" if proven else "unproven", reason
