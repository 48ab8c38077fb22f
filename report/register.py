"""The findings register in words, for the terminal, a ticket and the documents alike."""

from collections.abc import Iterator, Sequence

from ..core.text import counted
from ..evidence.record.register import Entry, Event

DONE = {
    "add": "raised",
    "respond": "responded",
    "assign": "assigned",
    "extend": "extended",
    "close": "closed",
    "reopen": "reopened",
}


def tally(entries: Sequence[Entry]) -> str:
    """Of those that are open."""
    found = [each for each in entries if each.is_open]
    if not found:
        return "none is open"
    conditions, high = sum(each.origin == "condition" for each in found), sum(each.is_high for each in found)
    among = [f"{high} high", f"{sum(each.overdue for each in found)} overdue"]
    among += [counted(conditions, "condition")] if conditions else []
    return f"{len(found)} open ({', '.join(among)})"


def terms(entry: Entry) -> str:
    """Its state, its owner and its date."""
    parts = [
        "OVERDUE"
        if entry.overdue
        else f"waived until {entry.waiver_expires}"
        if entry.state == "waived"
        else entry.state
    ]
    parts += [f"owner {entry.owner}"] if entry.owner else []
    if entry.due:
        parts.append(
            f"due {entry.due}{' (extended)' if any(each.action == 'extend' for each in entry.history) else ''}"
        )
    return ", ".join(parts)


def line(entry: Entry) -> str:
    kind = " condition" if entry.origin == "condition" else ""
    return f"{entry.severity}{kind}: {entry.title} [{entry.id}], {terms(entry)}"


def happened(event: Event) -> str:
    """All but its text."""
    changes = [event.severity, event.owner and f"owner {event.owner}", event.due and f"due {event.due}"]
    if event.document:
        changes.append(f"document {event.document.name}, SHA-256 {event.document.sha256}")
    version, details = f" in version {event.version}" if event.version else "", ", ".join(filter(None, changes))
    return f"{event.time.date()}, {event.person} {DONE[event.action]}{version}{f' ({details})' if details else ''}"


def lines(entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        yield line(entry)
        yield from (f"  {happened(each)}{f': {each.text}' if each.text else ''}" for each in entry.history)
