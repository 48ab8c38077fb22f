"""`verify`: a dossier's bytes and signers, and its figures from its scores."""

from datetime import date
from pathlib import Path

from pydantic import RootModel

from ..core.errors import InputError
from ..core.settings import validated
from ..evidence.dossier import POLICY, SCORES, Dossier
from ..evidence.signing.trust import load_trust
from ..evidence.verification import Verification, verify_dossier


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
    if SCORES in result.withheld:
        raise InputError(f"{path} is a copy without {SCORES}, which --recompute needs. Ask for the full dossier.")
    from ..validation.recompute import recompute as derive_again

    record = dossier.record
    found = derive_again(record, *(dossier.read(name) if name in dossier.names else None for name in (SCORES, POLICY)))
    faults = list(found.faults)
    if result.gate_failed != bool(record.blocked):
        faults.append("the attestation and the record disagree on whether a gate failed")
    state = None if faults else result.state
    return result.replace(recomputed=found.figures, not_recomputed=found.not_derived, faults=faults, state=state)
