"""Whether a dossier's bytes are the signed ones, and who vouched for them."""

from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path

from pydantic import computed_field

from ..core.errors import Refusal
from .dossier import ATTESTATION, EVIDENCE, RESTRICTED, Dossier, stays_inside
from .other_dossiers import OtherDossiers
from .record.base import VALIDATION, RecordPart
from .record.register import Entry
from .signing import signoff
from .signing.addenda import ADDENDA
from .signing.chain import Chain, read_chain, rollback_faults
from .signing.memory import Memory, Remembered
from .signing.signoff import SIGNOFFS, Signoff, SignoffRole, State
from .signing.trust import Trust, load_trust
from .summary import OpenFinding

ADDED_LATER = (SIGNOFFS, ADDENDA)


class Verification(RecordPart):
    path: str
    kind: str = VALIDATION
    model: str | None = None
    """Its id. Null, like the next two, if the record is altered or this release cannot read it."""
    version: str | None = None
    open_high_findings: list[OpenFinding] | None = None
    """Those that are not closed, and that no waiver covers on the day judged."""
    findings: list[Entry] = []
    """The whole register."""
    left_open: list[Entry] = []
    """People's findings that were seen open in the model's earlier dossiers, and are not in this one's register."""
    elsewhere: list[str] = []
    """In words: those findings, or who retired the model."""
    addenda: list[str] = []
    """Their digests."""
    keys_expire: date | None = None
    """The last day on which every key that signed it still counts."""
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
    def open_findings(self) -> list[Entry]:
        return [each for each in self.findings if each.is_open]

    @property
    def approved_until(self) -> date | None:
        return self.signoffs[-1].until if self.state in ("approved", "overdue", "lapsed") else None

    @property
    def statements(self) -> list[str]:
        """The digests of its sign-offs and addenda."""
        return [*(each.digest for each in self.signoffs), *self.addenda]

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
    while True:
        dossier = Dossier(path)
        verification = verify_dossier(dossier, trust_file, allow_expired=allow_expired)
        if verification.ok or Dossier(path).names == dossier.names:  # otherwise someone was writing to it meanwhile
            verification.require()
            return dossier, verification


def require_intact(dossier: Dossier) -> None:
    """The files are those that the seal names, whoever made it."""
    if damage := _check_files(dossier).damage:
        raise Refusal("\n  ".join([f"{dossier.path} is not intact:", *damage]))


def verify_dossier(
    dossier: Dossier,
    trust_file: Path | str | Memory | None,
    *,
    as_of: date | None = None,
    allow_expired: bool = False,
    may_lack: Collection[str] = (),
) -> Verification:
    """Judge a dossier, and remember its signatures. `may_lack` has the digests of statements that it may predate.

    To judge many dossiers, give one memory in place of the trust file.
    """
    memory = trust_file if isinstance(trust_file, Memory) else Memory(trust_file, load_trust(trust_file))
    today = as_of or date.today()
    try:
        digest = dossier.statement.digest
    except Refusal as error:
        return Verification(path=str(dossier.path), faults=[str(error)])
    result = _check_files(dossier)
    chain = chain_of(dossier, memory.trust, date.min if allow_expired else today)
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
        keys_expire=min(
            (each.key.expires for each in chain.sound if each.key.expires and not each.key.retirement), default=None
        ),
    )
    if register := chain.register:
        summary, entries = register.summary, register.entries(today, as_of)
        result = result.replace(
            model=summary.model.id,
            version=summary.model.version,
            open_high_findings=[
                OpenFinding(id=each.id, title=each.title, waiver_expired=each.waiver_expires)
                for each in entries
                if each.is_open and each.is_high
            ],
            findings=entries,
            addenda=[event.digest for event, _ in register.steps],
            artifact=summary.artifact,
            status=summary.status,
        )
    return _with_state(result, dossier, memory, as_of) if result.ok and result.kind == VALIDATION else result


def _with_state(result: Verification, dossier: Dossier, memory: Memory, as_of: date | None) -> Verification:
    today = as_of or date.today()
    state, left_open = signoff.state(result.signoffs, today), []
    if (summary := dossier.summary) and summary.started:
        others = OtherDossiers(memory, summary.model.id, summary.started, as_of)
        if retirement := others.retirement():
            return result.replace(state="retired", elsewhere=[f"{retirement.rstrip('.')}."])
        left_open = list(others.left_open({each.id for each in result.findings}, today))
    if state == "approved" and any(each.overdue and each.is_high for each in (*result.findings, *left_open)):
        state = "overdue"
    return result.replace(state=state, left_open=left_open, elsewhere=list(map(_left_open_note, left_open)))


def _left_open_note(entry: Entry) -> str:
    where = f"version {version}" if (version := entry.history[-1].version) else "an earlier dossier"
    standing = "overdue" if entry.overdue else "open"
    said = f"A {entry.severity} finding is {standing} in {where}, and was not carried here: {entry.title} [{entry.id}]"
    return f"{said}, due {entry.due}. It is closed or extended there."


def remember(path: Path, trust_file: Path | str | None) -> None:
    """Keep the signatures of a dossier that was just sealed or signed."""
    dossier, trust = Dossier(path), load_trust(trust_file)
    Memory(trust_file, trust).keep(dossier.statement.digest, chain_of(dossier, trust, date.today()).sound)


def chain_of(dossier: Dossier, trust: Trust, today: date) -> Chain:
    files = {name: dossier.unchecked(name) for name in dossier.names if name.startswith(ADDED_LATER)}
    envelope = dossier.unchecked(ATTESTATION)
    return read_chain(
        dossier.statement, envelope, files, trust, dossier.summary, gate_failed=_gate_failed(dossier), today=today
    )


def _notes(chain: Chain, memory: Memory, seen: list[Remembered]) -> Iterator[str]:
    shared = {each.signed.statement.digest for each in seen if each.path.parent == memory.shared}
    if not chain.faults and any(each.statement.digest not in shared for each in chain.sound):
        yield f"{memory.shared} cannot be written, so the signatures seen are kept for you alone, in {memory.private}"
    for digest, signed in {each.signed.statement.digest: each.signed for each in seen}.items():
        if signed.key.revoked and not signed.is_seal and digest not in chain.digests:
            lacked = "a sign-off" if signed.opinion else "an addendum"
            yield f"this copy lacks {lacked} by a key that has since been revoked ({signed.description})"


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
        extra=sorted(name for name in unsigned if name in dossier.links or not name.startswith(ADDED_LATER)),
        withheld=withheld,
        faults=faults,
    )
