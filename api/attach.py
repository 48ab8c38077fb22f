"""`attach`: putting a verified dossier on a ticket."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from ..core.errors import InputError, OutsideError, Refusal
from ..core.network import public_address, require_https
from ..evidence.bundle import shareable_zip
from ..evidence.verification import open_verified
from ..report.ticket_summary import ticket_summary
from ..tickets.delivery import Delivery, deliver
from ..tickets.registry import TRACKERS, recognise
from ..tickets.tracker import Tracker


def attach(
    path: Path | str, url: str, *, dry_run: bool = False, tracker: str | None = None, trust: Path | str | None = None
) -> Delivery:
    """Verify a dossier, then put its PDF, its shareable zip and a summary on the ticket, each at most once."""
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
    zips = [f"{stem}-signoff{at}-{digest[:8]}.zip" if at else f"{stem}.zip" for at, digest in enumerate(digests)]
    files = {f"{stem}.pdf": dossier.read("report.pdf"), zips[-1]: shareable_zip(dossier)}
    mark = f"riskdossier{digests[-1][:24]}"
    if verification.state == "lapsed":
        mark += "lapsed"
    summary = ticket_summary(dossier.any_record, verification, list(files), mark)
    try:
        ticket = TRACKERS[kind](f"{parts.scheme}://{parts.netloc}", parts)
        _require_current(ticket, stem, zips)
        return deliver(ticket, files, summary, mark, dry_run)
    except (LookupError, TypeError, AttributeError) as error:
        raise OutsideError(
            f"{public_address(url)} does not answer as {kind} does. Check the address, or give --tracker."
        ) from error


def _require_current(tracker: Tracker, stem: str, zips: list[str]) -> None:
    """Refuse a dossier that lacks a sign-off on the ticket: it could post an approval after a later rejection."""
    for name in (each.name for each in tracker.attachments()):
        if re.fullmatch(rf"{re.escape(stem)}-signoff\d+-[0-9a-f]{{8}}\.zip", name) and name not in zips:
            raise Refusal(f"The ticket has {name}, with a sign-off that this copy lacks. Go on from that file.")
