"""The trust file: who holds which key, in which roles. It lives outside every dossier."""

import getpass
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import ValidationError
from securesystemslib.signer import Signer

from ...core.errors import InputError
from ...core.files import home, read_input, write_whole
from ...core.settings import faults, validated
from ...core.text import suggestion
from ..record.base import RecordPart
from .keys import keygen, load_signer, pem_of, public_key

Role = Literal["runner", "developer", "validator", "approver"]


class TrustedKey(RecordPart):
    person: str
    roles: list[Role]
    public_key: str
    expires: date | None = None
    revoked: date | None = None

    @property
    def keyid(self) -> str:
        return public_key(self.public_key, f"the key of {self.person} in the trust file").keyid

    def lapse(self, today: date) -> str | None:
        """Why the key no longer counts. A signature's own date is only a claim, so it cannot excuse either."""
        if self.revoked:
            return f"was revoked on {self.revoked}"
        return f"expired on {self.expires}" if self.expires and self.expires < today else None


class Trust(RecordPart):
    format: Literal[1] = 1
    keys: list[TrustedKey] = []


def same_person(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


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
    file: Path | str | None = None,
) -> TrustedKey:
    """Trust a public key for these roles. For a key already there, set its roles and expiry."""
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
        for known in keys:
            if known.keyid == entry.keyid and (known.revoked or not same_person(known.person, person)):
                state = "was revoked" if known.revoked else f"belongs to {known.person}"
                raise InputError(f"{key} {state}. Make a new key with `riskdossier keygen`.")
        return [*(known for known in keys if known.keyid != entry.keyid), entry]

    _edit(file, add)
    return entry


def revoke(who: str, *, file: Path | str | None = None) -> None:
    """Revoke a person's keys, or one key by the start of its id. Nothing that they signed verifies afterwards."""

    def mark(keys: list[TrustedKey]) -> list[TrustedKey]:
        hit = [key for key in keys if same_person(key.person, who) or (len(who) >= 8 and key.keyid.startswith(who))]
        if not hit:
            raise InputError(f"No trusted person or key id '{who}'. {suggestion(who, [key.person for key in keys])}")
        return [key.replace(revoked=key.revoked or date.today()) if key in hit else key for key in keys]

    _edit(file, mark)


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
            _edit(None, lambda keys: [*keys, own])
    return signer


def _edit(file: Path | str | None, change: Callable[[list[TrustedKey]], list[TrustedKey]]) -> None:
    from filelock import FileLock

    path = trust_path(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        keys = change(load_trust(path).keys if path.exists() else [])
        write_whole(path, Trust(keys=keys).model_dump_json(indent=1).encode() + b"\n", replace=True)
