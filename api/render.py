"""`render`: a dossier's documents again, from its record."""

from collections.abc import Sequence
from pathlib import Path

from ..core.errors import InputError
from ..core.files import read_input, sha256
from ..evidence.dossier import ATTESTATION, EVIDENCE, Dossier
from ..evidence.record import parse_any_record
from ..evidence.verification import open_verified, require_intact
from ..report.documents import Theme, write_documents


def render(
    path: Path | str,
    out: Path | str,
    *,
    to: Sequence[str] | str = ("html", "pdf"),
    templates: Path | str | None = None,
    logo: Path | str | None = None,
    reference_docx: Path | str | None = None,
    trust: Path | str | None = None,
) -> list[Path]:
    """The documents again, from a dossier, its zip or a bare evidence.json. A record that was altered is refused.

    With `trust`, so is a dossier that does not verify under that file.
    """
    path = Path(path)
    if path.suffix == ".json":
        if trust:
            raise InputError(f"{path} is a bare record, with no signature for --trust to check. Give the dossier.")
        content = read_input(path, "record")
    elif trust:
        content = open_verified(path, trust)[0].read(EVIDENCE)
    elif ATTESTATION not in (dossier := Dossier(path)).names:
        content = dossier.unchecked(EVIDENCE)
    else:
        require_intact(dossier)
        content = dossier.read(EVIDENCE)
    theme = Theme(*(Path(each) if each else None for each in (templates, logo, reference_docx)))
    return write_documents("report", parse_any_record(content, path), {"digest": sha256(content)}, to, Path(out), theme)
