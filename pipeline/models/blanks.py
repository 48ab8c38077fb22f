"""What stands in for a blank, where training saw too few to learn what one means."""

import numpy as np

LEAST_POSITIVES = 5
MEDIAN_ROWS = 50_000
Fills = dict[int, float]
"""By the raw feature's position."""


def fit_fills(raw: np.ndarray, positive: np.ndarray, categorical: np.ndarray) -> Fills:
    """A number's median, or a text feature's commonest category. Trees would send such a blank down any branch.

    Blanks stay blank if they hold LEAST_POSITIVES positives, or would at the rate of all rows.
    """
    fills, rate = {}, positive.mean()
    for at, column in enumerate(raw.T):
        blank = np.isnan(column)
        if blank.all() or max(positive[blank].sum(), rate * blank.sum()) >= LEAST_POSITIVES:
            continue
        known = column[~blank]
        known = known[:: max(len(known) // MEDIAN_ROWS, 1)]
        fills[at] = float(np.bincount(known.astype(int)).argmax() if categorical[at] else np.median(known))
    return fills


def filled(raw: np.ndarray, fills: Fills) -> np.ndarray:
    values = np.array([fills.get(at, np.nan) for at in range(raw.shape[1])], np.float32)
    return np.where(np.isnan(raw), values, raw)
