"""The record of monitoring: a validated model's later rows, period by period."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from pydantic import JsonValue

from .base import Digest, Estimate, RecordPart, Severity
from .follow_up import FollowUpRun, ValidatedModel
from .judgements import Check
from .register import Entry

Light = Literal["green", "amber", "red"]
LIGHTS: tuple[Light, ...] = ("green", "amber", "red")
PeriodUnit = Literal["day", "week", "month", "quarter"]


def worst(lights: Iterable[Light]) -> Light:
    return LIGHTS[max(map(LIGHTS.index, lights), default=0)]


class Signal(RecordPart):
    id: str
    status: Light | Literal["not_assessed"]
    value: float | None = None
    """Over the periods from `since` to this one."""
    reference: float | None = None
    since: date | None = None
    """Where the change is clearest from."""
    until: date | None = None
    """The last day of the periods that were pooled."""
    columns: list[str] = []
    """The features at fault, or those that changed with it, the most relied on first."""
    segment: str | None = None
    """Where the change is concentrated."""
    reason: str | None = None
    """Why it was not assessed."""
    due: bool = False
    """It was not assessed, though it should have been by now."""

    @property
    def light(self) -> Light:
        """What it does to its period."""
        return self.status if self.status != "not_assessed" else "amber" if self.due else "green"


class Figures(RecordPart):
    """Of some rows. A figure is null unless the outcomes that it needs are known."""

    rows: int
    alerts: int
    alert_rate: float | None
    labelled: int
    positives: int
    precision: float | None
    recall: float | None
    average_precision: float | None
    value_caught: float | None
    observed_over_expected: float | None
    gini: float | None = None


class Expected(RecordPart):
    """From the scores alone. It cannot see a new kind of event."""

    positives: Estimate
    precision: Estimate | None
    recall: Estimate


class Period(Figures):
    start: date
    end: date
    complete: bool
    status: Light
    matured: int
    expected: Expected | None
    signals: list[Signal]


class SegmentFigures(RecordPart):
    column: str
    name: str
    reference: Figures
    since_validation: Figures


class FeatureChange(RecordPart):
    """In the latest rows, against those that the validation took as its reference."""

    name: str
    psi: float
    blank_before: float
    blank: float
    new_categories: float | None
    out_of_range: float | None


class Source(RecordPart):
    name: str
    sha256: Digest
    rows: int
    taken: int
    """Rows that were new, or labels that were matched and mature."""


class MonitoringFinding(RecordPart):
    id: str
    severity: Severity
    title: str
    evidence: str


class MonitoringRecord(RecordPart):
    format: Literal[1]
    kind: Literal["monitoring"]
    run: FollowUpRun
    model: ValidatedModel
    event: str
    previous: Digest | None
    status: Light
    period: PeriodUnit
    limits: dict[str, JsonValue]
    data: Source
    labels: Source | None
    labels_as_of: float | None
    scores_from: str
    checks: list[Check]
    reference: Figures
    periods: list[Period]
    reviewed: dict[date, Light]
    """The status that each period had in the last report that a validator or an approver signed."""
    signals: list[Signal]
    """Each at its worst, among the periods that count towards `status`."""
    features: list[FeatureChange]
    segments: list[SegmentFigures]
    findings: list[MonitoringFinding]
    notes: list[str]
    open_findings: list[Entry] = []
    """The validation's open findings and conditions, on the day of this run."""
