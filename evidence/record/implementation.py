"""The record of an implementation test: production's scores against a validated model's."""

from typing import Literal

from .base import Digest, RecordPart
from .follow_up import FollowUpRun, ValidatedModel


class Gathering(RecordPart):
    """A group of rows in which differences are much commoner than elsewhere."""

    kind: Literal["feature", "segment", "period"]
    column: str
    group: str
    share_of_differences: float
    rate: float
    rate_elsewhere: float


class Cause(RecordPart):
    """A fault that, made here on purpose, gives production's scores."""

    kind: Literal["rounding", "factor", "swap", "blanks", "value", "unit", "model"]
    text: str
    columns: list[str]
    share: float
    """Of the differing rows that were tried."""


class Agreement(RecordPart):
    column: str
    tolerance: float
    rows: int
    differing: int
    unscored: int
    """Of those, the rows that have no score in the column."""
    largest_gap: float
    alerts: int | None
    """Null where the model has no threshold."""
    missed_alerts: int
    """The model alerts, and production's score does not reach the threshold."""
    extra_alerts: int
    sampled: bool
    """The gatherings are estimated from a sample."""
    causes: list[Cause]
    gatherings: list[Gathering]
    notes: list[str]


class ImplementationRecord(RecordPart):
    format: Literal[1]
    kind: Literal["implementation-test"]
    run: FollowUpRun
    model: ValidatedModel
    source: str
    sha256: Digest
    agreement: Agreement
    unseen: dict[str, int]
    out_of_range: dict[str, int] | None
