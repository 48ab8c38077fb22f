"""Putting files and a summary on a ticket, each at most once.

No tracker has an idempotency key, so the ticket is read before and after each write.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..core.errors import OutsideError
from ..core.files import sha256
from .tracker import Tracker, Unclear, pause

WRITE_TRIES = 3
LOOKS = 6  # over half a minute: a gateway may give up while the tracker is still storing a file


@dataclass(frozen=True)
class Delivery:
    added: list[str]
    """With `dry_run`, what would be added."""
    present: list[str]
    summary: list[str]


def deliver(tracker: Tracker, files: dict[str, bytes], summary: list[str], mark: str, dry_run: bool) -> Delivery:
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
            for poll in range(LOOKS):
                pause(poll)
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
