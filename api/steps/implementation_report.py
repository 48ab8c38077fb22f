"""The signed report of an implementation test."""

from datetime import UTC, datetime
from pathlib import Path

from securesystemslib.signer import Signer

from ...core import machine
from ...core.files import sha256
from ...evidence.dossier import EVIDENCE, RESTRICTED
from ...evidence.record import FORMAT
from ...evidence.record.base import IMPLEMENTATION_TEST
from ...evidence.record.implementation import Agreement, ImplementationRecord, ImplementationRun, ValidatedModel
from ...evidence.writing import run_id, write_sealed
from ...report.documents import Theme, report_documents
from ...report.quarto import Quarto
from ...report.wording import standing
from ...tables.batches import Batches
from .implementation import ImplementationTest
from .scored_batches import Counts

DIFFERENCES = RESTRICTED + "differences.parquet"


def write_report(
    out: Path, test: ImplementationTest, found: Agreement, data: Batches, counts: Counts, signer: Signer, quarto: Quarto
) -> None:
    saved, name, now = test.saved, str(test.model.artifact.key), datetime.now(UTC).replace(microsecond=0)
    validation = saved.record
    record = ImplementationRecord(
        format=FORMAT,
        kind=IMPLEMENTATION_TEST,
        run=ImplementationRun(id=run_id(now), started=now, riskdossier=machine.release()),
        model=ValidatedModel(
            id=validation.model.id,
            version=validation.model.version,
            name=name,
            threshold=validation.own_threshold(name),
            report_id=validation.run.id,
            dossier_digest=saved.dossier.statement.digest,
            standing=saved.caution(name) or standing(saved.verification),
        ),
        source=data.name,
        sha256=data.digest(),
        agreement=found,
        unseen=+counts.unseen,
        out_of_range=+counts.out_of_range if test.model.domain else None,
    )
    files = {EVIDENCE: record.model_dump_json(indent=1).encode() + b"\n", DIFFERENCES: test.differences()}
    files |= report_documents(record, sha256(files[EVIDENCE]), ("html", "pdf"), Theme(), quarto)
    predicate = {"kind": IMPLEMENTATION_TEST, "report_id": record.run.id, "model": validation.model.label}
    write_sealed(out, predicate | {"gates": "failed" if found.differing else "passed"}, files, signer)
