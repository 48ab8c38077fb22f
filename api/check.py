"""`check`: the gates alone, and what a run would cost."""

from dataclasses import dataclass

from ..core.config import ConfigSource, load_config
from ..core.progress import Progress, silent
from ..evidence.record.judgements import Check
from ..pipeline.runtime.estimate import Cost, estimate, require_room
from .steps.inputs import load_and_gate, policy_of


@dataclass(frozen=True)
class CheckResult:
    checks: list[Check]
    cost: Cost | None
    """None if a gate blocks."""

    @property
    def passed(self) -> bool:
        return not any(check.blocks for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed


def check(config: ConfigSource, *, progress: Progress = silent) -> CheckResult:
    """The gates alone, and what the run would cost. Nothing is written."""
    config = load_config(config)
    inputs, checks = load_and_gate(config, policy_of(config), progress)
    if any(each.blocks for each in checks):
        return CheckResult(checks, None)
    require_room(inputs.workload)
    return CheckResult(checks, estimate(inputs.workload))
