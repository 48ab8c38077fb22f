"""Gate: no id or duplicate row appears in two windows."""

from dataclasses import replace

import numpy as np

from ...core.text import counted, listed, percent
from ...evidence.record.judgements import Check
from ..rule import Rule
from ..statistics.collisions import (
    CHANCE,
    TIMES_CHANCE,
    Column,
    beyond_chance,
    collision_rate,
    cross_collision_rate,
    independent_collision_rate,
    is_shared,
    row_keys,
    without_one_column,
)
from .inputs import GateInputs
from .record_columns import describing_features, negatives_are_distinct, window_of_rows

IDS = Rule(
    "duplicates.ids",
    "No id stands in two windows",
    "One record stands in two windows",
    "Remove the repeats. If the column names a customer and not a record, list it under `entities`.",
    "low",
    "warning",
)
TWINS = Rule(
    "duplicates.twins",
    "No row repeats the features of a row in an earlier window",
    "Rows repeat the features of rows in earlier windows",
    "Find out whether the extract repeats records, and remove the repeats if so.",
    "low",
    "warning",
)
RULES = (IDS, TWINS)


def check(inputs: GateInputs) -> list[Check]:
    window = window_of_rows(inputs)
    return [_ids(inputs, window), _twins(inputs, window)]


def _repeats(hashes: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the rows whose hash appears in an earlier window, and of those whose hash appears in an earlier row."""
    rows = np.flatnonzero(is_shared(hashes) & (window >= 0))
    _, first, group = np.unique(hashes[rows], return_index=True, return_inverse=True)
    across, again = np.zeros((2, len(hashes)), bool)
    across[rows] = window[rows] > window[rows[first]][group]
    again[rows] = rows > rows[first][group]
    return across, again


def _ids(inputs: GateInputs, window: np.ndarray) -> Check:
    data, max_share = inputs.dataset, inputs.policy.rules.gates.twin_share
    if data.id is None or not data.id.any():
        return IDS.skip("no `id` column is named, or it is blank")
    blank, column = data.id == 0, [data.roles["id"]]
    across, again = _repeats(data.id, np.where(blank, np.int8(-1), window))
    limit = (
        "none in two windows. Blanks and repeats within a window warn, rated high if several repeats make up over "
        f"{percent(max_share)} of its positives or rows"
    )
    if across.any():
        first = data.row[across].min() + 1
        observed = f"{counted(across.sum(), 'row')} with an id from an earlier window, first at data row {first:,}"
        return replace(IDS, severity="high").result("failed", observed, limit, column)
    if not again.any() and not blank.any():
        return IDS.judge(True, f"{(window >= 0).sum():,} ids, all distinct", limit)
    over = [
        f"{repeated.sum():,} of {len(repeated):,} {kind} in {name}"
        for name, rows in inputs.split.windows.items()
        for kind, repeated in (("positives", again[rows][data.positive[rows]]), ("rows", again[rows]))
        if repeated.sum() > max(max_share * len(repeated), 1)
    ]
    if over:
        rule = replace(IDS, severity="high", breach="Many records are repeated within a window")
        return rule.judge(False, f"none does, but an id is repeated by {listed(over, 4)}", limit, column)
    observed = f"none does, but {counted(int((again | blank).sum()), 'id')} are blank or repeat within a window"
    return replace(IDS, breach="Some ids are blank or repeat within a window").judge(False, observed, limit, column)


def _twins(inputs: GateInputs, window: np.ndarray) -> Check:
    data, max_share = inputs.dataset, inputs.policy.rules.gates.twin_share
    columns = list(describing_features(data).values())
    if not columns:
        return TWINS.skip("no features, other than row numbers")
    keys = data.fingerprint if len(columns) == data.features.shape[1] else row_keys(columns, np.arange(len(data)))
    twin, again = _repeats(keys, window)
    limit = (
        f"none, row numbers apart. Twins in over {percent(max_share)} of a window's positives stop the run if they "
        f"are at least 2, and {TIMES_CHANCE} times what chance gives (p < {CHANCE:g}). Rated high: as many twins "
        "among its negatives; twins that show only with entities and scores, or without one feature; or twins of "
        "positives that agree as often within a window"
    )
    copied, suspect = _over_the_limit(inputs, columns, keys, twin, window)
    if twin.any() and not copied and not suspect and (more := [*data.entities.values(), *data.scores.values()]):
        # Coarse features agree by chance, which hides copies. Their entities and scores agree only if they are copies.
        keys = keys + row_keys(more, np.arange(len(data)))
        closer = _over_the_limit(inputs, [*columns, *more], keys, _repeats(keys, window)[0], window)
        suspect = [*closer[0], *closer[1]]
    if not copied and not suspect:
        suspect = _but_for_one_feature(inputs, columns, window)
    if copied or suspect:
        status = "failed" if copied else "warning"
        return replace(TWINS, severity="high").result(status, listed(copied or suspect, 4), limit)
    if not twin.any():
        return TWINS.judge(True, "no twins", limit)
    observed = f"{counted(twin.sum(), 'row')}, {(twin & data.positive).sum():,} of them positive"
    return TWINS.judge(False, f"{observed}; {percent(1 - again.mean())} of rows are distinct", limit)


def _but_for_one_feature(inputs: GateInputs, columns: list[Column], window: np.ndarray) -> list[str]:
    """Twins that one column hides, such as a random draw, where the other columns are fine enough by themselves."""
    data, rows = inputs.dataset, np.flatnonzero(inputs.dataset.positive)
    for kept, _ in without_one_column(columns, rows, row_keys(columns, rows)):
        if negatives_are_distinct(kept, data):
            keys = row_keys(kept, np.arange(len(data)))
            if copied := _over_the_limit(inputs, kept, keys, _repeats(keys, window)[0], window)[0]:
                return [f"{each}, but for one feature" for each in copied]
    return []


def _over_the_limit(
    inputs: GateInputs, columns: list[Column], keys: np.ndarray, twin: np.ndarray, window: np.ndarray
) -> tuple[list[str], list[str]]:
    """Windows whose positives have more twins than any estimate of chance allows, and those that are only suspect."""
    data, max_share = inputs.dataset, inputs.policy.rules.gates.twin_share
    counted_twins = [
        twin[rows][kind[rows]] for rows in inputs.split.windows.values() for kind in (data.positive, ~data.positive)
    ]
    if not any(each.sum() > max(max_share * len(each), 1) for each in counted_twins):
        return [], []
    positives, negatives = (np.flatnonzero(kind & (window >= 0)) for kind in (data.positive, ~data.positive))
    among_positives = collision_rate(keys[positives], data.time[positives], window[positives], unseen=0)
    among_negatives = min(
        collision_rate(keys[negatives], data.time[negatives], within) for within in (window[negatives], None)
    )
    between_classes = cross_collision_rate(keys, data.positive, window)
    independent = independent_collision_rate(columns, positives[np.unique(keys[positives], return_index=True)[1]])

    def twin_rate(collisions: float, earlier: np.ndarray, start: int) -> float:
        return 1 - (1 - collisions) ** int(np.searchsorted(earlier, start))

    copied, suspect = [], []
    for name, rows in inputs.split.windows.items():
        positive_twins, negative_twins = twin[rows][data.positive[rows]], twin[rows][~data.positive[rows]]
        if not len(positive_twins) + len(negative_twins):
            continue

        def exceeds(twins: np.ndarray, rate: float) -> bool:
            return twins.sum() > max_share * len(twins) and beyond_chance(int(twins.sum()), rate * len(twins))

        by_chance = twin_rate(among_negatives, negatives, rows.start)
        if exceeds(negative_twins, by_chance):
            suspect.append(f"{negative_twins.sum():,} of {len(negative_twins):,} negatives in {name}")
        as_negatives = negative_twins.mean() if negative_twins.any() else by_chance
        by_class = twin_rate(independent, positives, rows.start) + twin_rate(between_classes, negatives, rows.start)
        rate = max(as_negatives, by_class)
        if exceeds(positive_twins, rate):
            certain = exceeds(positive_twins, max(rate, twin_rate(among_positives, positives, rows.start)))
            found = f"{positive_twins.sum():,} of {len(positive_twins):,} positives in {name}"
            (copied if certain else suspect).append(found)
    return copied, suspect
