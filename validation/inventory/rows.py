"""From verified dossiers to the inventory's rows."""

from collections.abc import Sequence
from datetime import date

from ...evidence.record.inventory import ModelRow
from ...evidence.summary import TierLimits
from .attention import attention
from .history import ModelHistory
from .holdings import Holding


def model_rows(holdings: Sequence[Holding], today: date, tiers: dict[str, TierLimits] | None) -> list[ModelRow]:
    """A dossier that names no model has a row of its own."""
    by_model: dict[str, list[Holding]] = {}
    for each in holdings:
        by_model.setdefault(each.summary.model.id if each.summary else f"(unknown: {each.path})", []).append(each)
    return [_row(model, ModelHistory(by_model[model], today, tiers)) for model in sorted(by_model, key=str.casefold)]


def _row(model: str, history: ModelHistory) -> ModelRow:
    current, pending, monitoring, findings = history.current, history.pending, history.monitoring, history.open_findings
    state = history.faulty[0].fault if history.faulty else current.verification.state if current else "unvalidated"
    until = history.monitored_until
    row = ModelRow(
        model=model,
        state=str(state),
        pending_version=pending and pending.verification.version,
        pending_state=pending and pending.verification.state,
        pending_dossier=pending and str(pending.path),
        monitoring=monitoring and monitoring.verification.status,
        monitored_until=until,
        monitoring_age_days=until and (history.today - until).days,
        monitoring_dossier=monitoring and str(monitoring.path),
        attention=attention(history),
    )
    if current and not history.faulty:
        row = row.replace(
            open_findings=len(findings),
            open_high_findings=sum(each.is_high for each in findings),
            overdue_findings=sum(each.overdue for each in findings),
        )
    if not (current and (summary := current.summary)):
        return row
    facts, found = summary.model, current.verification
    developer, reviewer, approver = map(history.last, ("developer", "validator", "approver"))
    return row.replace(
        **facts.model_dump(include={"version", "name", "use", "tier", "owner", "origin", "deployed", "dependencies"}),
        approved_until=found.approved_until,
        developer=facts.developer or (developer and developer.person),
        reviewer=reviewer and reviewer.person,
        approver=approver and approver.person,
        data_sources=[*filter(None, [summary.source]), *(each.source for each in summary.joins)],
        approved_uses=[facts.use] if facts.use and state == "approved" else [],
        limitations=[*facts.limits, *(each.title for each in found.open_findings if each.origin == "condition")],
        last_review=reviewer and reviewer.time.date(),
        next_review=history.next_review,
        dossier=str(current.path),
    )
