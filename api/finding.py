"""`finding`: people's findings and answers, as signed addenda. No sealed file changes."""

import secrets
from collections.abc import Mapping
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from ..core.errors import InputError, Refusal
from ..core.files import file_digest, write_whole
from ..core.settings import validated
from ..core.text import listed, suggestion
from ..evidence.dossier import Dossier
from ..evidence.record.base import VALIDATION
from ..evidence.record.register import Entry
from ..evidence.signing.addenda import ROLES, Addendum, fault
from ..evidence.signing.attestation import ADDENDUM_PREDICATE, attest, parse_statement
from ..evidence.signing.keys import AskPassphrase, load_signer
from ..evidence.signing.trust import load_trust
from ..evidence.verification import Verification, chain_of, open_verified, remember

NEEDED = {"add": ("severity", "title", "owner", "due"), "extend": ("text", "due"), "assign": ()}
"""Any other action needs only its text."""
ALLOWED = {
    "add": ("severity", "title", "owner", "due"),
    "assign": ("severity", "owner", "due"),
    "respond": ("owner", "due"),
    "extend": ("due",),
}
LONGEST = {"title": 300, "owner": 120, "text": 20_000}


def finding(
    action: str,
    path: Path | str,
    id: str | None = None,
    *,
    key: Path | str | None = None,
    text: str = "",
    severity: str | None = None,
    title: str | None = None,
    owner: str | None = None,
    due: date | str | None = None,
    document: Path | str | None = None,
    public_key: Path | None = None,
    trust: Path | str | None = None,
    ask: AskPassphrase = None,
) -> Any:
    """Sign one step about a finding, and return its id. With the action `list`, return the register instead."""
    if action == "list":
        return _validation(path, trust)[1].findings
    given = {"text": text, "severity": severity, "title": title, "owner": owner, "due": due}
    given = {name: value.strip() if isinstance(value, str) else value for name, value in given.items() if value}
    _require_fields(action, id, given)
    if not key:
        raise InputError(f"To {action} a finding, give your --key.")
    if document:
        given["document"] = {"name": Path(document).name, "sha256": file_digest(Path(document), "document")}
    signer = load_signer(key, public=public_key, ask=ask)  # first, since a passphrase may take a while

    dossier, verification = _validation(path, trust)
    if not dossier.path.is_dir():
        raise InputError(f"{path} is a zip. Unpack it, add to the folder, and bundle it again.")
    trusted, today = load_trust(trust), date.today()
    if not (register := chain_of(dossier, trusted, today).register):
        raise InputError(f"This release cannot read the findings of {path}. Upgrade riskdossier.")
    entry = _known(id, verification.findings) if id else None
    place = {"earlier": verification.addenda, "signoffs": [each.digest for each in verification.signoffs]}
    said = {"model": register.run, "action": action, "finding": entry.id if entry else f"F-{secrets.token_hex(3)}"}
    step = validated(Addendum, given | place | said | {"time": datetime.now(UTC).replace(microsecond=0)}, "finding")
    holder = trusted.entry(signer.public_key.keyid)
    broken = fault(step, holder, register.entry(step.finding, verification.addenda, today), register.acts())
    if holder and (lapse := holder.lapse(today)):
        broken = f"the key of {holder.person} {lapse}"
    if broken:
        raise Refusal(f"Not signed: {broken}.")
    envelope = attest({"dossier": dossier.statement.digest}, ADDENDUM_PREDICATE, step.model_dump(mode="json"), signer)
    name = step.file_name(parse_statement(envelope, ADDENDUM_PREDICATE, "the addendum").digest)
    write_whole(dossier.path / name, envelope, replace=True)  # the name is its digest, so nothing else can have it
    remember(dossier.path, trust)
    return step.finding


def _validation(path: Path | str, trust: Path | str | None) -> tuple[Dossier, Verification]:
    dossier, verification = open_verified(path, trust)
    if dossier.kind != VALIDATION:
        raise InputError(f"{path} is no validation. Findings are kept in the dossier that validated the model.")
    return dossier, verification


def _require_fields(action: str, id: str | None, given: Mapping[str, Any]) -> None:
    if action not in ROLES:
        raise InputError(f"There is no action '{action}'. Choose from {listed([*ROLES, 'list'], 7)}.")
    if (action == "add") == bool(id):
        raise InputError("A new finding gets its own id." if id else f"To {action} a finding, give its id.")
    if missing := [f"--{name}" for name in NEEDED.get(action, ("text",)) if not given.get(name)]:
        raise InputError(f"To {action} a finding, give {listed(missing)}.")
    if extra := [f"--{name}" for name in given if name not in ("text", *ALLOWED.get(action, ()))]:
        raise InputError(f"`finding {action}` takes no {listed(extra)}.")
    if action == "assign" and not any(map(given.get, ALLOWED[action])):
        raise InputError("To assign a finding, give --owner, --due or --severity.")
    if action == "assign" and "severity" in given and not given.get("text"):
        raise InputError("To change a finding's severity, give the reason as --text.")
    for name in (name for name, most in LONGEST.items() if len(given.get(name, "")) > most):
        raise InputError(f"--{name} has over {LONGEST[name]:,} characters. Put the rest in a --document.")


def _known(id: str, entries: list[Entry]) -> Entry:
    if entry := next((each for each in entries if each.id.casefold() == id.strip().casefold()), None):
        return entry
    raise InputError(f"This dossier has no finding '{id}'. {suggestion(id, [each.id for each in entries])}")
