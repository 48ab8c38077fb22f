"""`diff`: what changed between two dossiers."""

from pathlib import Path

from ..evidence.dossier import Dossier
from ..evidence.verification import verify_dossier
from ..report.diff import Diff, Side
from ..validation.changes import compare


def diff(old: Path | str, new: Path | str, *, out: Path | str | None = None, trust: Path | str | None = None) -> Diff:
    """Compare two dossiers or their zips. With `out`, also write diff.html and diff.pdf there."""
    before, after = dossiers = Dossier(old), Dossier(new)
    checked = [verify_dossier(each, trust) for each in dossiers]
    if checked[0].faults and checked[0].dossier_digest == checked[1].dossier_digest:
        # The older of two copies may predate the sign-offs that the newer one has.
        checked[0] = verify_dossier(before, trust, may_lack=checked[1].statements)
    if any(each.damage or not each.dossier_digest for each in checked):
        one, other = (Side(label=each.path, verification=each) for each in checked)
        return Diff(old=one, new=other, changes=None)
    one, other = (
        Side(label=f"{d.record.model.label} ({d.record.run.id})", verification=v)
        for d, v in zip(dossiers, checked, strict=True)
    )
    result = Diff(old=one, new=other, changes=compare(before.record, after.record, before.scores, after.scores))
    if out:
        from ..report.documents import Theme, write_documents

        write_documents("diff", after.record, {"d": result}, ("html", "pdf"), Path(out), Theme())
    return result
