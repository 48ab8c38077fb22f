"""A dossier's seal and sign-offs, judged together. No I/O.

- A key that has lapsed is one fault, however much it signed. What others signed after it is still in order.
- A copy must hold every sign-off that was seen before, unless the key that made it is revoked or no longer trusted.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date

from pydantic import ValidationError

from ...core.errors import Refusal
from ...core.text import listed
from . import signoff
from .attestation import SIGNOFF_PREDICATE, Statement, parse_statement
from .signoff import Opinion, Signoff, signoff_name
from .trust import Trust, TrustedKey

NOT_A_SIGNOFF = "it is not a sign-off, or it is damaged"


@dataclass(frozen=True)
class Signed:
    """A statement, and the trusted key that made it."""

    dossier_digest: str
    envelope: bytes
    statement: Statement
    key: TrustedKey

    @property
    def is_seal(self) -> bool:
        return self.statement.digest == self.dossier_digest

    @property
    def opinion(self) -> Opinion | None:
        """None for a seal, and for what only a later release can read."""
        try:
            return Opinion.read(self.statement.predicate)
        except ValidationError:
            return None

    @property
    def description(self) -> str:
        if opinion := self.opinion:
            return f"{opinion.role} {self.key.person}: {opinion.decision} on {opinion.time.date()}"
        return f"{'the seal' if self.is_seal else 'a sign-off'} of {self.key.person}"


@dataclass
class Chain:
    signer: TrustedKey | None
    signoffs: list[Signoff] = field(default_factory=list)
    """Those that hold."""
    faults: list[str] = field(default_factory=list)
    sound: list[Signed] = field(default_factory=list)
    """The statements that break no rule, though their key may have lapsed."""
    digests: set[str] = field(default_factory=set)
    """Of every sign-off in the copy, sound or not."""


def read_chain(
    seal: Statement, envelope: bytes, files: Mapping[str, bytes], trust: Trust, *, gate_failed: bool, today: date
) -> Chain:
    """`files` are those of signoffs/, by name. Keys' expiries are judged on `today`."""
    chain = Chain(key := seal.signer(trust))
    if key is None:
        fix = "Get the signer's public key by another route, and add it with `riskdossier trust add`"
        chain.faults.append(f"unknown signer: no trusted key made this signature, or the attestation is altered. {fix}")
    elif not {"runner", "developer"} & set(key.roles):
        chain.faults.append(f"{key.person} sealed it, but is trusted neither as runner nor as developer")
    else:
        chain.sound.append(Signed(seal.digest, envelope, seal, key))
    names = {seal.digest: "the seal"}
    earlier: list[Signoff] = []
    for name, content in sorted(files.items()):
        try:
            statement = parse_statement(content, SIGNOFF_PREDICATE, name)
        except Refusal:
            chain.faults.append(f"{name}: {NOT_A_SIGNOFF}")
            continue
        chain.digests.add(statement.digest)
        key = statement.signer(trust)
        try:
            opinion = Opinion.read(statement.predicate)
        except ValidationError:
            later = "a trusted key signed it, but this release cannot read it. Upgrade riskdossier"
            chain.faults.append(f"{name}: {later if key else NOT_A_SIGNOFF}")
            continue
        if statement.subjects != {"dossier": seal.digest}:
            chain.faults.append(f"{name}: it was made for another dossier")
            continue
        in_place = name == signoff_name(len(earlier) + 1)
        signed_by = {"person": key.person if key else "", "keyid": key.keyid if key else "", "digest": statement.digest}
        entry = Signoff.read(dict(opinion) | signed_by)
        if fault := signoff.fault(opinion, key, earlier, gate_failed=gate_failed):
            chain.faults.append(f"{name}: {fault}")
        elif not in_place:
            chain.faults.append(f"{name}: it has been renamed from {signoff_name(len(earlier) + 1)}")
        elif key:
            names[statement.digest] = name
            chain.sound.append(Signed(seal.digest, content, statement, key))
            if not key.lapse(today, statement.digest):
                chain.signoffs.append(entry)
        if in_place and signoff.follows(opinion, earlier):
            earlier.append(entry)
    chain.faults += _lapses(chain.sound, names, today)
    return chain


def _lapses(sound: list[Signed], names: Mapping[str, str], today: date) -> Iterator[str]:
    lapsed = [each for each in sound if each.key.lapse(today, each.statement.digest)]
    for keyid, key in {each.key.keyid: each.key for each in lapsed}.items():
        made = listed([names[each.statement.digest] for each in lapsed if each.key.keyid == keyid])
        if key.revoked:
            fix = "Nothing that it signed counts. Run the validation again, and sign the new dossier"
        else:
            retire = f"`riskdossier trust retire {keyid[:12]} DOSSIER`"
            fix = f"If it signed this before then, whoever keeps the trust file can let it stand with {retire}"
        yield f"the key of {key.person}, which made {made}, {key.lapse(today)}. {fix}"


def rollback_faults(chain: Chain, seen: Mapping[str, Signed], excused: Collection[str] = ()) -> Iterator[str]:
    """`seen` has this dossier's remembered statements, by the place where each is kept."""
    held = {len(opinion.earlier): each for each in chain.sound if (opinion := each.opinion)}
    for place, lost in {each.statement.digest: (at, each) for at, each in seen.items()}.values():
        if lost.is_seal or lost.key.revoked or lost.statement.digest in {*chain.digests, *excused}:
            continue
        opinion = lost.opinion
        name = signoff_name(len(opinion.earlier) + 1) if opinion else "the next sign-off"
        other = held.get(len(opinion.earlier)) if opinion else None
        if other is None:
            fix = f"Fetch the latest copy, or restore it by copying {place} to {name}"
            yield f"this copy lacks {name} ({lost.description}), which was seen before. {fix}"
        elif not _one_submission(lost, other):
            fix = "Two copies were signed apart, so neither stands. Run the validation again, and sign the new dossier"
            yield f"this copy lacks {name} as it was seen before ({lost.description}; kept in {place}). {fix}"


def _one_submission(one: Signed, other: Signed) -> bool:
    """A developer who submits two copies has decided nothing twice. Every later sign-off still binds one of them."""
    decisions = {opinion.decision for each in (one, other) if (opinion := each.opinion)}
    return one.key == other.key and decisions == {"submit"}
