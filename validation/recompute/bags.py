"""The stored members are those of the stored models, and the backtest's last period is the holdout.

Otherwise the luck of training could be left out of an interval, or another model's backtest shown.
"""

import numpy as np
from scipy.special import expit

from ...core.model_key import ModelKey
from ...evidence.record import Record
from ..analysis import EvaluationPlan
from ..score_table import ScoreTable
from .result import Recomputation

TOLERANCE = 1e-3
"""A joined model adds its trees in float32."""


def bags_hold(
    record: Record, plan: EvaluationPlan, scores: ScoreTable, backtest: ScoreTable | None, result: Recomputation
) -> bool:
    faults_before = len(result.faults)
    for name, tuned in record.tuning.items():
        members, base = scores.members(ModelKey(name)), ModelKey(name, "base")
        result.compare(f"tuning.{name}.bag", len(tuned.bag), len(members), "by the stored members")
        if len(members) and not (base in scores.models and _close(expit(members.mean(0)), scores.holdout(base))):
            result.faults.append(f"the stored members of {name} do not give its stored scores")
    if backtest is not None and not _ends_with_the_holdout(backtest, scores, plan):
        result.faults.append("the backtest's last period is not the holdout, with the candidate and the incumbent")
    return len(result.faults) == faults_before


def _ends_with_the_holdout(backtest: ScoreTable, scores: ScoreTable, plan: EvaluationPlan) -> bool:
    if set(backtest.models) != {plan.roles.candidate, plan.roles.incumbent}:
        return False
    columns = ["row", "label", "weight", "time"]
    for key in backtest.models:
        columns += [f"member/{key}/{at}" for at in scores.under(f"member/{key}/")] or [str(key)]
    last = backtest.frame[backtest.frame["window"] == "holdout"]
    return all(name in last and np.array_equal(last[name], scores.holdout(name)) for name in columns)


def _close(one: np.ndarray, other: np.ndarray) -> bool:
    return np.allclose(one, other, rtol=TOLERANCE, atol=1e-12)
