"""Does the candidate treat each protected group as it treats that attribute's reference group?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...evidence.record.base import Estimate
from ...evidence.record.fairness import Attribute, Fairness, Gap, Measure, ProtectedGroup
from ...tables.groups import group_key
from ..analysis import Analysis, AnalysisInputs
from ..statistics.calibration import observed_over_expected
from ..statistics.intervals import ALPHA, clearly_below, ratio_of, share, subset
from ..statistics.ranking import auc_spread
from ..statistics.slices import BLANK, MAX_GROUPS, POOLED, Group, groups_of
from ..supplied import rows_to_use
from . import queue
from ._fairness_criteria import BY_MEASURE, RULES, judge, limit_of
from .calibration import probability_view

FEWEST_ROWS = 5
"""A rate among fewer would tell of single people."""
Figures = dict[Measure, Estimate | None]


def compute(inputs: AnalysisInputs) -> Fairness | None:
    policy, scores = inputs.plan.policy, inputs.scores
    columns = {
        name: groups_of(values, policy.min_group_rows, scores.entity_columns, policy.min_group_entities)
        for name, values in scores.holdout_groups("protected/").items()
    }
    hidden = {name: _unnamed(values, columns[name]) for name, values in scores.holdout_groups("protected/").items()}
    alpha = ALPHA / max(sum(len(columns[name]) - 1 + len(hidden[name]) for name in columns), 1)
    attributes = [_attribute(name, groups, hidden[name], alpha, inputs) for name, groups in columns.items()]
    return Fairness(attributes=attributes) if attributes else None


def _unnamed(values: pd.Categorical, groups: Mapping[str, Group]) -> list[np.ndarray]:
    """The rows of each group that was pooled or merged. It is still compared, so that no pool hides a gap."""
    codes, names = values.codes.astype(np.int64) + 1, [BLANK, *map(str, values.categories)]
    sizes = np.bincount(codes)
    small = [
        code for code in np.argsort(-sizes, kind="stable") if sizes[code] >= FEWEST_ROWS and names[code] not in groups
    ]
    return [np.flatnonzero(codes == code) for code in small[:MAX_GROUPS]]


def _attribute(
    name: str, groups: Mapping[str, Group], hidden: list[np.ndarray], alpha: float, inputs: AnalysisInputs
) -> Attribute:
    """`groups` has the largest first. `alpha` allows for all the groups that are compared."""
    stated = inputs.plan.config.data.protected[name].reference
    named = (each for each in groups if each not in (BLANK, POOLED))
    reference = next((each for each in named if not stated or group_key(each) == group_key(stated)), None)
    usual, strict = (
        {each: _figures(group.rows, level, inputs) for each, group in groups.items()} for level in (ALPHA, alpha)
    )
    probability, weight = inputs.scores.holdout(probability_view(inputs)), inputs.scores.bootstrap.weight
    described = []
    for each, group in groups.items():
        own, favourable = usual[each], usual[each]["adverse-impact"]
        found = ProtectedGroup(
            name=each,
            rows=len(group.rows),
            merged_rows=group.merged_rows,
            pooled_groups=group.pooled_groups,
            mean_score=np.average(probability[group.rows], weights=weight[group.rows]),
            adverse_rate=favourable
            and Estimate(value=1 - favourable.value, low=1 - favourable.high, high=1 - favourable.low),
            false_alarm_rate=own["false-alarms"],
            miss_rate=own["misses"],
            observed_over_expected=own["calibration"],
            roc_auc=own["ranking"],
            unscored=np.average(inputs.scores.set_aside(inputs.candidate)[group.rows], weights=weight[group.rows]),
        )
        if reference and each != reference:
            ratios = {
                key: ratio_of(top, bottom) for key, top in own.items() if top and (bottom := usual[reference][key])
            }
            found = found.replace(
                adverse_impact=ratios.get("adverse-impact"),
                false_alarm_ratio=ratios.get("false-alarms"),
                miss_ratio=ratios.get("misses"),
                gaps=_gaps(strict[each], strict[reference], inputs),
            )
        described.append(found)
    gaps = [_gaps(_figures(rows, alpha, inputs), strict[reference], inputs) for rows in hidden] if reference else []
    beyond: list[Measure] = [key for key in BY_MEASURE if any(each.get(key) == "beyond" for each in gaps)]
    return Attribute(name=name, reference=reference, groups=described, hidden_gaps=beyond)


def _figures(rows: np.ndarray, alpha: float, inputs: AnalysisInputs) -> Figures:
    holdout, alert = inputs.scores.bootstrap, queue.alerts(inputs)
    positive = holdout.positive[rows]

    def rate(among: np.ndarray, alerting: bool) -> Estimate | None:
        if alert is None or len(among) < FEWEST_ROWS:
            return None
        return share(alert[among] == alerting, holdout.weight[among], subset(holdout.clusterings, among), alpha)

    usable = np.zeros(len(holdout.positive), bool)
    usable[rows_to_use(inputs.scores.set_aside(inputs.candidate), holdout.positive)] = True
    scored = rows[usable[rows]]
    probability = inputs.scores.holdout(probability_view(inputs))
    known = holdout.positive[scored], probability[scored], holdout.weight[scored]
    auc = None
    if min(positive.sum(), (~positive).sum()) >= FEWEST_ROWS:
        score = inputs.scores.holdout(inputs.candidate)[rows]
        auc = auc_spread(positive, score, holdout.weight[rows], subset(holdout.clusterings, rows))
    return {
        "adverse-impact": rate(rows, False),
        "false-alarms": rate(rows[~positive], True),
        "misses": rate(rows[positive], False),
        "ranking": auc.share(alpha) if auc else None,
        "calibration": observed_over_expected(*known, subset(holdout.clusterings, scored), alpha),
    }


def _gaps(own: Figures, reference: Figures, inputs: AnalysisInputs) -> dict[Measure, Gap]:
    return {key: _gap(key, one, other, inputs) for key, one in own.items() if one and (other := reference[key])}


def _gap(measure: Measure, one: Estimate, other: Estimate, inputs: AnalysisInputs) -> Gap:
    """Either way, since the reference may itself be the group that is worse off."""
    lower, upper = sorted((one, other), key=lambda each: each.value)
    limit = limit_of(measure, inputs)
    if upper.value <= (lower.value + limit if measure == "ranking" else lower.value * limit):
        return "within"
    return "beyond" if clearly_below(lower, upper) else "unsettled"


ANALYSIS = Analysis(
    id="fairness", version=1, needs="scores", compute=compute, rules=RULES, judge=judge, result_type=Fairness
)
