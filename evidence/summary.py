"""What a deployment gate and the inventory need of a record.

Nothing else is read, so a later release's record still gives it.
"""

from datetime import date, datetime
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from ..core.text import folded
from .record.base import RecordPart
from .record.register import Carried


class OpenFinding(RecordPart):
    id: str
    title: str
    waiver_expired: date | None = None


class TierLimits(BaseModel):
    approval_months: int | None = None
    monitoring_days: int | None = None


class ModelFacts(BaseModel):
    id: str
    version: str | None = None
    name: str | None = None
    owner: str | None = None
    developer: str | None = None
    tier: str | None = None
    use: str | None = None
    origin: str | None = None
    deployed: date | None = None
    dependencies: list[str] = []
    limits: list[str] = []
    dossier_digest: str | None = None
    """Of the validation that a monitoring report or an implementation test follows."""


class _Waiver(BaseModel):
    expires: date
    in_force: bool


class _Finding(BaseModel):
    id: str
    severity: str
    title: str
    waiver: _Waiver | None = None

    def waived(self, today: date) -> bool:
        return bool(self.waiver and self.waiver.in_force and self.waiver.expires >= today)


class _File(BaseModel):
    sha256: str | None = None


class _Join(BaseModel):
    source: str


def _at(first: str, *path: str | int, default: Any = None) -> Any:
    return Field(default, validation_alias=AliasPath(first, *path))


class Summary(BaseModel):
    model: ModelFacts
    status: str | None = None
    model_files: dict[str, _File] = {}
    findings: list[_Finding] = []
    carried: Annotated[Carried, BeforeValidator(Carried.read)] = Carried()
    started: datetime | None = _at("run", "started")
    under_review: str | None = _at("diagnostics", "model")
    supersedes: str | None = _at("previous", "dossier_digest")
    source: str | None = _at("data", "source")
    joins: list[_Join] = _at("data", "joins", default=[])
    tiers: dict[str, TierLimits] = _at("policy", "values", "tiers", default={})
    monitored_until: date | None = _at("periods", -1, "end")

    @property
    def artifact(self) -> str | None:
        """The digest of the file of the model under review. An approval covers no other model."""
        file = self.model_files.get(self.under_review or "")
        return file.sha256 if file else None


def limits_of(tier: str | None, tiers: dict[str, TierLimits]) -> TierLimits | None:
    return next((each for name, each in tiers.items() if folded(name) == folded(tier or "")), None)


def read_summary(evidence: bytes) -> Summary | None:
    try:
        return Summary.model_validate_json(evidence)
    except ValidationError:
        return None
