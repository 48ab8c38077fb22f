"""Whether a dossier's bytes are the signed ones, and who vouched for them."""

from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path

from pydantic import computed_field

from ..core.errors import Refusal
from .dossier import ATTESTATION, EVIDENCE, RESTRICTED, Dossier, stays_inside
from .record.base import VALIDATION, RecordPart
from .signing import signoff
from .signing.chain import Chain, read_chain, rollback_faults
from .signing.memory import Memory, Remembered
from .signing.signoff import SIGNOFFS, Signoff, SignoffRole, State
from .signing.trust import Trust, load_trust
from .summary import OpenFinding, read_summary


class Verification(RecordPart):
    path: str
    kind: str = VALIDATION
    model: str | None = None
    """Its id. Null, like the next two, if the record is altered or this release cannot read it."""
    version: str | None = None
    open_high_findings: list[OpenFinding] | None = None
    """Those that no waiver covers on the day judged."""
    status: str | None = None
    """Of a monitoring report."""
    artifact: str | None = None
    """The SHA-256 of the file of the model under review, where it has one."""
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
    """Null unless it is a validation, and everything verifies."""
    recomputed: int | None = None
    """How many figures `--recompute` derived again."""
    not_recomputed: list[str] = []
    """What it had to take on trust, each with the reason."""
    notes: list[str] = []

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


def open_verified(
    path: Path | str, trust_file: Path | str | None = None, *, allow_expired: bool = False
) -> tuple[Dossier, Verification]:
    """A dossier that is intact and signed by trusted keys, or a refusal."""
    dossier = Dossier(path)
    verification = verify_dossier(dossier, trust_file, allow_expired=allow_expired)
    verification.require()
    return dossier, verification


def require_intact(dossier: Dossier) -> None:
    """The files are those that the seal names, whoever made it."""
    if damage := _check_files(dossier).damage:
        raise Refusal("\n  ".join([f"{dossier.path} is not intact:", *damage]))


def verify_dossier(
    dossier: Dossier,
    trust_file: Path | str | None,
    *,
    as_of: date | None = None,
    allow_expired: bool = False,
    may_lack: Collection[str] = (),
) -> Verification:
    """Judge a dossier, and remember its signatures. `may_lack` has the digests of sign-offs that it may predate."""
    trust, today = load_trust(trust_file), as_of or date.today()
    try:
        digest = dossier.statement.digest
    except Refusal as error:
        return Verification(path=str(dossier.path), faults=[str(error)])
    result = _check_files(dossier)
    chain, memory = chain_of(dossier, trust, date.min if allow_expired else today), Memory(trust_file, trust)
    seen = memory.keep(digest, chain.sound)
    lacking = rollback_faults(chain, {str(each.path): each.signed for each in seen}, may_lack)
    signoffs = [each for each in chain.signoffs if not as_of or each.time.date() <= as_of]
    result = result.replace(
        signer=chain.signer.person if chain.signer else None,
        faults=[*result.faults, *chain.faults, *lacking],
        kind=dossier.kind,
        gate_failed=_gate_failed(dossier),
        signoffs=signoffs,
        awaiting=signoff.missing_roles(signoffs) if dossier.kind == VALIDATION else [],
        notes=list(_notes(chain, memory, seen)),
    )
    record_intact = EVIDENCE in dossier.statement.subjects and EVIDENCE not in (*result.altered, *result.missing)
    if record_intact and (summary := read_summary(dossier.read(EVIDENCE))):
        model, findings = summary.model, summary.open_high_findings(today)
        result = result.replace(
            model=model.id,
            version=model.version,
            open_high_findings=findings,
            artifact=summary.artifact,
            status=summary.status,
        )
    return result.replace(state=signoff.state(signoffs, today)) if result.ok and result.kind == VALIDATION else result


def remember(path: Path, trust_file: Path | str | None) -> None:
    """Keep the signatures of a dossier that was just sealed or signed."""
    dossier, trust = Dossier(path), load_trust(trust_file)
    Memory(trust_file, trust).keep(dossier.statement.digest, chain_of(dossier, trust, date.today()).sound)


def chain_of(dossier: Dossier, trust: Trust, today: date) -> Chain:
    files = {name: dossier.unchecked(name) for name in dossier.names if name.startswith(SIGNOFFS)}
    envelope = dossier.unchecked(ATTESTATION)
    return read_chain(dossier.statement, envelope, files, trust, gate_failed=_gate_failed(dossier), today=today)


def _notes(chain: Chain, memory: Memory, seen: list[Remembered]) -> Iterator[str]:
    shared = {each.signed.statement.digest for each in seen if each.path.parent == memory.shared}
    if not chain.faults and any(each.statement.digest not in shared for each in chain.sound):
        yield f"{memory.shared} cannot be written, so the signatures seen are kept for you alone, in {memory.private}"
    for digest, signed in {each.signed.statement.digest: each.signed for each in seen}.items():
        if signed.key.revoked and not signed.is_seal and digest not in chain.digests:
            yield f"this copy lacks a sign-off by a key that has since been revoked ({signed.description})"


def _gate_failed(dossier: Dossier) -> bool:
    predicate = dossier.statement.predicate
    return not (isinstance(predicate, dict) and predicate.get("gates") == "passed")


def _check_files(dossier: Dossier) -> Verification:
    subjects, present = dossier.statement.subjects, dossier.names | dossier.links
    faults = [f"the attestation names {name}, which leaves the folder" for name in subjects if not stays_inside(name)]
    if EVIDENCE not in subjects:
        faults.append(f"the attestation does not cover {EVIDENCE}")
    absent = sorted(set(subjects) - present)
    shared_copy = not any(name.startswith(RESTRICTED) for name in present)
    withheld = [name for name in absent if shared_copy and name.startswith(RESTRICTED)]
    unsigned = present - {*subjects, ATTESTATION}
    return Verification(
        path=str(dossier.path),
        dossier_digest=dossier.statement.digest,
        evidence_digest=dossier.evidence_digest,
        altered=sorted(n for n in present & set(subjects) if n in dossier.links or dossier.digest(n) != subjects[n]),
        missing=[name for name in absent if name not in withheld],
        extra=sorted(name for name in unsigned if name in dossier.links or not name.startswith(SIGNOFFS)),
        withheld=withheld,
        faults=faults,
    )
