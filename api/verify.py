"""`verify`: a dossier's bytes and signers, and its figures from its scores."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import RootModel

from ..core.errors import InputError
from ..core.settings import validated
from ..evidence.dossier import SCORES, Dossier
from ..evidence.signing.trust import load_trust
from ..evidence.verification import Verification, verify_dossier

if TYPE_CHECKING:
    pass


def verify(
    path: Path | str, *, trust: Path | str | None = None, recompute: bool = False, as_of: date | str | None = None
) -> Verification:
    """Check every file and signature. Test `.ok`, and `.state == "approved"` for a deployment."""
    dossier = Dossier(path)
    result = verify_dossier(
        dossier,
        load_trust(trust),
        as_of=validated(RootModel[date | None], as_of, "as_of").root if isinstance(as_of, str) else as_of,
    )
    if not recompute or not result.ok:
        return result
    if not dossier.record.models:
        return result.model_copy(update={"recomputed": 0})
    if not dossier.scores:
        raise InputError(f"{path} is a copy without {SCORES}, which --recompute needs. Ask for the full dossier.")
    from ..validation.recompute import recompute as derive_again
    from ..validation.score_table import ScoreTable

    figures, faults = derive_again(
        dossier.record, ScoreTable.from_bytes(dossier.scores(), int(str(dossier.record.config["seed"])))
    )
    return result.model_copy(
        update={"recomputed": figures, "faults": faults, "state": None if faults else result.state}
    )
