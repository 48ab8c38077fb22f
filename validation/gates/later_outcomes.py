"""Gate: no feature or supplied score knows outcomes that lie later than its row. It reads every window's labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.text import fixed, listed, percent
from ...evidence.record.judgements import Check
from ...tables.features import Column
from ..policy import Gates
from ..rule import Rule
from ..statistics.later_outcomes import EarlyRows, EntityHistory, equals_own_rate, stratified_auc
from ..statistics.leakage import SortedColumn, split_in_halves
from ..statistics.pockets import find_pockets
from .inputs import GateInputs
from .leak_limits import pocket_test
from .record_columns import feature_columns

LATER = Rule(
    "target-exclusion.later-outcomes",
    "No column knows outcomes that lie later than its row",
    "A column seems to know later outcomes",
    "Compute it only from outcomes that were known at each row's time, or add it to `data.exclude`.",
    on_breach="warning",
)
RULES = (LATER,)


def check(inputs: GateInputs) -> list[Check]:
    data, limits = inputs.dataset, inputs.policy.rules.gates
    features = feature_columns(data)
    scores: dict[str, Column] = {inputs.config.supplied[name].column: each for name, each in data.scores.items()}
    found = {
        name: "it equals the positive rate of the rows that share its value"
        for name, values in (features | scores).items()
        if isinstance(values, np.ndarray) and equals_own_rate(values, data.positive)
    }
    # Before calibration, a supplied model may have been fitted on the very rows that it scores.
    groups = {"features": (features, 0), "scores": (scores, inputs.split.calibration.start)}
    groups = {kind: group for kind, group in groups.items() if group[0]}
    seen: dict[str, list[str]] = {}
    for entity, hashes in data.entities.items():
        history = EntityHistory(hashes, data.time, data.positive)
        for kind, (columns, start) in groups.items():
            samples = history.early_rows(start)
            if min(samples[0].later.sum(), (~samples[0].later).sum()) < max(limits.pocket_rows, 4):
                continue
            seen.setdefault(kind, []).append(entity)
            for early in samples:
                for name in (name for name in columns if name not in found):
                    if sign := _sign_of_knowledge(columns[name][early.rows], early, limits):
                        found[name] = f"it tells which {entity} has a positive later: {sign}"
    limit = (
        f"on rows before an entity's first positive, no column tells which entities of a size will have one, by AUC "
        f"{limits.later_auc:g} or by a sharply bounded pocket with {percent(limits.pocket_share / 2)} of them; and "
        "none equals the positive rate of the rows that share its value"
    )
    if found:
        return [LATER.judge(False, listed([f"{name} ({why})" for name, why in found.items()], 4), limit, found)]
    if not data.entities:
        return [LATER.skip("no `entities` are named, so only a plain rate over the whole table could have been seen")]
    if not seen:
        return [LATER.skip(f"fewer than {limits.pocket_rows} comparable entities have a later positive, or have none")]
    checked = [f"{kind} by {listed(entities)}" for kind, entities in seen.items()]
    unseen = [f"too few entities to check the {kind}" for kind in groups if kind not in seen]
    if unseen:
        return [LATER.skip(f"{unseen[0]}; nothing was found in the {checked[0]}")]
    return [LATER.judge(True, f"checked: {'; '.join(checked)}", limit)]


def _sign_of_knowledge(values: Column, early: EarlyRows, limits: Gates) -> str | None:
    least_share = limits.pocket_share / 2  # a look ahead sees only the entities with a row shortly before
    if isinstance(values, np.ndarray):
        auc = stratified_auc(values, early.later, early.stratum)
        if auc >= limits.later_auc:
            return f"AUC {fixed(auc)}"
        if auc < 0.5 + least_share / 3:  # a pocket at one end would add half its share
            return None
    later = early.later[early.mixed]
    if min(later.sum(), (~later).sum()) < 4:
        return None
    test = replace(pocket_test(limits, later), share=least_share)
    column = SortedColumn.of(pd.Series(values[early.mixed]), split_in_halves(later))
    for pocket in filter(test.is_telling, find_pockets(column, test)):
        return f"{pocket.kind} marks {percent(pocket.positives / test.positives)} of them, and hardly any other"
    return None
