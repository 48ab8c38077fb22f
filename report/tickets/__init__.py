"""Putting a dossier on a ticket. No tracker has an idempotency key, so we look before and after every write."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from ...evidence.bundle import shareable_zip
from ...evidence.errors import InputError, OutsideError, Refusal
from ...evidence.files import sha256
from ...evidence.network import require_https
from ...evidence.record import Record
from ...evidence.text import visible, without_secrets
from ...evidence.verification import Verification, open_verified
from .. import wording
from . import gitea, jira, servicenow
from .tracker import Tracker, Unclear, pause

TRACKERS: dict[str, Callable[[str, SplitResult], Tracker]] = {
    "jira-cloud": jira.Cloud,
    "jira-dc": jira.DataCenter,
    "servicenow": servicenow.ServiceNow,
    "gitea": gitea.Gitea,
}
WRITE_TRIES = 3
LOOKS = 6  # over half a minute: a gateway may give up while the tracker is still storing a file
LONGEST_LINE = 900
TOP_FINDINGS = 5


@dataclass(frozen=True)
class Delivery:
    added: list[str]
    """With `dry_run`, what would be added."""
    present: list[str]
    summary: list[str]


def attach(
    path: Path | str, url: str, *, dry_run: bool = False, tracker: str | None = None, trust: Path | str | None = None
) -> Delivery:
    """Verify a dossier, then put its PDF, its shareable zip and a summary on the ticket, each at most once."""
    dossier, verification = open_verified(path, trust)
    require_https(url)
    parts = urlsplit(url)
    if parts.username or parts.password:
        raise InputError("The ticket's address holds credentials. Take them out, and set them in the environment.")
    kind = tracker or _recognise(parts)
    if kind not in TRACKERS:
        raise InputError(
            f"Cannot tell which tracker {without_secrets(url)} is. Give --tracker, one of {', '.join(TRACKERS)}."
        )
    plain = re.sub(r"[^A-Za-z0-9.]+", "-", dossier.record.model.label).strip("-.")[:60]
    stem = f"{plain or 'dossier'}-{dossier.statement.digest[:12]}"
    digests = [dossier.statement.digest, *(each.digest for each in verification.signoffs)]
    zips = [stem + f"-signoff{at}-{digest[:8]}" * bool(at) + ".zip" for at, digest in enumerate(digests)]
    files = {f"{stem}.pdf": dossier.read("report.pdf"), zips[-1]: shareable_zip(dossier)}
    mark = f"riskdossier{digests[-1][:24]}" + "lapsed" * (verification.state == "lapsed")
    summary = _summary(dossier.record, verification, list(files), mark)
    try:
        ticket = TRACKERS[kind](f"{parts.scheme}://{parts.netloc}", parts)
        _require_current(ticket, stem, zips)
        return _deliver(ticket, files, summary, mark, dry_run)
    except (LookupError, TypeError, AttributeError) as error:
        raise OutsideError(
            f"{without_secrets(url)} does not answer as {kind} does. Check the address, or give --tracker."
        ) from error


def _recognise(url: SplitResult) -> str | None:
    if jira.locate(url):
        return (
            "jira-cloud"
            if (url.hostname or "").endswith(".atlassian.net") or os.environ.get("JIRA_EMAIL")
            else "jira-dc"
        )
    return "servicenow" if servicenow.locate(url) else "gitea" if gitea.locate(url) else None


def _require_current(tracker: Tracker, stem: str, zips: list[str]) -> None:
    """A copy that lacks a sign-off would post an approval after the rejection that followed it."""
    for name in (each.name for each in tracker.attachments()):
        if re.fullmatch(rf"{re.escape(stem)}-signoff\d+-[0-9a-f]{{8}}\.zip", name) and name not in zips:
            raise Refusal(f"The ticket has {name}, with a sign-off that this copy lacks. Go on from that file.")


def _summary(record: Record, verification: Verification, names: list[str], mark: str) -> list[str]:
    more = len(record.findings) - TOP_FINDINGS
    lines = [
        f"Validation report {record.run.id} for {record.model.label}",
        *wording.banners(record),
        f"Gates: {wording.gates(record)}",
        " ".join(wording.verdict(record)),
        *(f"Finding, {wording.finding(each)}" for each in record.findings[:TOP_FINDINGS]),
        *[f"The report has {more} more."] * (more > 0),
        f"Sign-off: {wording.standing(verification)}",
        *(f"{each.role}: {each.person}, {each.decision}" for each in verification.signoffs[-3:]),
    ]
    if previous := record.previous:
        lines += [
            f"Against {previous.label}: {wording.review_sentence(previous.changes)}",
            previous.changes.comparability,
        ]
        lines += [wording.movement(each) for each in previous.changes.results[:1]]
    lines += [f"Dossier digest: {verification.dossier_digest}", f"Files: {', '.join(names)}", f"Reference: {mark}"]
    return [visible(line)[:LONGEST_LINE] for line in lines]


def _deliver(tracker: Tracker, files: dict[str, bytes], summary: list[str], mark: str, dry_run: bool) -> Delivery:
    limit = tracker.limit()
    for name, content in files.items():
        if limit is not None and len(content) > limit:
            raise OutsideError(
                f"{name} has {len(content):,} bytes, and the tracker takes {limit:,}. Nothing was added."
            )

    def has_file(name: str) -> bool:
        copies = [each for each in tracker.attachments() if each.name == name]
        if copies and not any(sha256(tracker.download(each)) == sha256(files[name]) for each in copies):
            raise OutsideError(
                f"The ticket's copy of {name} is not what was sent. Remove it there, and run this again."
            )
        return bool(copies)

    steps: dict[str, tuple[Callable[[], bool], Callable[[], None]]] = {
        name: (partial(has_file, name), partial(tracker.upload, name, files[name])) for name in files
    }
    steps["the summary"] = (lambda: any(mark in each for each in tracker.comments()), lambda: tracker.comment(summary))
    present = [name for name, (done, _) in steps.items() if done()]
    added = [name for name in steps if name not in present]
    for name in added if not dry_run else ():
        _write_once(name, *steps[name])
    return Delivery(added, present, summary)


def _write_once(name: str, done: Callable[[], bool], write: Callable[[], None]) -> None:
    for attempt in range(WRITE_TRIES):
        try:
            write()
        except Unclear as error:
            for look in range(LOOKS):
                pause(look)
                if done():
                    return
            if attempt == WRITE_TRIES - 1:
                raise OutsideError(
                    f"{error} {name} is not on the ticket. Run this again: nothing is added twice."
                ) from None
        else:
            if done():
                return
            raise OutsideError(f"The tracker accepted {name}, but does not show it. Check the account's rights.")
