"""Signing a report that follows a validation: an implementation test, or monitoring."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from securesystemslib.signer import Signer

from ...core import machine
from ...core.files import sha256
from ...core.progress import Progress
from ...evidence.dossier import EVIDENCE, Dossier
from ...evidence.record.follow_up import FollowUpRun, ValidatedModel
from ...evidence.record.implementation import ImplementationRecord
from ...evidence.record.monitoring import MonitoringRecord
from ...evidence.signing.keys import AskPassphrase, load_signer
from ...evidence.signing.trust import own_signer
from ...evidence.verification import remember
from ...evidence.writing import require_in_use, run_id, write_sealed
from ...report.documents import Theme, report_documents
from ...report.quarto import Quarto, find_quarto


@dataclass(frozen=True)
class Sealer:
    signer: Signer
    quarto: Quarto
    trust: Path | str | None

    @classmethod
    def ready(cls, key: Path | str | None, trust: Path | str | None, progress: Progress, ask: AskPassphrase) -> Sealer:
        """Whatever could refuse the finished work is asked first."""
        signer = load_signer(key, ask=ask) if key else own_signer()
        require_in_use(signer, trust)
        return cls(signer, find_quarto(progress), trust)

    def write(
        self,
        out: Path,
        record: ImplementationRecord | MonitoringRecord,
        restricted: Mapping[str, bytes],
        *,
        failed: bool,
    ) -> None:
        files = {EVIDENCE: record.to_bytes(), **restricted}
        files |= report_documents(record, sha256(files[EVIDENCE]), ("html", "pdf"), Theme(), self.quarto)
        predicate = {"kind": record.kind, "report_id": record.run.id, "model": record.model.label}
        write_sealed(out, predicate | {"gates": "failed" if failed else "passed"}, files, self.signer)
        remember(out, self.trust)


def this_run() -> FollowUpRun:
    now = datetime.now(UTC).replace(microsecond=0)
    return FollowUpRun(id=run_id(now), started=now, riskdossier=machine.release())


def validated_model(dossier: Dossier, name: str, standing: str) -> ValidatedModel:
    record = dossier.record
    return ValidatedModel(
        id=record.model.id,
        version=record.model.version,
        name=name,
        threshold=record.own_threshold(name) if record.has_threshold else None,
        kind=record.model.kind,
        report_id=record.run.id,
        dossier_digest=dossier.statement.digest,
        standing=standing,
    )
