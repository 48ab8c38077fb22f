"""The zip of a dossier's shareable files."""

import io
import zipfile

from .dossier import ATTESTATION, RESTRICTED, Dossier


def shareable_zip(dossier: Dossier) -> bytes:
    """Everything but `restricted/`. It is stored, not deflated, so that any machine makes the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(name for name in dossier.names if not name.startswith(RESTRICTED)):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            attested = name in dossier.statement.subjects and name != ATTESTATION
            archive.writestr(entry, dossier.read(name) if attested else dossier.unchecked(name))
    return buffer.getvalue()
