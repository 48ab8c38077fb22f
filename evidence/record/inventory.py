"""One model's row in the inventory."""

from datetime import date

from .base import RecordPart


class Attention(RecordPart):
    text: str
    due: date | None
    urgent: bool
    """It is wrong now. Otherwise it is coming."""


class ModelRow(RecordPart):
    """The author's fields are those of the version in force or, with none, of the latest."""

    model: str
    version: str | None = None
    state: str
    """Of that version. If any of the model's dossiers fails to verify: damaged, untrusted or unreadable."""
    approved_until: date | None = None
    pending_version: str | None = None
    pending_state: str | None = None
    open_findings: int | None = None
    """Unknown, like the next two, unless all of the model's dossiers verify."""
    open_high_findings: int | None = None
    overdue_findings: int | None = None
    monitoring: str | None = None
    monitored_until: date | None = None
    monitoring_age_days: int | None = None
    name: str | None = None
    use: str | None = None
    tier: str | None = None
    owner: str | None = None
    developer: str | None = None
    origin: str | None = None
    deployed: date | None = None
    reviewer: str | None = None
    approver: str | None = None
    dependencies: list[str] = []
    data_sources: list[str] = []
    approved_uses: list[str] = []
    limitations: list[str] = []
    """The author's limits of use, and any open conditions."""
    last_review: date | None = None
    next_review: date | None = None
    attention: list[Attention] = []
    dossier: str | None = None
    """A path, like the next two. Only one that verifies is given."""
    pending_dossier: str | None = None
    monitoring_dossier: str | None = None
