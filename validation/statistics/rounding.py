"""Round numbers that stand for a column's values in a report, so that none is one row's own."""

import numpy as np

DIGITS = 2


def round_quantiles(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Distinct and rising, within the values' range. Each has the fewest digits that part it from its neighbours."""
    known = values[np.isfinite(values)].astype(np.float64)
    if not len(known):
        return known
    exact = np.unique(np.quantile(known, levels, method="lower"))
    spread = exact[-1] - exact[0]
    rounded = (np.array([float(f"{each:.{digits}g}") for each in exact]) for digits in range(DIGITS, 18))
    close = next(each for each in rounded if np.abs(each - exact).max() <= max(spread, 1e-300) / 20 or not spread)
    inside = close[(close >= known.min()) & (close <= known.max())]
    return np.unique(inside if len(inside) > 1 else close)
