"""The findings register: what people raised, and what was done about any finding."""

from datetime import date, datetime
from typing import Literal

from .base import Digest, RecordPart, Severity

Action = Literal["add", "respond", "assign", "extend", "close", "reopen"]
Origin = Literal["tool", "person", "condition"]


class Document(RecordPart):
    """It is named by its digest, and not copied."""

    name: str
    sha256: Digest


class Step(RecordPart):
    """One thing that a person says or decides about a finding."""

    action: Action
    finding: str
    time: datetime
    text: str = ""
    severity: Severity | None = None
    title: str | None = None
    owner: str | None = None
    due: date | None = None
    document: Document | None = None


class Event(Step):
    """A step that holds. The person's name comes from the trust file."""

    person: str
    digest: Digest
    version: str | None
    """Of the dossier in which it was signed."""


class Entry(RecordPart):
    id: str
    origin: Origin
    severity: str
    title: str
    state: Literal["open", "waived", "closed"] = "open"
    owner: str | None = None
    due: date | None = None
    overdue: bool = False
    """On the day that was judged."""
    waiver_expires: date | None = None
    history: list[Event] = []

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def is_high(self) -> bool:
        """A severity that this release does not know counts as high."""
        return self.severity not in ("medium", "low")

    def on(self, day: date) -> Entry:
        return self.replace(overdue=bool(self.is_open and self.due and self.due < day))


class Carried(RecordPart):
    """From the previous version's register, as it stood when this one was run."""

    entries: list[Entry] = []
    developers: list[str] = []
    """Who may close nothing here either."""
