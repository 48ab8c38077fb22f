"""The rules of sign-off. No I/O.

1. A sign-off names the dossier's digest and, in order, the digest of every earlier sign-off.
2. Its key is trusted for its role, and has not lapsed (see `TrustedKey.lapse`).
3. The developer signs before the validator, and the validator before the approver.
4. No person signs in two roles.
5. An approval has an end date. Over a failed gate or the validator's objection, it has a reason.
6. Only the last word counts: any later sign-off sets an approval aside.
7. A new approval over an open high finding has a reason. This is asked only when signing, so stored ones stand.
8. An approver may retire the model at any time. Nothing is signed after that.
"""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field

from ...core.text import listed
from ..record.base import RecordPart
from .trust import TrustedKey, same_person

SIGNOFFS = "signoffs/"
SignoffRole = Literal["developer", "validator", "approver"]
Decision = Literal["submit", "recommend", "object", "approve", "reject", "retire"]
State = Literal[
    "unsubmitted", "submitted", "recommended", "objected", "approved", "rejected", "lapsed", "overdue", "retired"
]
"""`overdue` is an approval with a high finding past its date."""
DECISIONS: dict[SignoffRole, tuple[Decision, ...]] = {
    "developer": ("submit",),
    "validator": ("recommend", "object"),
    "approver": ("approve", "reject", "retire"),
}
_STATES: dict[Decision, State] = {
    "submit": "submitted",
    "recommend": "recommended",
    "object": "objected",
    "approve": "approved",
    "reject": "rejected",
    "retire": "retired",
}


Written = Annotated[str, Field(pattern=r"\S", max_length=20_000)]


class WrittenOpinion(RecordPart):
    """The validator's own words."""

    scope: Written
    work_done: Written
    work_not_done: Written
    conceptual_soundness: Written
    conclusion: Written


class RetiredModel(RecordPart):
    id: str
    up_to: datetime
    """The dossiers that were run by then are retired with it."""


class Opinion(RecordPart):
    """What a person signs."""

    role: SignoffRole
    decision: Decision
    conditions: list[str]
    until: date | None
    reason: str | None
    time: datetime
    earlier: list[str]
    addenda: list[str] = []
    """The digests of those that its signer saw."""
    opinion: WrittenOpinion | None = None
    retires: RetiredModel | None = None


class Signoff(Opinion):
    """An opinion that holds. The person's name comes from the trust file."""

    person: str
    keyid: str
    digest: str


def signoff_name(number: int) -> str:
    return f"{SIGNOFFS}{number:03}.json"


def follows(opinion: Opinion, earlier: Sequence[Signoff]) -> bool:
    return opinion.earlier == [each.digest for each in earlier]


def fault(opinion: Opinion, key: TrustedKey | None, earlier: Sequence[Signoff], *, gate_failed: bool) -> str | None:
    """The first rule that an opinion breaks, of those that do not depend on the day."""
    if key is None:
        return "its key is not in the trust file (see `riskdossier trust add`)"
    if opinion.role not in key.roles:
        return f"{key.person} is not trusted as {opinion.role}"
    if opinion.decision not in DECISIONS[opinion.role]:
        return f"the {opinion.role} can only {' or '.join(DECISIONS[opinion.role])}"
    if not follows(opinion, earlier):
        return "the earlier sign-offs are not the ones that it was made after"
    for each in earlier:
        if each.role != opinion.role and (same_person(each.person, key.person) or each.keyid == key.keyid):
            return f"{key.person} has signed as {each.role}, and the three roles need three people"
    if any(each.decision == "retire" for each in earlier):
        return "the model is retired. To use it again, validate it anew"
    awaited = missing_roles(earlier)
    if opinion.role in awaited[1:] and opinion.decision != "retire":
        return f"the {awaited[0]} has to sign first"
    if opinion.decision == "approve":
        objected = [each.decision for each in earlier if each.role == "validator"][-1:] != ["recommend"]
        if opinion.until is None:
            return "an approval needs an end date (--until)"
        if (gate_failed or objected) and not (opinion.reason or "").strip():
            over = "over a failed gate" if gate_failed else "against the validator"
            return f"approving {over} needs a recorded reason (--reason)"
    return None


def fault_when_signing(opinion: Opinion, key: TrustedKey, high_findings: Sequence[str], today: date) -> str | None:
    """What more is asked of a new sign-off."""
    if lapse := key.lapse(today):
        return f"the key of {key.person} {lapse}"
    if opinion.decision == "approve" and high_findings and not any(map(str.isalnum, opinion.reason or "")):
        return f"approving over an open high finding needs a recorded reason (--reason): {listed(high_findings)}"
    return None


def missing_roles(signoffs: Sequence[Signoff]) -> list[SignoffRole]:
    roles = list(DECISIONS)
    return roles[roles.index(signoffs[-1].role) + 1 :] if signoffs else roles


def state(signoffs: Sequence[Signoff], today: date) -> State:
    if not signoffs:
        return "unsubmitted"
    last = signoffs[-1]
    return "lapsed" if last.decision == "approve" and last.until and last.until < today else _STATES[last.decision]
