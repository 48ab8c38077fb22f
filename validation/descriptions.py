"""What a finding and the report must say in the same words."""

from ..core.model_kind import ModelKind, worded
from ..core.text import count, counted, fixed, percent
from ..evidence.record.base import Estimate
from ..evidence.record.credit import DefaultRate
from ..evidence.record.fairness import Attribute, Measure, ProtectedGroup
from ..evidence.record.inputs import FeatureDrift
from ..evidence.record.results import Bin


def against_chance(roc_auc: Estimate, min_roc_auc: float) -> str:
    """For a model short of the floor of skill: the words that follow "is".

    Chance is named only where the interval reaches it.
    """
    if roc_auc.low <= 0.5:
        return "not shown to be better than chance" if roc_auc.high > min_roc_auc else "no better than chance"
    return "below the policy's floor" if roc_auc.value <= min_roc_auc else "possibly below the policy's floor"


def score_range(found: Bin) -> str:
    if found.lowest is None:
        return f"{percent(found.predicted)} on average"
    return " to ".join(dict.fromkeys(map(percent, (found.lowest, found.highest))))


def described_bin(found: Bin, event: str) -> str:
    return (
        f"the {count(found.rows)} rows scored {score_range(found)} had {counted(found.positives, event)}, where their "
        f"scores expect {count(found.expected)}"
    )


def described_drift(found: FeatureDrift, later: str = "the holdout", earlier: str = "of the earlier rows") -> str:
    if not (moved := found.moved):
        return f"{found.name} changed"
    now, before = percent(moved.holdout), percent(moved.before)
    return f"{found.name} is {moved.name} in {now} of {later}, against {before} {earlier}"


def described_default_rate(found: DefaultRate) -> str:
    return (
        f"{found.name} defaults at {percent(found.default_rate.value)} ({count(found.defaults)} of "
        f"{count(found.obligors)}), against a PD of {percent(found.mean_pd)}"
    )


def described_gap(measure: Measure, attribute: Attribute, group: ProtectedGroup, kind: ModelKind) -> str:
    figure, name = {
        "adverse-impact": ("adverse_rate", "alert rate"),
        "false-alarms": ("false_alarm_rate", "false-alarm rate"),
        "misses": ("miss_rate", "miss rate"),
        "calibration": ("observed_over_expected", "ratio of actual to expected positives"),
        "ranking": ("roc_auc", "Gini" if kind == "credit" else "AUC"),
    }[measure]
    estimates = (getattr(each, figure) for each in (group, attribute.reference_group))
    values = ((each.gini if name == "Gini" else each).value for each in estimates)
    own, other = (fixed(each, 2) if measure in ("calibration", "ranking") else percent(each) for each in values)
    said = f"the {worded(kind, name)} is {own} where {attribute.name} is '{group.name}'"
    said += f", against {other} for '{attribute.reference}'"
    if measure == "adverse-impact" and group.adverse_impact:
        said += f", an adverse-impact ratio of {fixed(group.adverse_impact.value, 2)}"
    return said
