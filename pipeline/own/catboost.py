"""CatBoost's binary files."""

from typing import Any

import numpy as np
import pandas as pd

from ...core import machine
from ...core.errors import InputError
from ...tables.model_inputs import ModelInput
from .runnable import Runnable, library, own_names


def load(content: bytes) -> Runnable:
    catboost = library("catboost", "catboost")
    model = catboost.CatBoost().load_model(blob=content)
    if model.get_embedding_feature_indices():
        raise InputError("it has embedding features, which no column of a table can hold.")
    categorical, text = model.get_cat_feature_indices(), model.get_text_feature_indices()
    names, classes = own_names(model.feature_names_, ""), list(map(str, model.classes_))
    inputs = [ModelInput(name, "text" if at in (*categorical, *text) else "number") for at, name in enumerate(names)]
    output = "Probability" if classes or model.get_all_params()["loss_function"] == "CrossEntropy" else "RawFormulaVal"

    def pool(frame: pd.DataFrame) -> Any:
        """CatBoost takes no blank category, so one is the empty text."""
        filled = frame.fillna({frame.columns[at]: "" for at in (*categorical, *text)})
        filled.columns = model.feature_names_
        return catboost.Pool(filled, cat_features=categorical, text_features=text)

    def predict(frame: pd.DataFrame) -> np.ndarray:
        return model.predict(pool(frame), prediction_type=output, thread_count=machine.cores())

    def contributions(frame: pd.DataFrame) -> np.ndarray:
        values = model.get_feature_importance(pool(frame), type="ShapValues", thread_count=machine.cores())
        return (values[:, 1] - values[:, 0] if values.ndim == 3 else values)[:, :-1]

    return Runnable("catboost", inputs, predict, classes, contributions)
