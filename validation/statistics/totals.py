"""The interval of a sum of amounts, which are skewed."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from ...evidence.record.base import Estimate
from .intervals import ALPHA, Clusterings, by_unit

LEAST_FREEDOM = 5


def total(values: np.ndarray, clusterings: Clusterings, units: Sequence[int]) -> Estimate:
    """A sum over rows, under the clustering that makes its interval widest.

    `units` counts all the clusters of each clustering, so rows of zero may be left out.
    """
    reaches = [_reaches(values, codes, count) for codes, count in zip(clusterings, units, strict=True)]
    whole, (down, up) = float(values.sum()), max(reaches, key=sum)
    return Estimate(value=whole, low=whole - down, high=whole + up)


def _reaches(values: np.ndarray, codes: np.ndarray | None, count: int) -> tuple[float, float]:
    """Below the sum, and above it.

    A few large amounts make the standard error itself unsure, so t has Satterthwaite's degrees of freedom. The side of
    the long tail gains Johnson's correction, skewness × (2z² + 1) / 6 standard errors. On the other side the tail's
    own part is on a log scale: it cannot fall below nothing.
    """
    mean = values.sum() / count
    gaps = by_unit(values, codes) - mean
    second, third, fourth = ((gaps**power).sum() + (count - len(gaps)) * (-mean) ** power for power in (2, 3, 4))
    if not fourth:
        return 0.0, 0.0
    freedom = max(min(max(2 * second**2 / fourth, LEAST_FREEDOM), count - 1), 1)
    z, t = special.ndtri(1 - ALPHA / 2), special.stdtrit(freedom, 1 - ALPHA / 2)
    long = t * np.sqrt(second) + (2 * z**2 + 1) / 6 * abs(third) / second
    tail = np.abs(values) * (values * third > 0)
    of_tail = min(second, np.square(by_unit(tail, codes)).sum())
    shortened = tail.sum() * -np.expm1(-t * np.sqrt(of_tail) / tail.sum()) if tail.any() else 0
    short = np.sqrt(shortened**2 + z**2 * (second - of_tail))
    return (short, long) if third > 0 else (long, short)
