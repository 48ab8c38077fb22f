"""The signed report of an implementation test."""

from pathlib import Path

from ...evidence.dossier import RESTRICTED
from ...evidence.record import FORMAT
from ...evidence.record.base import IMPLEMENTATION_TEST
from ...evidence.record.implementation import Agreement, ImplementationRecord
from ...report.wording import standing
from ...tables.batches import Batches
from .follow_up import Sealer, this_run, validated_model
from .implementation import ImplementationTest
from .scored_batches import Counts

DIFFERENCES = RESTRICTED + "differences.parquet"


def write_report(
    out: Path, test: ImplementationTest, found: Agreement, data: Batches, counts: Counts, sealer: Sealer
) -> None:
    saved, name = test.saved, str(test.model.artifact.key)
    record = ImplementationRecord(
        format=FORMAT,
        kind=IMPLEMENTATION_TEST,
        run=this_run(),
        model=validated_model(saved.dossier, name, saved.caution(name) or standing(saved.verification)),
        source=data.name,
        sha256=data.digest(),
        agreement=found,
        unseen=+counts.unseen,
        out_of_range=+counts.out_of_range if test.model.domain else None,
    )
    sealer.write(out, record, {DIFFERENCES: test.differences()}, failed=bool(found.differing))
