"""Further views of performance: curves, costs, and the windows side by side."""

from .base import Estimate, RecordPart, Series


class Histogram(RecordPart):
    """Each class's share of its own rows, between round edges. The scores are as judged: higher is riskier."""

    edges: list[float]
    positives: list[float]
    negatives: list[float]


class Curves(RecordPart):
    """Of the candidate and the incumbent."""

    roc: list[Series]
    gains: list[Series]
    """Recall against the share of rows, riskiest first. In lending, the CAP curve."""
    histogram: Histogram
    riskiest_tenth: dict[str, float]
    """By model: the share of the positives that lie in it."""


class NetBenefit(RecordPart):
    """Against having no model: the losses avoided, less the cost of the alerts. Money has three digits."""

    threshold: float
    alert_rate: float
    avoided: float
    cost: float
    net: Estimate


class Costs(RecordPart):
    frozen: dict[str, NetBenefit]
    """By model, at its threshold. Empty where there is none."""
    over_incumbent: Estimate | None
    curve: list[NetBenefit]
    """The candidate's, from the highest threshold down."""


class WindowPerformance(RecordPart):
    name: str
    rows: int
    positives: int
    sampled: bool
    in_sample: bool
    """The model is known to have trained on these rows."""
    roc_auc: Estimate
    recall: Estimate | None
    false_alarm_rate: Estimate | None


class Development(RecordPart):
    """The candidate in each window, the holdout last."""

    windows: list[WindowPerformance]
