"""Protected groups, each against its attribute's reference group."""

from typing import Literal

from .base import Estimate, RecordPart

Gap = Literal["within", "unsettled", "beyond"]
"""`unsettled` is over the policy's limit, but within noise."""
Measure = Literal["adverse-impact", "false-alarms", "misses", "calibration", "ranking"]


class ProtectedGroup(RecordPart):
    """The figures that need a threshold are null without one. So is a rate of under five rows."""

    name: str
    rows: int
    merged_rows: int
    pooled_groups: int
    mean_score: float
    """As a probability."""
    adverse_rate: Estimate | None
    false_alarm_rate: Estimate | None
    miss_rate: Estimate | None
    observed_over_expected: Estimate | None
    roc_auc: Estimate | None = None
    unscored: float = 0
    """The share of its rows whose score is a special code, or stray."""
    adverse_impact: Estimate | None = None
    """Its rate of favourable outcomes over the reference group's."""
    false_alarm_ratio: Estimate | None = None
    miss_ratio: Estimate | None = None
    gaps: dict[Measure, Gap] = {}
    """For each measure on which it could be compared."""


class Attribute(RecordPart):
    name: str
    reference: str | None
    """Null if that group is too small to be named."""
    groups: list[ProtectedGroup]
    hidden_gaps: list[Measure] = []
    """Those beyond the limit and beyond noise in some group that is too small to be named."""

    @property
    def reference_group(self) -> ProtectedGroup | None:
        return next((each for each in self.groups if each.name == self.reference), None)


class Fairness(RecordPart):
    attributes: list[Attribute]


class Proxy(RecordPart):
    attribute: str
    group: str
    reference: str
    feature: str
    auc: Estimate
    """How well the feature alone tells the two groups apart in the holdout, having learnt from earlier rows."""
    beyond_noise: bool


class Proxies(RecordPart):
    """For each attribute: every feature over the policy's limit, and at least the three strongest."""

    features: list[Proxy]
