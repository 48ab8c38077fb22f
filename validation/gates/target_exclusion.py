"""Gate: no feature leaks the target, alone or with others."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.text import counted, fixed, listed, percent
from ...evidence.record.judgements import Check
from ..rule import Rule
from ..statistics.combinations import find_combinations
from ..statistics.leakage import Halves, SortedColumn, best_auc, split_in_halves
from ..statistics.pockets import DOMINANT_LIFT, LEAST_LIFT, Pocket, PocketTest, find_pockets, lower_bound
from .inputs import GateInputs
from .leak_limits import described, pocket_test

OVER_ONE_COLUMN = 1.5
COMBINED_LIFT = 200
LATE_GAIN = 0.05
"""In AUC. A flag on a fifth of the positives gives twice that."""
TARGET = Rule(
    "target-exclusion.target",
    "The target is not among the features",
    "The target is among the features",
    "Take the target out of `amount` and `segments`, which stay features.",
)
LONE = Rule(
    "target-exclusion.single-feature",
    "No feature predicts the label almost perfectly by itself",
    "A feature gives the label away",
    "If it is known only after the outcome, add it to `data.exclude`.",
)
POCKET = Rule(
    "target-exclusion.pure-pocket",
    "No part of a feature holds almost only positives",
    "Part of a feature holds almost only positives",
    "Confirm that this is how the events behave. If the column is filled in after the outcome, it is a leak: "
    "exclude it.",
    "low",
    "warning",
)
COMBINED = Rule(
    "target-exclusion.combination",
    "No simple rule on several features picks out almost only positives",
    "Several features together may give the label away",
    "Confirm that each is known when the row is scored. Exclude one that is filled in or changed after the outcome.",
    on_breach="warning",
)
RULES = (TARGET, LONE, POCKET, COMBINED)


def check(inputs: GateInputs) -> list[Check]:
    data, limits, before = inputs.dataset, inputs.policy.rules.gates, slice(0, inputs.split.calibration.stop)
    target, positive = data.roles["target"], data.positive[before]
    among = [target] if target in data.features else []
    checks = [
        TARGET.judge(not among, listed(among) or f"{counted(data.features.shape[1], 'feature')} checked", "", among)
    ]
    if not data.features.shape[1] or min(positive.sum(), (~positive).sum()) < 4:
        return checks + [rule.skip("no features, or too few rows of a class") for rule in (LONE, POCKET, COMBINED)]
    halves, test = split_in_halves(positive), pocket_test(limits, positive, data.weight[before])

    def probe(name: str) -> tuple[float, list[Pocket]]:
        column = SortedColumn.of(pd.Series(data.features[name]), halves)
        return best_auc(column), find_pockets(column, test)

    names = [str(name) for name in data.features]
    with ThreadPoolExecutor(2) as pool:
        probed = dict(zip(names, pool.map(probe, names), strict=True))
    order = sorted(names, key=lambda name: -probed[name][0])
    leaks = [name for name in order if probed[name][0] >= limits.leak_auc]
    strongest = listed([f"{name} (AUC {fixed(probed[name][0])})" for name in leaks or order[:1]])
    observed = strongest if leaks else f"the strongest is {strongest}"
    checks.append(LONE.judge(not leaks, observed, f"AUC below {limits.leak_auc:g}", leaks))

    pockets = {name: found for name, (_, found) in probed.items() if name not in leaks}
    unnamed = {name: found for name, found in pockets.items() if not any(is_grave(each, test) for each in found)}
    combined_test = replace(test, purity=limits.combined_purity)
    late = _late_pockets(inputs, {name: probed[name][0] for name in unnamed})
    unnamed = {name: found for name, found in unnamed.items() if name not in late}
    pocket = _pockets(pockets, late, test, late_positives=int(data.positive[inputs.split.judged].sum()))
    return [*checks, pocket, _combinations(inputs, unnamed, halves, combined_test)]


def _late_pockets(inputs: GateInputs, earlier_auc: dict[str, float]) -> dict[str, str]:
    """Grave pockets in calibration and the holdout, of features that were weaker before: a leak that began late."""
    data, rows = inputs.dataset, inputs.split.judged
    positive = data.positive[rows]
    if min(positive.sum(), (~positive).sum()) < 4:
        return {}
    test = pocket_test(inputs.policy.rules.gates, positive, data.weight[rows])
    halves = tuple((rows[positives], rows[negatives]) for positives, negatives in split_in_halves(positive))

    def probe(name: str) -> Pocket | None:
        column = SortedColumn.of(pd.Series(data.features[name]), halves)
        grave = [pocket for pocket in find_pockets(column, test) if is_grave(pocket, test)]
        return grave[0] if grave and best_auc(column) >= earlier_auc[name] + LATE_GAIN else None

    with ThreadPoolExecutor(2) as pool:
        return {
            name: f"{name} ({each.place} in calibration and holdout: {described(each.positives, each.negatives, test)})"
            for name, each in zip(earlier_auc, pool.map(probe, earlier_auc), strict=True)
            if each
        }


def is_grave(pocket: Pocket, test: PocketTest) -> bool:
    most_and_pure = not pocket.negatives and pocket.positives > test.positives / 2
    return test.is_telling(pocket) or test.is_dominant(pocket) or most_and_pure


def _pockets(pockets: dict[str, list[Pocket]], late: dict[str, str], test: PocketTest, late_positives: int) -> Check:
    def gravity(pocket: Pocket) -> tuple[bool, int]:
        return is_grave(pocket, test), pocket.positives

    worst = {name: max(found, key=gravity) for name, found in pockets.items() if found and name not in late}
    if not worst and not late and test.positives < test.least_rows:
        return POCKET.skip(f"the rows before the holdout have fewer than {test.least_rows} positives")
    names = sorted(worst, key=lambda name: gravity(worst[name]), reverse=True)
    found = [
        f"{name} ({worst[name].place}: {described(worst[name].positives, worst[name].negatives, test)})"
        for name in names
    ]
    rule = POCKET
    if late or (names and is_grave(worst[names[0]], test)):
        rule = replace(POCKET, severity="high", breach="A feature may give many labels away")
    limit = (
        f"before the holdout, no values, blanks or range with {test.least_rows} rows or more that are, beyond chance, "
        f"all positive or {percent(test.purity)} so by the lower bound. Rated high if it is sharply bounded and has "
        f"{percent(test.share)} of the positives, {LEAST_LIFT} times its share of negatives; if it has most "
        f"positives and no negative; or if it has {percent(2 * test.share)} of them, {DOMINANT_LIFT} times its share "
        "of negatives, for which values and blanks need only be mostly positive. In calibration and the holdout, none "
        f"that is rated high, in a feature whose AUC rose by {LATE_GAIN:g}"
    )
    none = "none"
    if late_positives < test.least_rows:
        none = "none before the holdout; the later rows have too few positives to show one that began late"
    return rule.judge(not names and not late, listed([*late.values(), *found], 4) or none, limit, [*late, *names])


def _combinations(inputs: GateInputs, pockets: dict[str, list[Pocket]], halves: Halves, test: PocketTest) -> Check:
    """`pockets` has the features that no other check has rated high, each with the pockets that it has alone."""
    names = list(pockets)
    if len(names) < 2:
        return COMBINED.skip("fewer than two features are left to combine")
    if test.positives < test.least_rows or lower_bound(test.positives, test.positives) < test.purity:
        return COMBINED.skip("the rows before the holdout have too few positives to show such a rule")
    arrays = [inputs.dataset.features[name].array for name in names]
    categorical = {at for at, each in enumerate(arrays) if isinstance(each, pd.Categorical)}
    columns = [each.codes if isinstance(each, pd.Categorical) else np.asarray(each) for each in arrays]
    limit = (
        f"no rule, counted on rows that it was not fitted on, whose rows are {percent(test.purity)} positive by the "
        f"lower bound and hold {percent(test.share)} of the positives, {COMBINED_LIFT} times their share of negatives "
        f"and {OVER_ONE_COLUMN:g} times what one of its features finds alone"
    )
    for each in find_combinations(columns, categorical, halves, test.negative_weight):
        used = [names[at] for at in each.columns]
        alone = max((pocket.positives for name in used for pocket in pockets[name]), default=0)
        stands_out = each.positives / test.positives >= COMBINED_LIFT * each.negatives / test.negatives
        pocket = Pocket("several values", each.positives, each.negatives)
        telling = test.is_telling(pocket) and test.nearly_pure(pocket)
        if len(used) > 1 and telling and stands_out and each.positives >= OVER_ONE_COLUMN * alone:
            observed = f"{listed(used)} ({described(each.positives, each.negatives, test)})"
            return COMBINED.judge(False, observed, limit, used)
    return COMBINED.judge(True, f"none found among {counted(len(names), 'feature')}", limit)
