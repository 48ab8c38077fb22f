"""`render`: a dossier's documents again, from its record."""

from collections.abc import Sequence
from pathlib import Path

from ..core.errors import Refusal
from ..core.files import read_input, sha256
from ..evidence.dossier import ATTESTATION, EVIDENCE, Dossier
from ..evidence.record import parse_record
from ..evidence.signing.trust import Trust
from ..evidence.verification import verify_dossier
from ..report.documents import Theme, write_documents


def render(
    path: Path | str,
    out: Path | str,
    *,
    to: Sequence[str] | str = ("html", "pdf"),
    templates: Path | str | None = None,
    logo: Path | str | None = None,
    reference_docx: Path | str | None = None,
) -> list[Path]:
    """The documents again, from a dossier, its zip or a bare evidence.json. A record that was altered is refused."""
    path = Path(path)
    if path.suffix == ".json":
        content = read_input(path, "record")
    elif ATTESTATION not in (dossier := Dossier(path)).names:
        content = dossier.unchecked(EVIDENCE)
    elif damage := verify_dossier(dossier, Trust()).damage:
        raise Refusal("\n  ".join([f"{path} is not intact:", *damage]))
    else:
        content = dossier.read(EVIDENCE)
    theme = Theme(*(Path(each) if each else None for each in (templates, logo, reference_docx)))
    return write_documents("report", parse_record(content, path), {"digest": sha256(content)}, to, Path(out), theme)
