"""What is wrong with a model now, or will be within 90 days."""

from collections.abc import Iterator
from datetime import date, timedelta

from ...evidence.record.inventory import Attention
from .history import ModelHistory

HORIZON_DAYS = 90


def attention(history: ModelHistory) -> list[Attention]:
    """The urgent first, and then by date."""
    found = [
        _now(f"{each.path} is {each.fault}: {'; '.join(each.verification.problems[:2]) or 'upgrade riskdossier'}")
        for each in history.faulty
    ]
    if not history.current:
        if len(history.faulty) < len(history.holdings):
            found.append(_now("No validation of this model verifies among these dossiers"))
    elif history.current.verification.state != "retired":
        found += [*_of_the_approval(history), *_of_the_findings(history), *_of_its_use(history)]
    return sorted(found, key=lambda each: (not each.urgent, each.due or date.min))


def _now(text: str) -> Attention:
    return Attention(text=text, due=None, urgent=True)


def _by(due: date | None, history: ModelHistory, coming: str, past: str) -> Iterator[Attention]:
    if due and (due - history.today).days <= HORIZON_DAYS:
        yield Attention(text=past if due < history.today else coming, due=due, urgent=due < history.today)


def _of_the_approval(history: ModelHistory) -> Iterator[Attention]:
    assert history.current
    found = history.current.verification
    until, review = found.approved_until, history.next_review
    yield from _by(until, history, "The approval ends", "The approval has lapsed")
    if review != until:
        yield from _by(review, history, "Its tier calls for a review", "The approval is older than its tier allows")
    if until and found.keys_expire and found.keys_expire < until:
        yield from _by(found.keys_expire, history, "A key that signed it expires, and the approval with it", "")
    if found.state == "overdue":
        yield _now("The approval does not count while a high finding is overdue")
    elif not until and any(each.decision == "approve" for each in found.signoffs):
        yield _now(f"A later sign-off has set the approval aside: it stands {found.state}")
    for waiting in filter(None, (history.pending, None if until else history.current)):
        if roles := waiting.verification.awaiting:
            name = f"Version {waiting.verification.version}" if waiting.verification.version else "A dossier"
            yield Attention(text=f"{name} awaits the {roles[0]}", due=None, urgent=False)
    if history.tiers and not history.limits:
        yield _now("The policy has no limits for its tier")


def _of_the_findings(history: ModelHistory) -> Iterator[Attention]:
    assert history.current
    for each in history.open_findings:
        kind = "condition" if each.origin == "condition" else "finding"
        said = f"{each.title} [{each.id}]" + (f", owner {each.owner}" if each.owner else "")
        yield from _by(
            each.due,
            history,
            f"A {each.severity} {kind} is due: {said}",
            f"A {each.severity} {kind} is overdue: {said}",
        )
        if each.is_high and not each.due:
            yield Attention(text=f"A high {kind} has no due date: {said}", due=None, urgent=False)
    for each in (each for each in history.current.verification.findings if each.state == "waived"):
        yield from _by(each.waiver_expires, history, f"The waiver of {each.id} ends", "")


def _of_its_use(history: ModelHistory) -> Iterator[Attention]:
    assert history.current
    if (test := history.implementation_test) and test.verification.gate_failed:
        yield _now("In the last implementation test, production differed from the model")
    if (status := history.monitoring and history.monitoring.verification.status) in ("red", "amber"):
        yield Attention(text=f"Monitoring is {status}", due=None, urgent=status == "red")
    if red := history.unreviewed_red:
        yield _now(f"An earlier monitoring report is red, and no one has signed it: {red.path}")
    approval, days = history.last("approver"), history.limits and history.limits.monitoring_days
    if history.current.verification.approved_until and approval:
        if days:
            due = (history.monitored_until or approval.time.date()) + timedelta(days=days)
            yield from _by(due, history, "Monitoring is due", "Monitoring is overdue")
        elif not history.monitoring:
            yield Attention(text="This version has never been monitored", due=None, urgent=False)
