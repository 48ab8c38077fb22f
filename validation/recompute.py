"""Deriving a record's score-based figures again, from the stored scores."""

import math
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from ..core.config import ThresholdPlan
from ..evidence.record import Record
from .assessment import EvaluationPlan, assess
from .criteria import apply_criteria
from .policy import policy_from
from .recording import holdout_digest
from .score_table import ScoreTable

RELATIVE, ABSOLUTE = 1e-4, 1e-7  # draws are summed in float32, in an order that may differ between machines
WORDING = ("reason", "chosen", "rule", "name")


def recompute(record: Record, score_table: ScoreTable) -> tuple[int, list[str]]:
    """How many figures were compared, and those that differ."""
    assert record.diagnostics
    policy, comparison = policy_from(record.policy.values), record.comparison
    plan = EvaluationPlan(
        candidate=record.diagnostics.model,
        incumbent=comparison.incumbent if comparison else None,
        chosen="",
        supplied=[name for name, model in record.models.items() if model.supplied],
        threshold=ThresholdPlan.model_validate(record.config["threshold"]),
        clock=record.data.clock,
        policy=policy,
    )
    if set(score_table.models) != set(record.models):
        return 0, ["the record and the stored scores name different models"]
    again = to_jsonable_python(assess(score_table, plan))
    again["data"] = {
        "holdout_digest": holdout_digest(
            score_table.holdout("time"), score_table.holdout("label") == 1, score_table.holdout("weight")
        )
    }
    labels = {"calibration": score_table.calibration("label"), "holdout": score_table.holdout("label")}
    again["windows"] = {name: {"rows": len(each), "positives": int(each.sum())} for name, each in labels.items()}
    again["criteria"] = {check.id: check.status for check in apply_criteria(record, policy.criteria)}
    stored = record.model_dump(mode="json") | {"criteria": {check.id: check.status for check in record.criteria}}
    breaches = [check.id for check in (*record.checks, *record.criteria) if check.status in ("failed", "warning")]
    stored["findings"], again["findings"] = (
        dict.fromkeys(each, "raised") for each in ([f.id for f in record.findings], breaches)
    )
    pairs = list(leaves(stored, again))
    return len(pairs), [
        f"{path} is {old} in the record, and {new} from the scores" for path, old, new in pairs if not _same(old, new)
    ]


def leaves(stored: Any, again: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Every value of `again`, beside the stored one."""
    if isinstance(again, dict) and isinstance(stored, dict):
        for key, value in again.items():
            if not (key in WORDING and isinstance(value, str)):
                yield from leaves(stored.get(key), value, f"{path}.{key}".lstrip("."))
    elif isinstance(again, list) and isinstance(stored, list) and len(again) == len(stored):
        for at, pair in enumerate(zip(stored, again, strict=True)):
            yield from leaves(*pair, f"{path}[{at}]")
    else:
        old, new = (f"{len(each)} entries" if isinstance(each, list | dict) else each for each in (stored, again))
        yield path, old, new


def _same(old: Any, new: Any) -> bool:
    numbers = isinstance(old, float) and isinstance(new, float)
    return math.isclose(old, new, rel_tol=RELATIVE, abs_tol=ABSOLUTE) if numbers else old == new
