"""Confidence intervals, and cluster-robust standard errors of weighted means."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from ...evidence.record.base import Estimate

ALPHA = 0.05
POWER = 0.8
Clusterings = Sequence[np.ndarray | None]
"""Ways to group rows into independent clusters (units): codes from 0, of shape (rows,), or None for single rows."""


@dataclass(frozen=True)
class Spread:
    """An estimate with its standard errors and effective numbers of clusters, both of shape (clusterings,)."""

    value: float
    errors: np.ndarray
    units: np.ndarray

    def quantile(self, probability: float) -> np.ndarray:
        """Student's t quantile for each clustering, with max(units − 1, 1) degrees of freedom."""
        return special.stdtrit(np.maximum(self.units - 1, 1), probability)

    def plus(self, variance: float, members: int) -> Spread:
        """With an independent variance that was estimated from this many members.

        The degrees of freedom are Satterthwaite's, but never more than before, so the interval never narrows.
        """
        own, freedom = self.errors**2, np.maximum(self.units - 1, 1)
        noise = own**2 / freedom + variance**2 / (members - 1)
        combined = np.divide((own + variance) ** 2, noise, out=freedom.astype(float), where=noise > 0)
        return Spread(self.value, np.sqrt(own + variance), np.minimum(combined, freedom) + 1)

    def detectable(self) -> float:
        """The true difference that the test would detect with probability POWER."""
        return float(((self.quantile(1 - ALPHA / 2) + self.quantile(POWER)) * self.errors).max())

    def symmetric(self, alpha: float = ALPHA) -> Estimate:
        """The t interval, value ± t × standard error, under the clustering that makes it widest."""
        half_width = float((self.quantile(1 - alpha / 2) * self.errors).max())
        return Estimate(value=self.value, low=self.value - half_width, high=self.value + half_width)

    def positive(self) -> Estimate:
        """The t interval on the log scale (delta method): value × exp(± t × standard error / value)."""
        half_width = self.symmetric().high - self.value
        factor = float(np.exp(min(half_width / self.value, 20))) if self.value > 0 else 1.0
        return Estimate(value=self.value, low=self.value / factor, high=self.value * factor)

    def share(self, alpha: float = ALPHA) -> Estimate:
        """The Wilson score interval for a proportion p, under the clustering that makes it widest.

        (p + t²/2n ± t √(p(1 − p)/n + t²/4n²)) / (1 + t²/n), at the effective sample size n = p(1 − p) / error².
        Where p is 0 or 1, or the error is 0, n is the effective number of clusters.
        """
        p = min(max(self.value, 0.0), 1.0)
        informative = (self.errors > 1e-12) & (1e-9 < p < 1 - 1e-9)
        size = np.where(informative, p * (1 - p) / np.maximum(self.errors, 1e-12) ** 2, self.units)
        t2_over_n = self.quantile(1 - alpha / 2) ** 2 / size
        centre = (p + t2_over_n / 2) / (1 + t2_over_n)
        half_width = np.sqrt(t2_over_n * p * (1 - p) + t2_over_n**2 / 4) / (1 + t2_over_n)
        widest = half_width.argmax()
        low, high = centre[widest] - half_width[widest], centre[widest] + half_width[widest]
        return Estimate(value=p, low=float(np.clip(low, 0, p)), high=float(np.clip(high, p, 1)))


def by_unit(values: np.ndarray, codes: np.ndarray | None) -> np.ndarray:
    """Sum `values`, of shape (rows,), within each cluster. Without `codes`, each row is its own cluster."""
    return values if codes is None else np.bincount(codes, values)


def effective_units(weight: np.ndarray, clusterings: Clusterings) -> np.ndarray:
    """Kish's effective sample size (ΣW)² / ΣW², where W is a cluster's total weight. Shape (clusterings,)."""
    return np.array([weight.sum() ** 2 / np.square(by_unit(weight, codes)).sum() for codes in clusterings])


def subset(clusterings: Clusterings, rows: np.ndarray) -> Clusterings:
    return [None if codes is None else codes[rows] for codes in clusterings]


def weighted_mean(values: np.ndarray, weight: np.ndarray, clusterings: Clusterings) -> Spread | None:
    """The weighted mean R = Σwv / Σw of arrays of shape (rows,), or None if no row has weight.

    Its cluster-robust (linearised) standard error is √(Σ over clusters of (Σ w(v − R))²) / Σw.
    """
    total = weight.sum()
    if total <= 0:
        return None
    mean = float((weight * values).sum() / total)
    residual = weight * (values - mean)
    errors = np.array([np.sqrt(np.square(by_unit(residual, codes)).sum()) / total for codes in clusterings])
    return Spread(mean, errors, effective_units(weight, clusterings))


def share(hit: np.ndarray, weight: np.ndarray, clusterings: Clusterings, alpha: float = ALPHA) -> Estimate | None:
    """The weighted proportion Σ w × hit / Σw with its Wilson interval, or None if no row has weight."""
    spread = weighted_mean(hit, weight, clusterings)
    return spread.share(alpha) if spread else None


def clearly_below(lower: Estimate, upper: Estimate) -> bool:
    """Newcombe's interval for the difference of two independent estimates excludes zero."""
    return bool(upper.value - lower.value > np.hypot(lower.high - lower.value, upper.value - upper.low))


def ratio_of(top: Estimate, bottom: Estimate) -> Estimate | None:
    """The ratio of two independent shares, with the MOVER interval of Donner and Zou. None if it has no bound."""
    if bottom.low <= 0:
        return None

    def limit(top_end: float, bottom_end: float) -> tuple[float, float, float]:
        above, below = top_end * (2 * top.value - top_end), bottom_end * (2 * bottom.value - bottom_end)
        product = top.value * bottom.value
        return above, below, product + float(np.sqrt(max(product**2 - above * below, 0)))

    (above, _, for_low), (_, below, for_high) = limit(top.low, bottom.high), limit(top.high, bottom.low)
    return Estimate(value=top.value / bottom.value, low=above / for_low if above else 0, high=for_high / below)


def scaled(estimate: Estimate, factor: float) -> Estimate:
    return Estimate(value=estimate.value * factor, low=estimate.low * factor, high=estimate.high * factor)


def design_effect(residuals: np.ndarray, clusterings: Sequence[np.ndarray]) -> float:
    """The variance of a total with rows clustered, over that with independent rows: the largest, and at least 1."""
    independent = float(residuals @ residuals)
    clustered = [float((np.bincount(each, residuals) ** 2).sum()) for each in clusterings]
    return max(independent, *clustered, 0) / independent if independent else 1.0
