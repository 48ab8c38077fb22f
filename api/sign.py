"""Adding a person's sign-off to a dossier."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from ..core.errors import InputError, Refusal
from ..core.files import read_input, write_whole
from ..core.periods import months_after
from ..core.settings import parse_yaml, validated
from ..evidence.dossier import Dossier
from ..evidence.record.base import MONITORING, VALIDATION
from ..evidence.register import Register
from ..evidence.signing.addenda import role_conflict
from ..evidence.signing.attestation import SIGNOFF_PREDICATE, attest
from ..evidence.signing.keys import AskPassphrase, load_signer
from ..evidence.signing.signoff import (
    DECISIONS,
    Opinion,
    RetiredModel,
    WrittenOpinion,
    fault,
    fault_when_signing,
    signoff_name,
)
from ..evidence.signing.trust import TrustedKey, load_trust
from ..evidence.summary import limits_of
from ..evidence.verification import Verification, chain_of, open_verified, remember


def sign(
    path: Path | str,
    *,
    role: str,
    decision: str,
    key: Path | str,
    conditions: Sequence[str] = (),
    until: date | None = None,
    reason: str | None = None,
    opinion: Mapping[str, str] | Path | str | None = None,
    public_key: Path | None = None,
    trust: Path | str | None = None,
    ask: AskPassphrase = None,
) -> Path:
    """Sign an opinion on a dossier that verifies, and return the new file. No existing file changes.

    `opinion` is the validator's written one: a YAML file, or a mapping.
    """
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
        "addenda": verification.addenda,
        "opinion": None if opinion is None else _written(opinion, role),
        "retires": _retired(dossier) if decision == "retire" else None,
    }
    earlier = [each.digest for each in verification.signoffs]
    signed = validated(Opinion, given | {"time": datetime.now(UTC).replace(microsecond=0), "earlier": earlier}, "sign")
    if signed.decision not in DECISIONS[signed.role]:
        raise InputError(f"The {role} cannot {decision}. Choose {' or '.join(DECISIONS[signed.role])}.")
    if signed.until and (signed.decision != "approve" or signed.until < date.today()):
        raise InputError(f"--until {until}: only an approval has an end date, and it cannot lie in the past.")
    signer = load_signer(key, public=public_key, ask=ask)
    holder = (trusted := load_trust(trust)).entry(signer.public_key.keyid)
    broken = fault(signed, holder, verification.signoffs, gate_failed=bool(verification.gate_failed))
    if holder and not broken:
        broken = fault_when_signing(signed, holder, _high_findings(verification), date.today())
        broken = broken or _against_the_dossier(
            signed, holder, verification, chain_of(dossier, trusted, date.today()).register
        )
    if broken:
        raise Refusal(f"Not signed: {broken}.")
    file = dossier.path / signoff_name(len(earlier) + 1)
    subject = {"dossier": dossier.statement.digest}
    write_whole(file, attest(subject, SIGNOFF_PREDICATE, signed.model_dump(mode="json", exclude_defaults=True), signer))
    remember(dossier.path, trust)
    return file


def _written(opinion: Mapping[str, str] | Path | str, role: str) -> WrittenOpinion:
    if role != "validator":
        raise InputError("--opinion is the validator's. Others may give a --reason.")
    if isinstance(opinion, Mapping):
        return validated(WrittenOpinion, dict(opinion), "opinion")
    parts = parse_yaml(read_input(Path(opinion), "opinion"), Path(opinion))
    if isinstance(parts, dict):  # a part may be typed as a list
        parts = {
            key: "\n".join(f"- {item}" for item in part) if isinstance(part, list) else part
            for key, part in parts.items()
        }
    return validated(WrittenOpinion, parts, opinion)


def _retired(dossier: Dossier) -> RetiredModel:
    if dossier.kind != VALIDATION or not (dossier.summary and dossier.summary.started):
        raise InputError(f"{dossier.path} is no validation that this release can read. Retire the model in its latest.")
    return RetiredModel(id=dossier.summary.model.id, up_to=dossier.summary.started)


def _against_the_dossier(
    signed: Opinion, key: TrustedKey, verification: Verification, register: Register | None
) -> str | None:
    """What the register and the policy ask of a new sign-off."""
    if verification.state == "retired":
        return "the model is retired. To use it again, validate it anew"
    if register is None:
        return None
    if conflict := role_conflict(key.person, signed.role, register.acts(with_earlier_developers=False)):
        return conflict
    tier = register.summary.model.tier
    months = limits.approval_months if (limits := limits_of(tier, register.summary.tiers)) else None
    if months and signed.until and signed.until > (latest := months_after(date.today(), months)):
        return f"the policy allows a model of tier {tier} an approval of {months} months, until {latest} at the latest"
    return None


def _high_findings(verification: Verification) -> list[str]:
    if verification.open_high_findings is None:
        return ["this release cannot read the findings, so there may be one"]
    left_open = [each for each in verification.left_open if each.is_high]
    return [f"{each.title} [{each.id}]" for each in (*verification.open_high_findings, *left_open)]
