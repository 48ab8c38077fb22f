"""Gate: no feature leaks the target. Only rows before the holdout are used."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.text import counted, fixed, listed, percent
from ...evidence.record.judgements import Check
from ..rule import Rule
from ..statistics.leakage import pure_pocket, single_feature_auc
from .inputs import GateInputs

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
    "No range or category of a feature holds only positives",
    "Part of a feature's range holds only positives",
    "Confirm that this is how the events behave. If the column is filled in after the outcome, it is a leak: "
    "exclude it.",
    "low",
    "warning",
)
RULES = (TARGET, LONE, POCKET)


def check(inputs: GateInputs) -> list[Check]:
    data, limits, before = inputs.dataset, inputs.policy.rules.gates, slice(0, inputs.split.calibration.stop)
    target, positive = data.roles["target"], data.positive[before]
    among = [target] if target in data.features else []
    checks = [
        TARGET.judge(not among, listed(among) or f"{counted(data.features.shape[1], 'feature')} checked", "", among)
    ]
    if not data.features.shape[1] or min(positive.sum(), (~positive).sum()) < 4:
        return checks + [rule.skip("no features, or too few rows of a class") for rule in (LONE, POCKET)]

    def probe(name: str) -> tuple[float, int]:
        column: pd.Series = data.features[name].iloc[before]
        return single_feature_auc(column, positive), pure_pocket(column, positive)

    names = [str(name) for name in data.features]
    with ThreadPoolExecutor(2) as pool:
        aucs, pockets = np.array(list(pool.map(probe, names))).T
    order = np.argsort(-aucs, kind="stable")
    leaks = [at for at in order if aucs[at] >= limits.leak_auc]
    strongest = listed([f"{names[at]} (AUC {fixed(aucs[at])})" for at in leaks or order[:1]])
    observed = strongest if leaks else f"the strongest is {strongest}"
    checks.append(LONE.judge(not leaks, observed, f"AUC below {limits.leak_auc:g}", [names[at] for at in leaks]))
    pure = [at for at in np.argsort(-pockets, kind="stable") if pockets[at] >= limits.pocket_rows and at not in leaks]
    shares = pockets / positive.sum()
    described = [f"{names[at]} ({pockets[at]:,.0f} rows, {percent(shares[at])} of the positives)" for at in pure]
    rule = (
        replace(POCKET, severity="high", breach="A feature may give most labels away")
        if pure and shares[pure[0]] > 0.5
        else POCKET
    )
    limit = f"no such pocket of {limits.pocket_rows} rows or more"
    return [*checks, rule.judge(not pure, listed(described, 4) or "none", limit, [names[at] for at in pure])]
