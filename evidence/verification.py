"""Whether a dossier's bytes are the signed ones, and who vouched for them."""

from datetime import date
from pathlib import Path

from pydantic import ValidationError, computed_field

from ..core.errors import Refusal
from .dossier import ATTESTATION, EVIDENCE, RESTRICTED, SIGNOFFS, Dossier, stays_inside
from .record.base import RecordPart
from .signing import signoff
from .signing.attestation import SIGNOFF_PREDICATE, parse_statement
from .signing.signoff import Opinion, Signoff, SignoffRole, State
from .signing.trust import Trust, load_trust

NOT_A_SIGNOFF = "it is not a sign-off, or it is damaged"


class Verification(RecordPart):
    path: str
    dossier_digest: str | None = None
    evidence_digest: str | None = None
    signer: str | None = None
    altered: list[str] = []
    missing: list[str] = []
    extra: list[str] = []
    withheld: list[str] = []
    faults: list[str] = []
    """What is wrong with the seal or the sign-offs."""
    gate_failed: bool | None = None
    signoffs: list[Signoff] = []
    awaiting: list[SignoffRole] = []
    state: State | None = None
    """Null unless everything verifies."""
    recomputed: int | None = None
    """How many figures `--recompute` derived again."""
    not_recomputed: list[str] = []
    """What it had to take on trust, each with the reason."""

    @property
    def damage(self) -> list[str]:
        kinds = {"altered": self.altered, "missing": self.missing, "extra": self.extra}
        return [f"{kind}: {name}" for kind, names in kinds.items() for name in names]

    @property
    def problems(self) -> list[str]:
        return self.damage + self.faults

    @computed_field
    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok

    def require(self) -> None:
        if not self.ok:
            raise Refusal("\n  ".join([f"{self.path} does not verify:", *self.problems]))


def signoff_name(number: int) -> str:
    return f"{SIGNOFFS}{number:03}.json"


def open_verified(path: Path | str, trust_file: Path | str | None = None) -> tuple[Dossier, Verification]:
    """A dossier that is intact and signed by trusted keys, or a refusal."""
    dossier = Dossier(path)
    verification = verify_dossier(dossier, load_trust(trust_file))
    verification.require()
    return dossier, verification


def verify_dossier(dossier: Dossier, trust: Trust, *, as_of: date | None = None) -> Verification:
    today = as_of or date.today()
    try:
        statement = dossier.statement
    except Refusal as error:
        return Verification(path=str(dossier.path), faults=[str(error)])
    subjects, present = statement.subjects, dossier.names | dossier.links
    faults = [f"the attestation names {name}, which leaves the folder" for name in subjects if not stays_inside(name)]
    if EVIDENCE not in subjects:
        faults.append(f"the attestation does not cover {EVIDENCE}")
    key = statement.signer(trust)
    if key is None:
        fix = "Get the signer's public key by another route, and add it with `riskdossier trust add`"
        faults.append(f"unknown signer: no trusted key made this signature, or the attestation is altered. {fix}")
    elif lapse := key.lapse(today):
        faults.append(f"the key of {key.person}, who sealed it, {lapse}")
    elif not {"runner", "developer"} & set(key.roles):
        faults.append(f"{key.person} sealed it, but is trusted neither as runner nor as developer")

    gate_failed = not (isinstance(statement.predicate, dict) and statement.predicate.get("gates") == "passed")
    signoffs, signoff_faults = _signoffs(dossier, trust, gate_failed, today)
    signoffs = [each for each in signoffs if not as_of or each.time.date() <= as_of]
    absent = sorted(set(subjects) - present)
    shared_copy = not any(name.startswith(RESTRICTED) for name in present)
    withheld = [name for name in absent if shared_copy and name.startswith(RESTRICTED)]
    unsigned = present - {*subjects, ATTESTATION}
    result = Verification(
        path=str(dossier.path),
        dossier_digest=statement.digest,
        evidence_digest=dossier.evidence_digest,
        signer=key.person if key else None,
        altered=sorted(n for n in present & set(subjects) if n in dossier.links or dossier.digest(n) != subjects[n]),
        missing=[name for name in absent if name not in withheld],
        extra=sorted(name for name in unsigned if name in dossier.links or not name.startswith(SIGNOFFS)),
        withheld=withheld,
        faults=faults + signoff_faults,
        gate_failed=gate_failed,
        signoffs=signoffs,
        awaiting=signoff.missing_roles(signoffs),
    )
    return result.replace(state=signoff.state(signoffs, today)) if result.ok else result


def _signoffs(dossier: Dossier, trust: Trust, gate_failed: bool, today: date) -> tuple[list[Signoff], list[str]]:
    held: list[Signoff] = []
    faults = []
    for name in sorted(name for name in dossier.names if name.startswith(SIGNOFFS)):
        try:
            statement = parse_statement(dossier.unchecked(name), SIGNOFF_PREDICATE, name)
        except Refusal:
            faults.append(f"{name}: {NOT_A_SIGNOFF}")
            continue
        key = statement.signer(trust)
        try:
            opinion = Opinion.read(statement.predicate)
        except ValidationError:
            later = "a trusted key signed it, but this release cannot read it. Upgrade riskdossier"
            faults.append(f"{name}: {later if key else NOT_A_SIGNOFF}")
            continue
        if statement.subjects != {"dossier": dossier.statement.digest}:
            faults.append(f"{name}: it was made for another dossier")
        elif fault := signoff.fault(opinion, key, held, gate_failed=gate_failed, today=today):
            faults.append(f"{name}: {fault}")
        elif name != signoff_name(len(held) + 1):
            faults.append(f"{name}: it has been renamed from {signoff_name(len(held) + 1)}")
        elif key:
            signed_by = {"person": key.person, "keyid": key.keyid, "digest": statement.digest}
            held.append(Signoff.read(dict(opinion) | signed_by))
    return held, faults
