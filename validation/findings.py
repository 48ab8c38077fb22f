"""Every breach becomes a finding. A waiver marks one; it never hides it, and never lifts a gate."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from ..core.config import RAW_ARMS
from ..evidence.record import Assessment
from ..evidence.record.base import SEVERITIES
from ..evidence.record.judgements import AppliedWaiver, Check, Finding
from .policy import Policy

# What was wrong with a checkpoint, an embedding or an expectation that a finished run does not have went away with it.
GONE_WITH_THEIR_SUBJECT = ("weights.", "expectations.", "performance.embeddings", "environment.members")
OF_THE_COMPARISON = ("performance.comparison", "performance.backtest")
# A finding's evidence does not repeat a limit that says only "this must never happen".
SELF_EVIDENT_LIMITS = ("", "none", "no exception")


def findings(
    gates: Sequence[Check],
    criteria: Sequence[Check],
    policy: Policy,
    today: date,
    previous: Assessment | None = None,
    under_review: str | None = None,
) -> list[Finding]:
    """Open before waived, then by severity. A finding that this run could not assess again is carried forward."""
    blocking = {check.id for check in gates if check.blocks}
    raised = [_finding(check) for check in (*gates, *criteria) if check.status not in ("passed", "not_assessed")]
    since = {}
    if previous:
        settled = assessed([*gates, *criteria])
        if previous.comparison and {previous.comparison.incumbent, under_review} <= set(RAW_ARMS):
            settled.update(OF_THE_COMPARISON)  # the raw arm was kept, as those findings advise
        raised += _carried(previous, settled, finished=not blocking)
        since = {finding.id: finding.since or previous.model.label for finding in previous.findings}
    rated = [
        (finding.replace(waiver=None) if finding.id in blocking else under_policy(finding, policy, today)).replace(
            since=since.get(finding.id)
        )
        for finding in raised
    ]
    return sorted(rated, key=lambda each: (each.id not in blocking, each.waived, SEVERITIES.index(each.severity)))


def assessed(checks: Iterable[Check]) -> set[str]:
    return {check.id for check in checks if check.status != "not_assessed"}


def under_policy(finding: Finding, policy: Policy, today: date) -> Finding:
    """With the bank's own rating, and its waiver if it has one."""
    severity = policy.severities.get(finding.id, finding.severity)
    return finding.replace(severity=severity, waiver=_waiver(finding, policy, today))


def _carried(previous: Assessment, assessed_now: set[str], *, finished: bool) -> Iterator[Finding]:
    assessed_then = assessed([*previous.checks, *previous.criteria])
    for finding in previous.findings:
        if finding.id in assessed_now or (finished and finding.id.startswith(GONE_WITH_THEIR_SUBJECT)):
            continue
        if finding.id in assessed_then:
            yield finding.replace(evidence=f"Not assessed in this run. Earlier: {finding.evidence}")
        else:  # it was carried there too, and says so already
            yield finding


def _finding(check: Check) -> Finding:
    crashed = check.status == "errored"
    return Finding(
        id=check.id,
        severity="high" if crashed else check.severity,
        title=f"A check could not run: {check.title.lower()}" if crashed else check.breach,
        evidence=check.observed if check.limit in SELF_EVIDENT_LIMITS else f"{check.observed}. Limit: {check.limit}",
        remedy="Check that it suits the column's type. A check that did not run blocks." if crashed else check.remedy,
        columns=check.columns,
    )


def _waiver(finding: Finding, policy: Policy, today: date) -> AppliedWaiver | None:
    covering = [
        waiver
        for waiver in policy.waivers
        if waiver.finding == finding.id and (not waiver.columns or set() < set(finding.columns) <= set(waiver.columns))
    ]
    if not covering:
        return None
    latest = max(covering, key=lambda waiver: waiver.expires)
    return AppliedWaiver(
        owner=latest.owner, reason=latest.reason, expires=latest.expires, in_force=latest.expires >= today
    )
