"""A sequential test of a proportion against a reference that has its own sampling error.

After each period, the last 1, 2, 3, 4, 6, 8 … periods are pooled in turn, and each pool is compared with the reference
by a two-sample likelihood-ratio test: a window-limited generalised likelihood ratio. It keeps no state but the
periods' counts, so a run that continues another gives what one run over all rows would.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, xlogy

from ...evidence.record.monitoring import LIGHTS, Light

POOLS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192])
LOOKS_A_PERIOD = 3
"""Overlapping pools are counted as this many independent tests."""
FEWEST_TRIALS = 10


@dataclass(frozen=True)
class Counts:
    """By period, and for `expected` by kind of day too. All are weighted."""

    hits: np.ndarray
    trials: np.ndarray
    squares: np.ndarray
    """Of the trials' weights."""
    expected: np.ndarray


@dataclass(frozen=True)
class Precision:
    """How much the reference tells, and how far rows that share an entity reduce what any rows tell."""

    reference_hits: np.ndarray
    """Effective, by kind of day."""
    design_effects: tuple[float, float]
    """Within one period, and over the whole reference."""
    reference_periods: float

    def design_effect(self, periods: int) -> float:
        return float(np.interp(periods, [1, max(self.reference_periods, 1.5)], self.design_effects))


@dataclass(frozen=True)
class Finding:
    light: Light
    first: int
    """The pool's first period."""
    ratio: float
    """Of the hits to those expected."""
    z: float


def signed_root(rate: float, trials: float, reference: float, reference_trials: float) -> float:
    """The signed root of the likelihood-ratio statistic for two proportions, which is about standard normal."""
    sizes, rates = np.array([trials, reference_trials]), np.array([rate, reference])
    pooled = float(sizes @ rates / sizes.sum())
    if not 0 < pooled < 1:
        return 0.0
    statistic = 2 * sizes @ (xlogy(rates, rates / pooled) + xlogy(1 - rates, (1 - rates) / (1 - pooled)))
    return float(np.sign(rate - reference) * np.sqrt(max(statistic, 0)))


def critical_values(share: float, false_alarms: float, periods_a_year: int) -> tuple[float, float]:
    """For amber and red, one-sided. A signal's `share` of `false_alarms` is spent on each period, and on each year."""
    amber = share * false_alarms / LOOKS_A_PERIOD
    return float(-ndtri(amber)), float(-ndtri(amber / periods_a_year))


def light_of(z: float, critical: Sequence[float], material: Sequence[bool]) -> Light:
    """A change must be both real and material."""
    return LIGHTS[max((at for at in (1, 2) if abs(z) >= critical[at - 1] and material[at - 1]), default=0)]


def scan(
    counts: Counts,
    precision: Precision,
    last: int,
    lengths: range,
    critical: Sequence[float],
    material: Callable[[float], Sequence[bool]],
) -> Finding | None:
    """The gravest and clearest pool that ends with period `last`. None if every pool has too few trials."""
    found = []
    for length in np.unique(POOLS.clip(lengths.start, min(lengths.stop - 1, last + 1))).tolist():
        pool = slice(max(last + 1 - length, 0), last + 1)
        hits, trials, by_kind = counts.hits[pool].sum(), counts.trials[pool].sum(), counts.expected[pool].sum(0)
        if not by_kind.sum() or (effective := trials**2 / counts.squares[pool].sum()) < FEWEST_TRIALS:
            continue
        reference, ratio = min(by_kind.sum() / trials, 1), hits / by_kind.sum()
        reference_hits = 1 / ((by_kind / by_kind.sum()) ** 2 / precision.reference_hits).sum()
        effective /= precision.design_effect(length)
        z = signed_root(min(hits / trials, 1), effective, reference, reference_hits / reference)
        # A change that the latest rows no longer show has ended.
        goes_on = not found or (found[0].ratio - 1) * (ratio - 1) > 0
        found.append(Finding(light_of(z, critical, material(ratio)) if goes_on else "green", pool.start, ratio, z))
    alarms = [each for each in found if each.light != "green"]
    return max(alarms, key=lambda each: (LIGHTS.index(each.light), abs(each.z))) if alarms else next(iter(found), None)
