"""A dossier's seal, sign-offs and addenda, judged together. No I/O.

- A key that has lapsed is one fault, however much it signed. What others signed after it is still in order.
- A copy must hold every sign-off and addendum that was seen before, unless its key is revoked or no longer trusted.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date

from pydantic import ValidationError

from ...core.errors import Refusal
from ...core.text import listed
from ..register import Register
from ..summary import Summary
from . import addenda, signoff
from .addenda import ADDENDA, Addendum
from .attestation import ADDENDUM_PREDICATE, SIGNOFF_PREDICATE, Statement, parse_statement
from .signoff import SIGNOFFS, Opinion, Signoff, signoff_name
from .trust import Trust, TrustedKey

NOT_A_SIGNOFF = "it is not a sign-off, or it is damaged"
NOT_AN_ADDENDUM = "it is not an addendum, or it is damaged"
FROM_A_LATER_RELEASE = "a trusted key signed it, but this release cannot read it. Upgrade riskdossier"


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
    def addendum(self) -> Addendum | None:
        try:
            return Addendum.read(self.statement.predicate)
        except ValidationError:
            return None

    @property
    def description(self) -> str:
        if step := self.addendum:
            return f"{self.key.person}: {step.action} {step.finding} on {step.time.date()}"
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
    """Of every sign-off and addendum in the copy, sound or not."""
    register: Register | None = None
    """None where the record cannot be read."""


def read_chain(
    seal: Statement,
    envelope: bytes,
    files: Mapping[str, bytes],
    trust: Trust,
    summary: Summary | None,
    *,
    gate_failed: bool,
    today: date,
) -> Chain:
    """`files` are those of signoffs/ and addenda/, by name. Keys' expiries are judged on `today`."""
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
    for name, content in sorted(pair for pair in files.items() if pair[0].startswith(SIGNOFFS)):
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
            chain.faults.append(f"{name}: {FROM_A_LATER_RELEASE if key else NOT_A_SIGNOFF}")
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
    chain.register = summary and Register(summary, chain.signer, earlier)
    names |= _read_addenda(chain, seal, {name: each for name, each in files.items() if name.startswith(ADDENDA)}, trust)
    for at, each in enumerate(earlier, 1):
        if set(each.addenda) - chain.digests:
            chain.faults.append(f"{signoff_name(at)}: an addendum that it was made after is missing")
    chain.faults += _lapses(chain.sound, names, today)
    return chain


def _read_addenda(chain: Chain, seal: Statement, files: Mapping[str, bytes], trust: Trust) -> dict[str, str]:
    """Add them to the chain, and give the names of the sound ones by their digests."""
    parsed, names = [], {}
    for name, content in sorted(files.items()):
        try:
            statement = parse_statement(content, ADDENDUM_PREDICATE, name)
        except Refusal:
            chain.faults.append(f"{name}: {NOT_AN_ADDENDUM}")
            continue
        chain.digests.add(statement.digest)
        try:
            parsed.append((Addendum.read(statement.predicate), name, statement))
        except ValidationError:
            chain.faults.append(f"{name}: {FROM_A_LATER_RELEASE if statement.signer(trust) else NOT_AN_ADDENDUM}")
    for step, name, statement in sorted(parsed, key=lambda each: (len(each[0].earlier), each[0].time, each[1])):
        key, register, seen = statement.signer(trust), chain.register, set(step.earlier)
        if statement.subjects != {"dossier": seal.digest}:
            fault = "it was made for another dossier"
        elif name != step.file_name(statement.digest):
            fault = f"it has been renamed from {step.file_name(statement.digest)}"
        elif {*step.earlier, *step.signoffs} - chain.digests:
            fault = "an addendum or a sign-off that it was made after is missing"
        elif register is None:
            fault = "the record that it is about cannot be read"
        elif step.model != register.run:
            fault = "it names another model, version or run"
        else:
            fault = addenda.fault(step, key, register.entry(step.finding, seen, step.time.date()), register.acts(seen))
        if fault:
            chain.faults.append(f"{name}: {fault}")
        elif key and register:
            register.steps.append((step.event(key.person, statement.digest), step))
            chain.sound.append(Signed(seal.digest, files[name], statement, key))
            names[statement.digest] = name
    return names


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
        if step := lost.addendum:
            name = step.file_name(lost.statement.digest)
            fix = f"Fetch the latest copy, or restore it by copying {place} to {name}"
            yield f"this copy lacks {name} ({lost.description}), which was seen before. {fix}"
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
