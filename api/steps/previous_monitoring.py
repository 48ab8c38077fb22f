"""The monitoring dossier that a run continues."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from ...core.errors import InputError
from ...evidence.record.monitoring import Light, MonitoringRecord, PeriodUnit
from ...evidence.verification import open_verified
from ...validation.monitoring.calendar import A_YEAR, by_month
from .history import History
from .validated import Validated


@dataclass(frozen=True)
class Earlier:
    unit: PeriodUnit
    history: History = field(default_factory=History)
    digest: str | None = None
    labels_as_of: float | None = None
    reviewed: dict[date, Light] = field(default_factory=dict)


def open_previous(
    path: Path | str | None, validated: Validated, period: str | None, trust: Path | str | None
) -> Earlier:
    unit: PeriodUnit | None = next((each for each in A_YEAR if each == period), None)
    if period is not None and not unit:
        raise InputError(f"--period {period}: choose from {', '.join(A_YEAR)}.")
    if unit in ("day", "week") and by_month(validated.table.holdout("time")):
        raise InputError(f"--period {unit}: the validation's times are whole months. Choose month or quarter.")
    if path is None:
        return Earlier(unit or validated.usual_period())
    dossier, verification = open_verified(path, trust, allow_expired=True)
    if not isinstance(record := dossier.any_record, MonitoringRecord):
        raise InputError(f"--previous: {path} is no monitoring dossier. For a first report, leave it out.")
    if record.model.dossier_digest != validated.dossier.statement.digest:
        raise InputError(f"--previous: {path} watches another dossier, report {record.model.report_id}. Start anew.")
    if unit and unit != record.period:
        raise InputError(f"--period {unit}: {path} goes by the {record.period}. Keep that, or start anew.")
    if verification.withheld:
        raise InputError(f"--previous: {path} is a copy without restricted/, which has the history. Ask for that.")
    accepted = verification.signoffs and verification.signoffs[-1].decision in ("recommend", "approve")
    reviewed: dict[date, Light] = {each.start: each.status for each in record.periods} if accepted else record.reviewed
    return Earlier(record.period, History.read(dossier), dossier.statement.digest, record.labels_as_of, reviewed)
