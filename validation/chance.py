"""Where a model stands that does not clear the policy's floor of skill. The finding and the headline both say it."""

from ..evidence.record.base import Estimate


def against_chance(roc_auc: Estimate, min_roc_auc: float) -> str:
    """The words that follow "is". Chance is named only where the interval reaches it."""
    if roc_auc.low <= 0.5:
        return "not shown to be better than chance" if roc_auc.high > min_roc_auc else "no better than chance"
    return "below the policy's floor" if roc_auc.value <= min_roc_auc else "possibly below the policy's floor"
