"""What the leak gates share: the policy's test of a pocket, and its wording."""

import numpy as np

from ...core.text import counted, percent
from ..policy import Gates
from ..statistics.pockets import PocketTest, negative_weight


def pocket_test(limits: Gates, positive: np.ndarray, weight: np.ndarray | None = None) -> PocketTest:
    return PocketTest(
        positives=int(positive.sum()),
        negatives=int((~positive).sum()),
        negative_weight=1.0 if weight is None else negative_weight(positive, weight),
        least_rows=limits.pocket_rows,
        purity=limits.pocket_purity,
        share=limits.pocket_share,
    )


def described(positives: int, negatives: int, test: PocketTest) -> str:
    rows, share = counted(positives + negatives, "row"), percent(positives / test.positives)
    elsewhere = (test.positives - positives) / max(test.positives + test.negatives - positives - negatives, 1)
    return f"{positives:,} of {rows} are positive, {share} of the positives, against {percent(elsewhere)} of other rows"
