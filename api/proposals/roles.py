"""Every role in turn, and the columns to exclude."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...tables.cells import Cells
from ...validation.policy import policy_from
from ...validation.statistics.leakage import single_feature_auc
from .columns import Columns, Entry
from .keys import propose_keys, running_numbers
from .outcome import propose_outcome
from .scores import Outputs, propose_scores
from .time import propose_time

EARLY_SHARE = 0.8
"""Like the target-exclusion gate, `init` leaves the last fifth of the labels alone."""


@dataclass(frozen=True)
class Proposal:
    data: list[Entry]
    outputs: Outputs


def propose_roles(cells: Cells, target: str | None) -> Proposal:
    columns = Columns(cells)
    outcome, positive = propose_outcome(columns, target)
    used = outcome[0].columns
    when, time = propose_time(columns, columns.without(used))
    used = used + when.columns
    keys = list(propose_keys(columns, columns.without(used)))
    used += [name for each in keys if each.key in ("id", "entities", "weight") for name in each.columns]
    early = (np.arange(columns.rows) if time is None else np.argsort(time, kind="stable"))[
        : int(EARLY_SHARE * columns.rows)
    ]
    excluded = dict.fromkeys(running_numbers(columns, columns.without(used)), "a running number")
    features = [name for name in columns.without([*used, *excluded]) if columns.values(name) is not None]
    outputs = propose_scores(columns, features, positive, early)
    excluded |= outputs.excluded
    if positive is not None:
        rest = [name for name in features if name not in (*outputs.scores, *excluded)]
        excluded |= _leaks(columns, rest, positive[early], early)
    excluded |= {name: f"it cannot be read yet. {why}" for name, why in columns.problems.items() if name not in used}
    entries = [when, *outcome, *keys]
    if excluded:
        entries.append(Entry("exclude", list(excluded), "; ".join(f"{name}: {why}" for name, why in excluded.items())))
    return Proposal(entries, outputs)


def _leaks(columns: Columns, names: list[str], positive: np.ndarray, rows: np.ndarray) -> dict[str, str]:
    """Features whose AUC alone suggests target leakage, each with its reason."""
    if min(positive.sum(), (~positive).sum()) < 4:
        return {}
    limit = policy_from({}).gates.leak_auc
    features = {name: values for name in names if (values := columns.values(name)) is not None}
    aucs = {name: single_feature_auc(pd.Series(values[rows]), positive) for name, values in features.items()}
    return {
        name: f"alone it reaches AUC {auc:.3f}, so it may give the label away"
        for name, auc in aucs.items()
        if auc >= limit
    }
