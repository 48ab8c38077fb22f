"""`diff`: what changed between two dossiers."""

from pathlib import Path

from ..evidence.dossier import Dossier
from ..evidence.signing.trust import load_trust
from ..evidence.verification import verify_dossier
from ..report.diff import Diff, Side
from ..validation.changes import compare


def diff(old: Path | str, new: Path | str, *, out: Path | str | None = None, trust: Path | str | None = None) -> Diff:
    """Compare two dossiers or their zips. With `out`, also write diff.html and diff.pdf there."""
    dossiers, trusted = (Dossier(old), Dossier(new)), load_trust(trust)
    checked = [verify_dossier(each, trusted) for each in dossiers]
    if any(each.damage or not each.dossier_digest for each in checked):
        one, other = (Side(label=each.path, verification=each) for each in checked)
        return Diff(old=one, new=other, changes=None)
    before, after = dossiers
    one, other = (
        Side(label=f"{d.record.model.label} ({d.record.run.id})", verification=v)
        for d, v in zip(dossiers, checked, strict=True)
    )
    result = Diff(old=one, new=other, changes=compare(before.record, after.record, before.scores, after.scores))
    if out:
        from ..report.documents import Theme, write_documents

        write_documents("diff", after.record, {"d": result}, ("html", "pdf"), Path(out), Theme())
    return result
