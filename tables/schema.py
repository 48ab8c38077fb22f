"""Features as one float32 matrix. Category codes come from earlier rows only."""

import numpy as np
import pandas as pd

from .formats import name_key

MAX_CATEGORIES = 250


def encode(features: pd.DataFrame, earlier: slice) -> tuple[np.ndarray, dict[str, list[str | None] | None]]:
    """The matrix, and for each column its categories in the order of their codes, or None for a number.

    A category's code is its rank by frequency, with a blank as one more category.
    The rare and the new share the next code.
    """
    matrix = np.empty(features.shape, np.float32)
    codebook: dict[str, list[str | None] | None] = {}
    for at, (name, column) in enumerate(features.items()):
        if not isinstance(column.array, pd.Categorical):
            matrix[:, at], codebook[str(name)] = column.to_numpy(), None
            continue
        names, codes = [None, *map(name_key, column.array.categories)], column.array.codes.astype(np.int64) + 1
        counts = np.bincount(codes[earlier], minlength=len(names))
        known = [code for code in np.argsort(-counts, kind="stable")[:MAX_CATEGORIES] if counts[code]]
        ranks = np.full(len(names), len(known), np.float32)
        ranks[known] = np.arange(len(known))
        matrix[:, at], codebook[str(name)] = ranks[codes], [names[code] for code in known]
    return matrix, codebook
