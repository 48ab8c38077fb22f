"""XGBoost's JSON and UBJSON files."""

from typing import Any

import numpy as np
import pandas as pd

from ...core import machine
from ...tables.model_inputs import ModelInput
from .runnable import Runnable, own_names


def load(content: bytes) -> Runnable:
    import xgboost

    booster = xgboost.Booster(model_file=bytearray(content))
    if booster.attr("scikit_learn") and (best := booster.attr("best_iteration")):
        booster = booster[: int(best) + 1]  # as XGBClassifier predicts after early stopping; a Booster uses every tree
    booster.set_param({"device": "cpu", "nthread": machine.cores()})
    width, types = booster.num_features(), booster.feature_types
    stored = booster.get_categories(export_to_arrow=True).to_arrow() or [("", None)] * width
    inputs = [
        ModelInput(name, "code", None if known is None else list(map(str, known.to_pylist())))
        if types and types[at] == "c"
        else ModelInput(name, "number")
        for at, (name, (_, known)) in enumerate(
            zip(own_names(booster.feature_names or [""] * width, "f"), stored, strict=True)
        )
    ]

    def predict(frame: pd.DataFrame, **options: Any) -> np.ndarray:
        matrix = xgboost.DMatrix(frame.to_numpy(np.float64), feature_types=types, enable_categorical=True)
        return booster.predict(matrix, validate_features=False, **options)

    def contributions(frame: pd.DataFrame) -> np.ndarray:
        values = predict(frame, pred_contribs=True)
        return (values[:, 1] - values[:, 0] if values.ndim == 3 else values)[:, :-1]

    return Runnable("xgboost", inputs, predict, contributions=contributions)
