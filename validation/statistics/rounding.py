"""Round numbers that stand for a column's values in a report, so that none is one row's own."""

import numpy as np

DIGITS = 2


def rounded(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")


def round_together(exact: np.ndarray, digits: int = DIGITS) -> np.ndarray:
    """With as few digits, from `digits` up, as keep each within a twentieth of their spread."""
    spread = np.ptp(exact)
    roundings = (np.array([rounded(each, more) for each in exact]) for more in range(digits, 18))
    return next(each for each in roundings if np.abs(each - exact).max() <= max(spread, 1e-300) / 20 or not spread)


def round_quantiles(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Distinct and rising, within the values' range. Each has the fewest digits that part it from its neighbours."""
    known = values[np.isfinite(values)].astype(np.float64)
    if not len(known):
        return known
    exact = np.unique(np.quantile(known, levels, method="lower"))
    close = round_together(exact)
    inside = close[(close >= known.min()) & (close <= known.max())]
    return np.unique(inside if len(inside) > 1 else close)
