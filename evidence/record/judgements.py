"""What the rules made of it: checks, findings, and changes between two records."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from .base import Digest, Estimate, RecordPart, Severity
from .results import Diagnostics, Probe, Threshold

Status = Literal["passed", "warning", "failed", "not_assessed", "errored"]


class Check(RecordPart):
    """One result type for pandera, Great Expectations and our own rules. It never holds a cell's value."""

    id: str
    title: str
    status: Status
    engine: str
    columns: list[str]
    observed: str
    limit: str
    breach: str
    """The headline of the finding, should there be one."""
    severity: Severity
    remedy: str

    @property
    def blocks(self) -> bool:
        return self.status in ("failed", "errored")


class AnalysisUsed(RecordPart):
    """What `verify --recompute` holds the record to, whatever later releases add or change."""

    id: str
    version: Annotated[int, Field(ge=1)]
    criteria: list[str]
    """The ids that it could give."""
    section: bool = False
    """It brings its own section of the report."""


class AppliedWaiver(RecordPart):
    owner: str
    reason: str
    expires: date
    in_force: bool


class Finding(RecordPart):
    id: str
    severity: Severity
    title: str
    evidence: str
    remedy: str
    columns: list[str]
    waiver: AppliedWaiver | None = None
    since: str | None = None
    """The earlier version that first raised it."""

    @property
    def waived(self) -> bool:
        return bool(self.waiver and self.waiver.in_force)


class IncumbentProbes(RecordPart):
    drivers: list[Probe]
    stress: list[Probe]


class IncumbentReview(RecordPart):
    """The incumbent under the candidate's criteria, where the candidate did not win. No waiver applies to it."""

    diagnostics: Diagnostics
    criteria: list[Check]
    findings: list[Finding]


class Shortcoming(RecordPart):
    id: str
    text: str
    by_author: bool = False


class Change(RecordPart):
    topic: str
    item: str
    old: str | None
    new: str | None


class Movement(RecordPart):
    model: str
    figure: str
    old: float | None
    new: float | None
    paired: Estimate | None = None


class Turnover(RecordPart):
    """Holdout rows that the new candidate alerts on and the old did not, and the reverse."""

    alerts_gained: float
    alerts_lost: float
    positives_gained: float
    positives_lost: float


class EarlierThreshold(RecordPart):
    """The older candidate's threshold on the newer one's holdout scores. Both values are on the score's own scale."""

    value: float
    own_value: float
    higher_is_safer: bool
    delivered: Threshold
    own: Threshold


class Trigger(RecordPart):
    rule: str
    reason: str


class Changes(RecordPart):
    comparable: bool
    comparability: str
    review: list[Trigger]
    bar: list[Change]
    inputs: list[Change]
    cause: str
    results: list[Movement]
    turnover: Turnover | None
    findings: list[Change]
    earlier_threshold: EarlierThreshold | None = None
    """Null where a run was stopped, or the newer scores were not at hand."""

    @property
    def none(self) -> bool:
        return not (self.review or self.bar or self.inputs or self.results or self.findings)


class Previous(RecordPart):
    label: str
    report_id: str
    evidence_digest: Digest
    dossier_digest: Digest
    changes: Changes
