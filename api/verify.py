"""`verify`: a dossier's bytes and signers, and its figures from its scores."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from pydantic import RootModel

from ..core.errors import InputError
from ..core.model_digest import model_digest
from ..core.settings import validated
from ..evidence.dossier import BACKTEST, POLICY, SCORES, Dossier
from ..evidence.verification import Verification, verify_dossier


def verify(
    path: Path | str,
    *,
    trust: Path | str | None = None,
    recompute: bool = False,
    as_of: date | str | None = None,
    model: str | None = None,
    version: str | None = None,
    artifact: Path | str | None = None,
) -> Verification:
    """Check every file and signature.

    For a deployment, give `model`, `version` and the model's file as `artifact`, and test `.state == "approved"`.
    """
    dossier = Dossier(path)
    day = validated(RootModel[date | None], as_of, "as_of").root if isinstance(as_of, str) else as_of
    result = verify_dossier(dossier, trust, as_of=day)
    if mismatches := [*_mismatches(result, model, version), *_other_artifact(result, artifact)]:
        result = result.replace(faults=[*result.faults, *mismatches], state=None)
    if not recompute or not result.ok:
        return result
    for name in (name for name in (SCORES, BACKTEST) if name in result.withheld):
        raise InputError(f"{path} is a copy without {name}, which --recompute needs. Ask for the full dossier.")
    from ..validation.recompute import recompute as derive_again

    record = dossier.record
    found = derive_again(
        record, *(dossier.read(name) if name in dossier.names else None for name in (SCORES, POLICY, BACKTEST))
    )
    faults = list(found.faults)
    if result.gate_failed != bool(record.blocked):
        faults.append("the attestation and the record disagree on whether a gate failed")
    state = None if faults else result.state
    return result.replace(recomputed=found.figures, not_recomputed=found.not_derived, faults=faults, state=state)


def _other_artifact(found: Verification, artifact: Path | str | None) -> Iterator[str]:
    if artifact is None:
        return
    if artifact == "":
        raise InputError("--artifact is empty. Give the model's file, or its folder.")
    digest = model_digest(Path(artifact))
    if found.ok and found.artifact is None:
        yield f"it records no file for the model under review, so nothing ties {artifact} to it"
    elif found.ok and digest != found.artifact:
        yield f"the model under review has SHA-256 {found.artifact}, and {artifact} has {digest}"


def _mismatches(found: Verification, model: str | None, version: str | None) -> Iterator[str]:
    """An empty name is compared like any other: in a script it is most likely a variable that was not set."""
    if found.model is None:
        if found.ok and (model is not None or version is not None):
            yield "this release cannot read which model it is for. Upgrade riskdossier"
        return
    if model is not None and found.model != str(model):
        yield f"it is for the model '{found.model}', not '{model}'"
    if version is not None and found.version != str(version):
        stated = "names no version" if found.version is None else f"is for version '{found.version}'"
        yield f"it {stated}, and '{version}' is required"
