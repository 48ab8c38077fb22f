"""A rule states what is expected once; judging it gives a check."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..evidence.record.base import Severity
from ..evidence.record.judgements import Check, Status

OFF = "switched off in the policy"


@dataclass(frozen=True)
class Rule:
    id: str
    title: str
    breach: str
    remedy: str
    severity: Severity = "high"
    on_breach: Literal["failed", "warning"] = "failed"
    engine: str = "riskdossier"

    def judge(self, holds: bool, observed: str, limit: str = "", columns: Iterable[str] = ()) -> Check:
        return self.result("passed" if holds else self.on_breach, observed, limit, columns)

    def skip(self, reason: str) -> Check:
        return self.result("not_assessed", reason)

    def result(self, status: Status, observed: str, limit: str = "", columns: Iterable[str] = ()) -> Check:
        return Check(
            id=self.id,
            title=self.title,
            status=status,
            engine=self.engine,
            columns=list(columns),
            observed=observed,
            limit=limit,
            breach=self.breach,
            severity=self.severity,
            remedy=self.remedy,
        )
