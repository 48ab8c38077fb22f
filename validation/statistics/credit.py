"""The back-tests of a rating grade, and a feature's information value."""

import numpy as np
from scipy import special


def jeffreys(defaults: float, obligors: float, pd: float) -> float:
    """The Beta(D + ½, N − D + ½) distribution function at the PD. It is small where the PD is too low."""
    return float(special.betainc(defaults + 0.5, obligors - defaults + 0.5, pd))


def binomial(defaults: float, obligors: float, pd: float) -> float:
    """The chance of at least so many defaults, if the PD is right and defaults are independent."""
    return float(special.betainc(defaults, obligors - defaults + 1, pd)) if defaults else 1.0


def effective_counts(positive: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    """The defaults and obligors of an unweighted sample whose default rate is the same, and as precise."""
    defaults, obligors = weight[positive].sum(), weight.sum()
    rate = defaults / obligors
    if 0 < rate < 1:
        typical = [(weight[rows] ** 2).sum() / weight[rows].sum() for rows in (positive, ~positive)]
        unit = (1 - rate) * typical[0] + rate * typical[1]
    else:
        unit = (weight**2).sum() / obligors
    return float(defaults / unit), float(obligors / unit)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Adjusted so that the chance of any false rejection among them is at most the level."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def information_value(bins: np.ndarray, positive: np.ndarray, weight: np.ndarray) -> float | None:
    """Σ (g − b) ln(g / b) over each bin's share of the goods and of the bads. An empty cell counts as half a row."""
    if positive.all() or not positive.any():
        return None
    bads, goods = (np.bincount(bins[rows], weight[rows], int(bins.max()) + 1) for rows in (positive, ~positive))
    used = bads + goods > 0
    bads, goods = (
        np.where(cells > 0, cells, weight[rows].mean() / 2)[used]
        for cells, rows in ((bads, positive), (goods, ~positive))
    )
    bads, goods = bads / bads.sum(), goods / goods.sum()
    return float((goods - bads) @ np.log(goods / bads))
