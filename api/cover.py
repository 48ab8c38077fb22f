"""`cover`: a dossier's decision on one sheet, and the whole pack as one PDF."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from ..core.files import write_whole
from ..evidence.verification import open_verified
from ..evidence.writing import require_new
from ..report.documents import Theme, write_documents
from ..report.pack import pack

PACK = "pack.pdf"


def cover(
    path: Path | str, out: Path | str, *, to: Sequence[str] | str = ("pdf",), trust: Path | str | None = None
) -> list[Path]:
    """A verified dossier's cover sheet and, with a PDF, the pack to file. Both are written outside the dossier."""
    dossier, verification = open_verified(path, trust)
    require_new(out := Path(out), [PACK])
    written = write_documents("cover", dossier.record, {"v": verification, "today": date.today()}, to, out, Theme())
    if out / "cover.pdf" in written:
        write_whole(out / PACK, pack(dossier, verification, date.today()))
        written.append(out / PACK)
    return written
