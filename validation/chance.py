"""How a model that misses the policy's floor of skill stands to chance. The finding and the headline both say it."""

from ..evidence.record.base import Estimate


def against_chance(roc_auc: Estimate, average_precision: Estimate, prevalence: float, min_roc_auc: float) -> str:
    """The words that follow "is"."""
    if roc_auc.high > min_roc_auc:
        return "not shown to be usefully better than chance"
    if roc_auc.low <= 0.5 and average_precision.low <= prevalence:
        return "no better than chance"
    return "little or no better than chance"
