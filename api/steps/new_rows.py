"""Reading the rows to monitor: their times, scores and outcomes, and the bin of each feature."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...core.errors import InputError
from ...core.progress import Progress
from ...core.text import listed
from ...pipeline.models.in_use import ModelInUse
from ...tables.batches import Batches
from ...tables.cells import Cells
from ...tables.features import read_known_segments
from ...tables.joined import find_column
from ...tables.later_labels import read_later_labels
from ...tables.model_inputs import plain_spelling
from ...tables.times import read_times
from ...validation.monitoring.distributions import WatchedFeature
from .scored_batches import read_inputs
from .validated import Validated

STAGE, STEPS = "Reading and scoring", 100
OUT_OF_RANGE_BIT = 128


@dataclass(frozen=True)
class NewRows:
    frame: pd.DataFrame
    """In the file's order. `given` and `computed` are on the model's own scale, and there where they could be had."""
    bins: dict[str, np.ndarray]
    """Of each feature that the table has."""
    roles: dict[str, str]
    """The table's names for the columns that it has."""

    @property
    def own_scale(self) -> np.ndarray:
        """Production's scores where the table has them, and otherwise the model's."""
        return self.frame["given" if "given" in self.frame else "computed"].to_numpy()


def wanted_columns(validated: Validated, column: str, model_inputs: list[str]) -> list[str]:
    data = validated.config.data
    roles = (*data.time, column, data.id, data.target, data.weight, data.amount, *validated.segments)
    return list(dict.fromkeys([*filter(None, roles), *model_inputs, *(each.name for each in validated.features)]))


def read_new_rows(
    validated: Validated,
    batches: Batches,
    column: str,
    model_for: Callable[[Cells], ModelInUse | None],
    progress: Progress,
) -> NewRows:
    data, parts, bins, labels = validated.config.data, [], [], []
    model, roles = None, {}
    named = {"score": column, "id": data.id, "target": data.target, "weight": data.weight, "amount": data.amount}
    for batch in batches:
        cells = batch.cells
        if not batch.first_row:
            model = model_for(cells)
            roles = {role: own for role, name in named.items() if (own := cells.find(name))}
        parts.append(_rows(validated, cells, roles, model))
        bins.append(
            {each.name: _bins(cells, own, each) for each in validated.features if (own := cells.find(each.name))}
        )
        if "target" in roles:
            labels += cells.text(roles["target"]).chunks
        progress(STAGE, int(STEPS * batch.done), STEPS)
    frame = pd.concat(parts, ignore_index=True)
    known = read_later_labels(pa.chunked_array(labels), data, batches.name) if labels else np.nan
    frame["label"] = np.broadcast_to(known, len(frame)).astype(np.float32)
    joined = {name: np.concatenate([each.pop(name) for each in bins]) for name in list(bins[0])}
    return NewRows(frame, joined, {"score": validated.name, "time": ", ".join(data.time)} | roles)


def _rows(validated: Validated, cells: Cells, roles: dict[str, str], model: ModelInUse | None) -> pd.DataFrame:
    time_columns = [find_column([cells], name, "data.time") for name in validated.config.data.time]
    if (times := read_times(cells, time_columns)).clock != "dates":
        raise InputError(f"{cells.name}: {listed(time_columns)} holds plain numbers, and the validation had dates.")

    def numbers(role: str, otherwise: float) -> np.ndarray | float | None:
        return cells.numbers(roles[role], required=f"{role}s") if role in roles else otherwise

    columns = {"time": times.values, "weight": numbers("weight", 1.0), "amount": numbers("amount", np.nan)}
    columns["id"] = cells.identities(roles["id"]) if "id" in roles else np.zeros(len(times.values), np.uint64)
    if "score" in roles:
        columns["given"] = numbers("score", np.nan)
    if model:
        columns["computed"] = model.finite_scores(read_inputs(cells, model.inputs), cells.row)[0]
    for name, known in validated.segments.items():
        if own := cells.find(name):
            columns[f"segment/{name}"] = read_known_segments(cells, own, known)
    return pd.DataFrame(columns, copy=False)


def _bins(cells: Cells, column: str, feature: WatchedFeature) -> np.ndarray:
    if feature.reference.categories is not None:
        values = cells.categories(column)
        known = {plain_spelling(name): name for name in feature.reference.categories}
        names = pd.Index([known.get(plain_spelling(each), each) for each in values.categories])
        return feature.reference.bins(values.rename_categories(names) if names.is_unique else values)
    numbers = cells.numbers(column, required="numbers")
    assert numbers is not None
    with np.errstate(over="ignore"):
        numbers = numbers.astype(np.float32)
    bins = feature.reference.bins(numbers)
    if feature.range:
        bins[(numbers < feature.range[0]) | (numbers > feature.range[1])] |= OUT_OF_RANGE_BIT
    return bins
