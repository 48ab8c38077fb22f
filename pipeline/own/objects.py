"""Python objects: scikit-learn's estimators and others like them, functions, and the skops or pickle files of those."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.model_config import ModelFormat
from ...core.text import listed
from ...tables.model_inputs import ModelInput
from .runnable import Runnable, library, require_permission

PLAIN_TYPES = frozenset(
    {
        "numpy.dtype",
        "collections.OrderedDict",
        "sklearn.tree._tree.Tree",
        "sklearn.calibration._CalibratedClassifier",
        "sklearn.calibration._SigmoidCalibration",
        "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
        "sklearn.utils.validation.check_array",
        "functools.partial",
        "xgboost.core.Booster",
        "xgboost.sklearn.XGBClassifier",
        "lightgbm.basic.Booster",
        "lightgbm.sklearn.LGBMClassifier",
    }
)
"""Parts of common estimators that skops asks about. None of them can name code that skops would not also ask about."""


def load_skops(content: bytes, allow_pickle: bool) -> Any:
    skops = library("skops.io", "skops")
    types = skops.get_untrusted_types(data=content)
    if others := sorted(set(types) - PLAIN_TYPES):
        require_permission(allow_pickle, f"it names {listed(others, 4)}")
    return skops.loads(content, trusted=types)


def load_pickle(content: bytes, allow_pickle: bool) -> Any:
    import joblib

    require_permission(allow_pickle, "it is a pickle")
    return joblib.load(io.BytesIO(content))


def as_native_file(model: Any) -> tuple[ModelFormat, bytes] | None:
    """A booster's own file, where that holds all of the model. A subclass may predict otherwise."""
    kind = f"{type(model).__module__.partition('.')[0]}.{type(model).__name__}"
    if kind == "xgboost.Booster":
        return "xgboost", bytes(model.save_raw())
    if kind == "lightgbm.Booster":
        return "lightgbm", model.model_to_string().encode()
    if kind == "lightgbm.LGBMClassifier" and list(map(str, model.classes_)) in (["0", "1"], ["False", "True"]):
        return "lightgbm", model.booster_.model_to_string().encode()
    if (kind == "xgboost.XGBClassifier" and np.isnan(model.missing)) or kind.startswith("catboost.CatBoost"):
        with tempfile.TemporaryDirectory() as folder:
            model.save_model(path := str(Path(folder, "model.ubj")))
            return "xgboost" if kind.startswith("xgboost") else "catboost", Path(path).read_bytes()
    return None


def runnable(model: Any) -> Runnable:
    predict = getattr(model, "predict_proba", model)
    if not callable(predict):
        raise InputError(f"it is a {type(model).__name__}, which has no `predict_proba`.")
    names = list(map(str, getattr(model, "feature_names_in_", ())))
    unnamed = [] if names else [ModelInput("", "number")] * getattr(model, "n_features_in_", 0)
    encoded = dict(_encoded(model, names))
    inputs = unnamed or [_input(name, encoded.get(name)) for name in names]
    blank_as_none = [name for name, known in encoded.items() if name in names and any(each is None for each in known)]

    def run(frame: pd.DataFrame) -> np.ndarray:
        for name in blank_as_none:
            frame[name] = pd.Series(np.where(frame[name].isna(), np.array(None), frame[name]), dtype=object)
        return np.asarray(predict(frame.to_numpy() if unnamed else frame))

    maker = type(model).__module__.partition(".")[0]
    classes = list(map(str, getattr(model, "classes_", ())))
    return Runnable({"sklearn": "scikit-learn"}.get(maker, maker), inputs, run, classes, takes_frames=not unnamed)


def _input(name: str, known: np.ndarray | None) -> ModelInput:
    if known is None:
        return ModelInput(name)
    words = [each for each in known if isinstance(each, str)]
    return ModelInput(name, "text", words) if words else ModelInput(name, "number")


def _encoded(part: Any, names: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """The columns that go straight into an encoder, or through an imputer. Each comes with its categories."""
    names = list(getattr(part, "feature_names_in_", names))
    if hasattr(part, "categories_") and len(names) == len(part.categories_):
        yield from zip(names, part.categories_, strict=True)
    elif hasattr(part, "steps"):
        first = next((step for _, step in part.steps if type(step).__name__ != "SimpleImputer"), None)
        yield from _encoded(first, names)
    elif hasattr(part, "transformers_"):
        for _, transformer, _ in part.transformers_:
            yield from _encoded(transformer, [])
    elif getattr(part, "calibrated_classifiers_", None):
        yield from _encoded(part.calibrated_classifiers_[0].estimator, names)
    elif (inner := getattr(part, "best_estimator_", getattr(part, "_preprocessor", None))) is not None:
        yield from _encoded(inner, names)
