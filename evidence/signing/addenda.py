"""The rules of the findings register. No I/O.

1. An addendum names the dossier's digest, and the digest of every addendum and sign-off that its signer saw. All of
   them must be there. Two that were signed at once name neither each other, and both stand.
2. Its file's name gives its place and its digest.
3. A validator raises, assigns, closes and reopens. The developer responds. An approver extends.
4. No person acts in two roles, in one dossier or on one finding, and the model's developers act in no other.
5. Only an approver moves a due date later.
6. A finding is closed only by someone who saw every reopening of it.
"""

from collections.abc import Iterable, Sequence
from datetime import date, datetime

from ..record.base import Digest, RecordPart
from ..record.register import Action, Entry, Event, Step
from .signoff import SignoffRole
from .trust import TrustedKey, same_person

ADDENDA = "addenda/"
ROLES: dict[Action, SignoffRole] = {
    "add": "validator",
    "assign": "validator",
    "close": "validator",
    "reopen": "validator",
    "respond": "developer",
    "extend": "approver",
}
Act = tuple[str, SignoffRole]
"""A person, and a role that they have acted in."""


class ModelRun(RecordPart):
    """The dossier that an addendum is in, as the model's other dossiers know it."""

    id: str
    version: str | None
    started: datetime


class Addendum(Step):
    """What a person signs."""

    model: ModelRun
    earlier: list[Digest]
    signoffs: list[Digest]

    def file_name(self, digest: str) -> str:
        return f"{ADDENDA}{len(self.earlier) + 1:03}-{digest[:12]}.json"

    def event(self, person: str, digest: str) -> Event:
        said = {field: getattr(self, field) for field in Step.model_fields}
        return Event.read(said | {"person": person, "digest": digest, "version": self.model.version})


def role_conflict(person: str, role: SignoffRole, acts: Iterable[Act]) -> str | None:
    for other, other_role in acts:
        if other_role != role and same_person(other, person):
            if other_role == "developer":
                return f"{person} is the model's developer, and so cannot act as its {role}"
            return f"{person} has acted as {other_role}, and the three roles need three people"
    return None


def fault(step: Step, key: TrustedKey | None, entry: Entry | None, acts: Iterable[Act]) -> str | None:
    """The first rule that a step breaks. `entry` is the finding as its signer saw it."""
    role = ROLES[step.action]
    if key is None:
        return "its key is not in the trust file (see `riskdossier trust add`)"
    if role not in key.roles:
        return f"only the {role} can {step.action}, and {key.person} is not trusted as {role}"
    history = entry.history[entry.origin == "condition" :] if entry else []  # any role may set a condition
    if conflict := role_conflict(key.person, role, [*acts, *((each.person, ROLES[each.action]) for each in history)]):
        return conflict
    if step.action == "add":
        whole = step.severity and step.title and step.owner and step.due
        return f"{step.finding} exists already" if entry else None if whole else "a finding needs all its fields"
    if entry is None:
        return f"there is no finding {step.finding}"
    if (step.action == "reopen") != (entry.state == "closed"):
        return f"{entry.id} is {entry.state}" + (
            ": reopen it first" if step.action not in ("close", "reopen") else " already"
        )
    return _fault_in_terms(step, entry)


def _fault_in_terms(step: Step, entry: Entry) -> str | None:
    if step.severity and (step.action != "assign" or entry.origin == "tool"):
        return "only `assign` changes a severity, and the policy rates the tool's own findings"
    if step.action == "extend":
        if not (step.due and entry.due and step.due > entry.due):
            return (
                f"an extension needs a date after {entry.due}" if entry.due else f"{entry.id} has no due date to extend"
            )
    elif step.due and entry.due and step.due > entry.due:
        return f"{entry.id} is due on {entry.due}, and only an approver can extend that"
    if step.action == "respond" and step.owner and entry.owner and not same_person(step.owner, entry.owner):
        return f"{entry.id} is owned by {entry.owner}, and only a validator can change that"
    return None


def after(entry: Entry | None, steps: Sequence[tuple[Event, Addendum]]) -> Entry | None:
    """A finding after these of its addenda, in order."""
    for event, _ in steps:
        entry = entry or Entry(id=event.finding, origin="person", severity="high", title=event.title or "")
        dates: list[date] = [each for each in (event.due, None if event.action == "extend" else entry.due) if each]
        entry = entry.replace(
            severity=event.severity or entry.severity,
            owner=event.owner or entry.owner,
            due=min(dates, default=None),
            history=[*entry.history, event],
        )
    reopenings = {event.digest for event, _ in steps if event.action == "reopen"}
    if entry and any(each.action == "close" and reopenings <= set(each.earlier) for _, each in steps):
        return entry.replace(state="closed")
    return entry
