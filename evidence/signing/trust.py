"""The trust file: who holds which key, in which roles. It lives outside every dossier."""

import getpass
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import ValidationError
from securesystemslib.signer import Signer

from ...core.errors import InputError
from ...core.files import home, read_input
from ...core.settings import faults, validated
from ...core.shared_files import locked, real_path, rewrite
from ...core.text import folded, suggestion
from ..record.base import Digest, RecordPart
from .keys import keygen, load_signer, pem_of, public_key

Role = Literal["runner", "developer", "validator", "approver"]


class Retirement(RecordPart):
    on: date
    statements: list[Digest]
    """The seals and sign-offs of this key that stand. No other does, whatever date it claims."""


class TrustedKey(RecordPart):
    person: str
    roles: list[Role]
    public_key: str
    expires: date | None = None
    revoked: date | None = None
    retirement: Retirement | None = None

    @property
    def keyid(self) -> str:
        return public_key(self.public_key, f"the key of {self.person} in the trust file").keyid

    def lapse(self, today: date, statement: str | None = None) -> str | None:
        """Why the key does not count for the statement of this digest, or for a new one.

        A signature's own date is only a claim, so it excuses nothing.
        """
        if self.revoked:
            return f"was revoked on {self.revoked}"
        if self.retirement:
            return None if statement in self.retirement.statements else f"was retired on {self.retirement.on}"
        return f"expired on {self.expires}" if self.expires and self.expires < today else None


class Trust(RecordPart):
    format: Literal[1] = 1
    keys: list[TrustedKey] = []

    @property
    def strictest_first(self) -> list[TrustedKey]:
        """Should a key stand twice, as after a merge of two files, its strictest entry is the one that counts."""
        return sorted(self.keys, key=lambda key: (not key.revoked, not key.retirement, key.expires or date.max))

    def entry(self, keyid: str) -> TrustedKey | None:
        return next((key for key in self.strictest_first if key.keyid == keyid), None)

    def to_bytes(self) -> bytes:
        """`retirement` is written only where it is used, since earlier releases refuse a file that has it."""
        unused = {at: {"retirement"} for at, key in enumerate(self.keys) if not key.retirement}
        return self.model_dump_json(indent=1, exclude={"keys": unused}).encode() + b"\n"


def same_person(one: str, other: str) -> bool:
    return folded(one) == folded(other)


def trust_path(file: Path | str | None = None) -> Path:
    return Path(file) if file else home() / "trust.json"


def load_trust(file: Path | str | None = None) -> Trust:
    """The named trust file, or this user's own."""
    path = trust_path(file)
    if not file and not path.exists():
        return Trust()
    try:
        return Trust.model_validate_json(read_input(path, "trust file"))
    except ValidationError as error:
        # Unlike a record, it may hold nothing unknown: a field that was passed over could be a limit on a key.
        fix = "If a later release wrote it, upgrade riskdossier. Otherwise mend it, or restore it from a copy."
        raise InputError(f"{path} cannot be read as a trust file: {faults(error)}. {fix}") from error


def trust(
    key: Path | str,
    *,
    person: str,
    roles: Sequence[str],
    expires: date | None = None,
    no_expiry: bool = False,
    file: Path | str | None = None,
) -> TrustedKey:
    """Trust a public key for these roles. For a key already there, set its roles; its expiry stays unless changed."""
    if expires and no_expiry:
        raise InputError("Give --expires or --no-expiry, not both.")
    pem = pem_of(public_key(read_input(Path(key), "public key"), key))
    given = {
        "person": person.strip(),
        "roles": [roles] if isinstance(roles, str) else list(roles),
        "public_key": pem,
        "expires": expires,
    }
    entry = validated(TrustedKey, given, "trust")
    if not entry.person or not entry.roles:
        raise InputError("A trusted key needs a person and a role. Give --person and --role.")

    def add(keys: list[TrustedKey]) -> list[TrustedKey]:
        others = [each for each in keys if each.keyid != entry.keyid]
        known = Trust(keys=keys).entry(entry.keyid)
        if known is None:
            return [*others, entry]
        if known.revoked or known.retirement:
            raise InputError(f"{key} {known.lapse(date.today())}. Make a new key with `riskdossier keygen`.")
        if not same_person(known.person, person):
            raise InputError(f"{key} belongs to {known.person}. Make a new key with `riskdossier keygen`.")
        return [*others, entry if expires or no_expiry else entry.replace(expires=known.expires)]

    return edit_trust(file, add)[-1]


def revoke(who: str, *, file: Path | str | None = None) -> None:
    """Revoke a person's keys, or one key by the start of its id. Nothing that they signed verifies afterwards."""

    def mark(keys: list[TrustedKey]) -> list[TrustedKey]:
        hit = keys_of(who, keys)
        return [key.replace(revoked=key.revoked or date.today()) if key in hit else key for key in keys]

    edit_trust(file, mark)


def keys_of(who: str, keys: Sequence[TrustedKey]) -> list[TrustedKey]:
    """A person's keys, or one key by the start of its id."""
    hit = [key for key in keys if same_person(key.person, who) or (len(who) >= 8 and key.keyid.startswith(who))]
    if not hit:
        raise InputError(f"No trusted person or key id '{who}'. {suggestion(who, [key.person for key in keys])}")
    return hit


def own_signer() -> Signer:
    """This user's key for sealing dossiers. The first call makes it, and trusts it."""
    from filelock import FileLock

    path = home() / "runner.pem"
    with FileLock(home() / "runner.lock"):
        if not path.exists():
            keygen(path)
        signer = load_signer(path)
        if all(key.keyid != signer.public_key.keyid for key in load_trust().keys):
            own = TrustedKey(person=getpass.getuser(), roles=["runner"], public_key=signer.public_key.keyval["public"])
            edit_trust(None, lambda keys: [*keys, own])
    return signer


def edit_trust(file: Path | str | None, change: Callable[[list[TrustedKey]], list[TrustedKey]]) -> list[TrustedKey]:
    path = trust_path(file)
    real = real_path(path)
    if path.is_symlink() and not real.parent.is_dir():
        raise InputError(f"{path} is a link to {real}, whose folder is not there. Mount it, or mend the link.")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with locked(real):
            keys = change(load_trust(path).keys if real.exists() else [])
            rewrite(real, Trust(keys=keys).to_bytes())
    except PermissionError as error:
        problem = f"Cannot change the trust file {real}: you may not write {error.filename or real}."
        raise InputError(f"{problem} Ask whoever keeps it to make the change, or for the right to.") from error
    return keys
