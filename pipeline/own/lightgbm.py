"""LightGBM's text files."""

import numpy as np
import pandas as pd

from ...core import machine
from ...core.errors import InputError
from ...tables.model_inputs import ModelInput
from .runnable import Runnable, library, own_names


def load(content: bytes) -> Runnable:
    text = content.decode("utf-8-sig").replace("\r\n", "\n")  # the file states each tree's length, without returns
    if "\nend of parameters" not in text:
        raise InputError("it is cut short, or is no LightGBM model. Copy it again.")  # LightGBM would end the process
    booster = library("lightgbm", "lightgbm").Booster(model_str=text)
    names, stored = own_names(booster.feature_name(), "Column_"), booster.pandas_categorical or []
    inputs = [ModelInput(name, "number") for name in names]
    places = sorted(booster.params.get("categorical_feature") or ())
    unplaced = [list(map(str, known)) for known in stored]
    if len(places) == len(stored):  # with none stored, its categories are whole numbers that stand for themselves
        for at in places:
            inputs[at] = ModelInput(names[at], "code", unplaced.pop(0))

    def predict(frame: pd.DataFrame, *, shap: bool = False) -> np.ndarray:
        return booster.predict(frame.to_numpy(np.float64), pred_contrib=shap, num_threads=machine.cores())

    def contributions(frame: pd.DataFrame) -> np.ndarray:
        by_class = predict(frame, shap=True).reshape(len(frame), -1, len(inputs) + 1)[:, :, :-1]
        return by_class[:, 1] - by_class[:, 0] if by_class.shape[1] > 1 else by_class[:, 0]

    linear = booster.params.get("linear_tree")
    return Runnable("lightgbm", inputs, predict, contributions=None if linear else contributions, unplaced=unplaced)
