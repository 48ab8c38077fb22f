"""Gate: no supplied score was set from the outcome. A good model is expected to have a pure top range."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.text import counted, fixed, listed, percent
from ...evidence.record.judgements import Check
from ..policy import Gates
from ..rule import Rule
from ..statistics.leakage import SortedColumn, split_in_halves
from ..statistics.pockets import PocketTest, find_pockets, lower_bound
from ..statistics.ranking import average_precision_and_auc
from .inputs import GateInputs
from .leak_limits import described, pocket_test

PERFECT_AUC = 0.999
LEAST_POSITIVES = 10
LEAST_PAIRS = 25_000
"""With fewer pairs of a positive and a negative, a good model often ranks them all rightly by luck."""
ONE_VALUE_SHARE = 0.9
NEIGHBOURS, FINE_VALUES, LOW_RATE = 50, 5, 0.25
CLIFF = 10
"""The odds on the riskiest value over those just below it, by their bounds."""
SCORES = Rule(
    "target-exclusion.scores",
    "No supplied score looks set from the outcome",
    "A supplied score may have been set from the outcome",
    "Supply each score as it was when the row was scored, before any review, override or later refit.",
    on_breach="warning",
)
RULES = (SCORES,)


def check(inputs: GateInputs) -> list[Check]:
    data, split, limits = inputs.dataset, inputs.split, inputs.policy.rules.gates
    if not data.scores:
        return []
    parts = {"calibration and holdout": split.judged, "holdout": split.holdout, "calibration": split.calibration}
    perfect, suspect, seen = {}, {}, set()
    for model, score in data.scores.items():
        column = inputs.config.supplied[model].column
        for name, rows in parts.items():
            scored = ~inputs.scales[model].is_special(score[rows])  # rows with no score would blur a perfect one
            values, positive, weight = (each[rows][scored] for each in (score, data.positive, data.weight))
            if min(positive.sum(), (~positive).sum()) < LEAST_POSITIVES:
                continue
            if positive.sum() >= limits.pocket_rows:
                seen.add(model)
            if found := _sign_of_leak(values, positive, weight, limits):
                blocks, what = found
                (perfect if blocks else suspect).setdefault(column, f"{column} in {name} ({what})")
    limit = (
        f"in calibration, the holdout or both: not average precision {limits.score_average_precision:g} with AUC "
        f"{PERFECT_AUC:g}, either way up. That stops the run, or is rated high under {limits.pocket_rows} positives "
        f"or {LEAST_PAIRS:,} pairs of a positive and a negative. Also rated high: a sharply bounded pocket, as "
        "defined for features, with "
        f"{percent(limits.pocket_share)} of the positives (a range needs as many pairs), or {percent(ONE_VALUE_SHARE)} "
        f"of them on one value with AUC {limits.leak_auc:g}; or, of three values or more, all of them on the "
        f"riskiest; or half, where the next rows take {FINE_VALUES} values, are under {percent(LOW_RATE)} positive and "
        f"have {CLIFF} times lower odds. Each needs {limits.pocket_rows} positives. Special codes are left out"
    )
    if named := perfect | {column: what for column, what in suspect.items() if column not in perfect}:
        rule = (
            replace(SCORES, on_breach="failed", breach="A supplied score gives the label away") if perfect else SCORES
        )
        return [rule.judge(False, listed(list(named.values()), 4), limit, named)]
    if len(seen) < len(data.scores):
        return [SCORES.skip("calibration and the holdout have too few scored rows of a class")]
    return [SCORES.judge(True, f"{counted(len(data.scores), 'score')} checked", limit)]


def _sign_of_leak(
    score: np.ndarray, positive: np.ndarray, weight: np.ndarray, limits: Gates
) -> tuple[bool, str] | None:
    """Whether it stops the run, and what was seen."""
    column, test = SortedColumn.of(pd.Series(score), split_in_halves(positive)), pocket_test(limits, positive, weight)
    # In sorted order the ranking is several times faster.
    positives, negatives = (np.concatenate(each) for each in zip(*column.halves, strict=True))
    is_positive = np.arange(len(score)) < len(positives)
    direction = 1 if np.median(positives) >= column.halves[0][1][len(column.halves[0][1]) // 2] else -1
    precision, auc = average_precision_and_auc(
        is_positive, direction * np.r_[positives, negatives], np.where(is_positive, 1, test.negative_weight)
    )
    many_pairs = test.positives * test.negatives >= LEAST_PAIRS
    if auc >= PERFECT_AUC and precision >= limits.score_average_precision:
        return (
            many_pairs and test.positives >= limits.pocket_rows,
            f"AUC {fixed(auc)}, average precision {fixed(precision)}",
        )
    for pocket in filter(test.is_telling, find_pockets(column, test, ordered=True)):
        if many_pairs or pocket.kind == "one value":
            return False, f"{pocket.kind}: {described(pocket.positives, pocket.negatives, test)}"
    on_one_value = np.unique(positives, return_counts=True)[1].max() / test.positives
    if auc >= limits.leak_auc and on_one_value >= ONE_VALUE_SHARE and test.positives >= limits.pocket_rows:
        return False, f"AUC {fixed(auc)}, with {percent(on_one_value)} of the positives on one value"
    piled = _piled_at_the_top(direction * positives, direction * negatives, test)
    return (False, piled) if piled else None


def _piled_at_the_top(positives: np.ndarray, negatives: np.ndarray, test: PocketTest) -> str | None:
    """Honest rows at a cap or in the top grade dilute an override. But just below, its positives are then missing."""
    top = max(positives.max(), negatives.max())
    hits, misses = int((positives == top).sum()), int((negatives == top).sum())
    below = np.r_[positives[positives < top], negatives[negatives < top]]
    if hits < max(test.least_rows, len(positives) / 2) or not len(below) or not np.ptp(below):
        return None
    seen = f"its riskiest value: {described(hits, misses, test)}"
    if hits == len(positives):
        return seen
    wanted = min(max(misses // 2, NEIGHBOURS), len(below))
    edge = np.partition(below, -wanted)[-wanted]
    near, near_positives = below[below >= edge], int((positives >= edge).sum()) - hits
    inside, outside = lower_bound(hits, hits + misses), 1 - lower_bound(len(near) - near_positives, len(near))
    drops = outside < LOW_RATE and inside * (1 - outside) >= CLIFF * outside * (1 - inside)
    if drops and len(np.unique(near)) >= FINE_VALUES:  # between coarse grades, an honest rate may drop as far
        return f"{seen}, against {near_positives:,} of the next {len(near):,}"
    return None
