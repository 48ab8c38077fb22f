"""One model's dossiers in order: which version is in force, which is pending, and what is open."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ...core.periods import months_after
from ...evidence.record.base import IMPLEMENTATION_TEST, MONITORING, VALIDATION
from ...evidence.record.register import Entry
from ...evidence.signing.signoff import Signoff, SignoffRole
from ...evidence.summary import TierLimits, limits_of
from .holdings import Holding


@dataclass(frozen=True)
class ModelHistory:
    holdings: Sequence[Holding]
    today: date
    own_tiers: dict[str, TierLimits] | None
    """In place of those in each dossier's policy."""

    @cached_property
    def faulty(self) -> list[Holding]:
        return [each for each in self.holdings if not each.sound]

    @cached_property
    def validations(self) -> list[Holding]:
        """The oldest first. Of two that were run in one second, that which supersedes the other is the later."""
        found = self._of_kind(VALIDATION)
        superseded = {each.summary.supersedes for each in found if each.summary}
        return sorted(found, key=lambda each: (each.started, each.verification.dossier_digest not in superseded))

    @cached_property
    def current(self) -> Holding | None:
        """The latest that was ever approved or is retired: a later decision replaces an earlier. Else the latest."""
        decided = [
            each
            for each in self.validations
            if each.verification.state == "retired" or any(s.decision == "approve" for s in each.verification.signoffs)
        ]
        if decided and decided[-1].verification.state == "retired":
            decided = [each for each in decided if each is self.validations[-1]]
        return next(reversed(decided or self.validations), None)

    @cached_property
    def pending(self) -> Holding | None:
        latest = self.validations[-1] if self.validations else None
        return latest if latest and latest is not self.current and latest.verification.state != "rejected" else None

    @cached_property
    def open_findings(self) -> list[Entry]:
        """Those of the version in force and the pending one, and what people left open in any other."""
        found: dict[str, Entry] = {}
        for holding in self.validations:
            in_view = holding is self.current or holding is self.pending
            for entry in holding.verification.findings:
                in_force = self.current and entry.id in {each.id for each in self.current.verification.open_findings}
                if entry.is_open and (in_view or entry.origin != "tool"):
                    if holding is self.current or not (in_force and entry.id in found):
                        found[entry.id] = entry
                elif not in_force and holding.verification.state != "rejected":
                    found.pop(entry.id, None)
        return list(found.values())

    @cached_property
    def monitoring(self) -> Holding | None:
        return self._latest_on_current(MONITORING)

    @property
    def unreviewed_red(self) -> Holding | None:
        """The last red report, if no one signed it and a later report, made without it, is not red."""
        red = self._latest_on_current(MONITORING, "red")
        return red if red and red is not self.monitoring and not red.verification.signoffs else None

    @property
    def implementation_test(self) -> Holding | None:
        return self._latest_on_current(IMPLEMENTATION_TEST)

    @property
    def monitored_until(self) -> date | None:
        """A new report on old rows is no fresher than they are."""
        if not (self.monitoring and self.monitoring.summary and self.monitoring.summary.monitored_until):
            return None
        return min(self.monitoring.started.date(), self.monitoring.summary.monitored_until)

    @property
    def tiers(self) -> dict[str, TierLimits]:
        recorded = self.current.summary.tiers if self.current and self.current.summary else {}
        return recorded if self.own_tiers is None else self.own_tiers

    @property
    def limits(self) -> TierLimits | None:
        return limits_of(self.current.summary.model.tier, self.tiers) if self.current and self.current.summary else None

    def last(self, role: SignoffRole) -> Signoff | None:
        signoffs = self.current.verification.signoffs if self.current else []
        return next((each for each in reversed(signoffs) if each.role == role), None)

    @property
    def next_review(self) -> date | None:
        """The approval's end, or sooner if the tier allows less."""
        until, approval = self.current.verification.approved_until if self.current else None, self.last("approver")
        if until and approval and self.limits and self.limits.approval_months:
            return min(until, months_after(approval.time.date(), self.limits.approval_months))
        return until

    def _of_kind(self, kind: str) -> list[Holding]:
        return [each for each in self.holdings if each.sound and each.verification.kind == kind]

    def _latest_on_current(self, kind: str, status: str | None = None) -> Holding | None:
        """By the rows that it reaches, and then by its own time."""
        digest = self.current and self.current.verification.dossier_digest
        found = [
            (
                min(each.summary.monitored_until or date.max, each.started.date()),
                each.started,
                each.verification.status != "green",
                at,
            )
            for at, each in enumerate(self._of_kind(kind))
            if each.summary
            and digest in (None, each.summary.model.dossier_digest)
            and status in (None, each.verification.status)
        ]
        return self._of_kind(kind)[max(found)[-1]] if found else None
