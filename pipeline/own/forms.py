"""The types and spellings that a model was trained on, found by trying it. No label is used."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...tables.model_inputs import BLANK_AS_TEXT, Form, ModelInput, ModelRows
from .running import BoundModel

ROWS = 1000
MADE_UP = "no such category"
SPELLINGS: tuple[Form, ...] = ("7.0", "1", "true")


def with_own_forms(model: BoundModel, rows: ModelRows) -> BoundModel:
    sample = rows.frame.iloc[:: max(len(rows.frame) // ROWS, 1)].reset_index(drop=True)
    if model.runnable.takes_frames and rows.pandas_types:
        model = _with_number_types(model, sample, rows.pandas_types)
    for wanted in (each for each in model.inputs if each.kind == "text" and each.categories is None):
        words = list(pd.Categorical(sample[wanted.column]).categories)
        spellings = [replace(wanted, form=form) for form in SPELLINGS]
        spellings = [each for each in spellings if list(map(each.spelled, words)) != list(map(wanted.spelled, words))]
        model, wanted = _best_known(model, sample, [wanted, *spellings])
        blanks = sample.assign(**{wanted.column: np.nan})
        model, _ = _best_known(model, blanks, [wanted, *(replace(wanted, blank=each) for each in BLANK_AS_TEXT)])
    return model


def rows_known(model: BoundModel, sample: pd.DataFrame, column: str) -> int:
    """The rows whose category scores otherwise than a made-up one. All of them, if the model refuses that."""
    if (scores := _tried(model, sample)) is None:
        return -1
    unknown = _tried(model, sample.assign(**{column: MADE_UP}))
    return len(sample) if unknown is None else int((~_same(scores, unknown)).sum())


def _best_known(model: BoundModel, sample: pd.DataFrame, choices: list[ModelInput]) -> tuple[BoundModel, ModelInput]:
    """On a tie, the first."""
    models = [_with(model, [each]) for each in choices]
    best = int(np.argmax([rows_known(each, sample, choices[0].column) for each in models])) if len(models) > 1 else 0
    return models[best], choices[best]


def _with_number_types(model: BoundModel, sample: pd.DataFrame, types: dict[str, Form]) -> BoundModel:
    """A column comes as pandas would read it wherever a float would give other scores."""
    plain = [each for each in model.inputs if each.column in types]
    typed = _with(model, [replace(each, form=types[each.column]) for each in plain])
    if (scores := _tried(typed, sample)) is None:
        return model

    def changes_nothing(other: BoundModel) -> bool:
        return (found := _tried(other, sample)) is not None and bool(_same(found, scores).all())

    if changes_nothing(model):
        return model
    for each in plain:
        if changes_nothing(with_float := _with(typed, [each])):
            typed = with_float
    return typed


def _with(model: BoundModel, changed: list[ModelInput]) -> BoundModel:
    by_column = {each.column: each for each in changed}
    return replace(model, inputs=[by_column.get(each.column, each) for each in model.inputs])


def _tried(model: BoundModel, sample: pd.DataFrame) -> np.ndarray | None:
    try:
        return model.output(sample)
    except InputError:
        return None


def _same(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.isclose(one, other, rtol=1e-9, atol=0, equal_nan=True)
