"""`bundle`: the zip of a dossier's shareable files."""

from pathlib import Path

from ..core.files import write_whole
from ..evidence.bundle import shareable_zip
from ..evidence.verification import open_verified
from ..evidence.writing import require_outside


def bundle(path: Path | str, out: Path | str, *, trust: Path | str | None = None) -> Path:
    """Verify a dossier, and write its shareable zip."""
    dossier, _ = open_verified(path, trust)
    require_outside(Path(out))
    write_whole(Path(out), shareable_zip(dossier))
    return Path(out)
