"""What the records that follow a validation share."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from ...core.model_kind import ModelKind, worded
from .base import Digest, RecordPart


class ValidatedModel(RecordPart):
    id: str
    version: str | None
    name: str
    threshold: float | None
    """Null for a credit model with no cut-off."""
    report_id: str
    dossier_digest: Digest
    standing: str
    kind: ModelKind = "fraud"

    def words(self, text: str) -> str:
        return worded(self.kind, text)

    @property
    def label(self) -> str:
        return f"{self.id} {self.version}" if self.version else self.id


class FollowUpRun(RecordPart):
    id: Annotated[str, Field(pattern="^[0-9A-Za-z-]{1,40}$")]
    started: datetime
    riskdossier: str
