"""When two scores of one row differ."""

import numpy as np

from ...core.model_config import TOLERANCE

FLOAT32_STEP = 2.0**-22
MOST_DECIMALS = 5


def gaps_between(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Infinite where either side has no score."""
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(np.abs(ours - theirs), nan=np.inf, posinf=np.inf)


def differ(ours: np.ndarray, theirs: np.ndarray, tolerance: float) -> np.ndarray:
    """Beyond the tolerance. On a scale of hundreds, float32's own step is the wider of the two."""
    step = FLOAT32_STEP * np.abs(np.nan_to_num(ours, posinf=0, neginf=0)) if tolerance else 0
    return gaps_between(ours, theirs) > np.maximum(tolerance, step)


def decimals_of(ours: np.ndarray, theirs: np.ndarray) -> int | None:
    """The number of decimals to which `theirs` is `ours` rounded or cut, if it is that."""
    for decimals in range(MOST_DECIMALS + 1):
        if not differ(theirs.round(decimals), theirs, 1e-12).any():
            near = not differ(ours, theirs, 10.0**-decimals / 2 + TOLERANCE).any()
            cut = not differ(ours - 10.0**-decimals / 2, theirs, 10.0**-decimals / 2 + TOLERANCE).any()
            return decimals if near or cut else None
    return None
