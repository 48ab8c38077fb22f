"""`attach`: putting a verified dossier on a ticket."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from ..core.errors import InputError, OutsideError, Refusal
from ..core.files import sha256
from ..core.network import public_address, require_https
from ..evidence.bundle import shareable_zip
from ..evidence.record.base import VALIDATION
from ..evidence.verification import open_verified
from ..report.pack import pack
from ..report.ticket_summary import ticket_summary
from ..tickets.delivery import Delivery, deliver
from ..tickets.registry import TRACKERS, recognise
from ..tickets.tracker import Tracker


def attach(
    path: Path | str, url: str, *, dry_run: bool = False, tracker: str | None = None, trust: Path | str | None = None
) -> Delivery:
    """Verify a dossier, then put its pack, its shareable zip and a summary on the ticket, each at most once."""
    dossier, verification = open_verified(path, trust)
    require_https(url)
    parts = urlsplit(url)
    if parts.username or parts.password:
        raise InputError("The ticket's address holds credentials. Take them out, and set them in the environment.")
    kind = tracker or recognise(parts)
    if kind not in TRACKERS:
        raise InputError(
            f"Cannot tell which tracker {public_address(url)} is. Give --tracker, one of {', '.join(TRACKERS)}."
        )
    slug = re.sub(r"[^A-Za-z0-9.]+", "-", dossier.any_record.model.label).strip("-.")[:60]
    stem = f"{slug or 'dossier'}-{dossier.statement.digest[:12]}"
    digests = [dossier.statement.digest, *(each.digest for each in verification.signoffs)]
    signed = f"-signoff{len(digests) - 1}-{digests[-1][:8]}" if verification.signoffs else ""
    if addenda := verification.addenda:
        signed += f"-addendum{len(addenda)}-{addenda[-1][:8]}"
    pdf = pack(dossier, verification, None) if dossier.kind == VALIDATION else dossier.read("report.pdf")
    name = f"{stem}{signed}-{verification.state}-{sha256(pdf)[:8]}.pdf" if verification.state else f"{stem}.pdf"
    files = {name: pdf, f"{stem}{signed}.zip": shareable_zip(dossier)}
    mark = f"riskdossier{digests[-1][:24]}{sha256(''.join(addenda).encode())[:8] if addenda else ''}"
    if verification.state in ("lapsed", "overdue", "retired"):
        mark += verification.state
    summary = ticket_summary(dossier.any_record, verification, list(files), mark)
    try:
        ticket = TRACKERS[kind](f"{parts.scheme}://{parts.netloc}", parts)
        _require_current(ticket, stem, verification.statements)
        return deliver(ticket, files, summary, mark, dry_run)
    except (LookupError, TypeError, AttributeError) as error:
        raise OutsideError(
            f"{public_address(url)} does not answer as {kind} does. Check the address, or give --tracker."
        ) from error


def _require_current(tracker: Tracker, stem: str, statements: list[str]) -> None:
    """Refuse a dossier that lacks a statement on the ticket: it could post an approval after a later rejection."""
    held = {digest[:8] for digest in statements}
    for name in (
        each.name for each in tracker.attachments() if each.name.startswith(stem) and each.name.endswith(".zip")
    ):
        for kind, digest in re.findall(r"-(signoff|addendum)\d+-([0-9a-f]{8})", name.removeprefix(stem)):
            if digest not in held:
                lacked = "a sign-off" if kind == "signoff" else "an addendum"
                raise Refusal(f"The ticket has {name}, with {lacked} that this copy lacks. Go on from that file.")
