"""What a deployment gate needs of a record. Nothing else is read, so a later release's record still gives it."""

from datetime import date

from pydantic import BaseModel, ValidationError

from .record.base import RecordPart


class OpenFinding(RecordPart):
    id: str
    title: str
    waiver_expired: date | None = None


class _Model(BaseModel):
    id: str
    version: str | None = None


class _Waiver(BaseModel):
    expires: date
    in_force: bool


class _Finding(BaseModel):
    id: str
    severity: str
    title: str
    waiver: _Waiver | None = None


class _Diagnostics(BaseModel):
    model: str


class _File(BaseModel):
    sha256: str | None = None


class Summary(BaseModel):
    model: _Model
    status: str | None = None
    diagnostics: _Diagnostics | None = None
    model_files: dict[str, _File] = {}
    findings: list[_Finding] = []

    @property
    def artifact(self) -> str | None:
        """The digest of the file of the model under review. An approval covers no other model."""
        file = self.diagnostics and self.model_files.get(self.diagnostics.model)
        return file.sha256 if file else None

    def open_high_findings(self, today: date) -> list[OpenFinding]:
        """A severity that this release does not know counts as high."""
        return [
            OpenFinding(id=each.id, title=each.title, waiver_expired=each.waiver.expires if each.waiver else None)
            for each in self.findings
            if each.severity not in ("medium", "low")
            and not (each.waiver and each.waiver.in_force and each.waiver.expires >= today)
        ]


def read_summary(evidence: bytes) -> Summary | None:
    try:
        return Summary.model_validate_json(evidence)
    except ValidationError:
        return None
