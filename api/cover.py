"""`cover`: a one-page sheet of a dossier's sign-offs."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from ..evidence.verification import open_verified
from ..report.documents import Theme, write_documents


def cover(
    path: Path | str, out: Path | str, *, to: Sequence[str] | str = ("pdf",), trust: Path | str | None = None
) -> list[Path]:
    """A one-page sheet of a verified dossier's sign-offs, written outside it."""
    dossier, verification = open_verified(path, trust)
    return write_documents("cover", dossier.record, {"v": verification, "today": date.today()}, to, Path(out), Theme())
