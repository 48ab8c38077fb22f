"""Adding a person's sign-off to a dossier."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from ..core.errors import InputError, Refusal
from ..core.files import write_whole
from ..core.settings import validated
from ..evidence.record.base import MONITORING, VALIDATION
from ..evidence.signing.attestation import SIGNOFF_PREDICATE, attest
from ..evidence.signing.keys import AskPassphrase, load_signer
from ..evidence.signing.signoff import DECISIONS, Opinion, fault, fault_when_signing, signoff_name
from ..evidence.signing.trust import load_trust
from ..evidence.verification import Verification, open_verified, remember


def sign(
    path: Path | str,
    *,
    role: str,
    decision: str,
    key: Path | str,
    conditions: Sequence[str] = (),
    until: date | None = None,
    reason: str | None = None,
    public_key: Path | None = None,
    trust: Path | str | None = None,
    ask: AskPassphrase = None,
) -> Path:
    """Sign an opinion on a dossier that verifies, and return the new file. No existing file changes."""
    dossier, verification = open_verified(path, trust)
    if dossier.kind not in (VALIDATION, MONITORING):
        raise InputError(f"{path} is no validation or monitoring report, and only those are signed off.")
    if not dossier.path.is_dir():
        raise InputError(f"{path} is a zip. Unpack it, sign the folder, and bundle it again.")
    given = {
        "role": role,
        "decision": decision,
        "conditions": [conditions] if isinstance(conditions, str) else list(conditions),
        "until": until,
        "reason": reason,
    }
    earlier = [each.digest for each in verification.signoffs]
    opinion = validated(Opinion, given | {"time": datetime.now(UTC).replace(microsecond=0), "earlier": earlier}, "sign")
    if opinion.decision not in DECISIONS[opinion.role]:
        raise InputError(f"The {role} cannot {decision}. Choose {' or '.join(DECISIONS[opinion.role])}.")
    if opinion.until and (opinion.decision != "approve" or opinion.until < date.today()):
        raise InputError(f"--until {until}: only an approval has an end date, and it cannot lie in the past.")
    signer = load_signer(key, public=public_key, ask=ask)
    holder = load_trust(trust).entry(signer.public_key.keyid)
    broken = fault(opinion, holder, verification.signoffs, gate_failed=bool(verification.gate_failed))
    if holder and not broken:
        broken = fault_when_signing(opinion, holder, _high_findings(verification), date.today())
    if broken:
        raise Refusal(f"Not signed: {broken}.")
    file = dossier.path / signoff_name(len(earlier) + 1)
    subject = {"dossier": dossier.statement.digest}
    write_whole(file, attest(subject, SIGNOFF_PREDICATE, opinion.model_dump(mode="json"), signer))
    remember(dossier.path, trust)
    return file


def _high_findings(verification: Verification) -> list[str]:
    if verification.open_high_findings is None:
        return ["this release cannot read the findings, so there may be one"]
    return [f"{each.title} [{each.id}]" for each in verification.open_high_findings]
