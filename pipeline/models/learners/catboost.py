"""CatBoost, as a challenger."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from . import Parameters, Predict, TrainingRows, draw_boosting

SUFFIX = "cbm"
USES_GPU = False


def draw(random: np.random.Generator) -> Parameters:
    """Random boosting settings, without those that CatBoost's symmetric trees lack."""
    drawn = draw_boosting(random)
    return {
        key: value for key, value in drawn.items() if key not in ("min_child_weight", "reg_alpha", "max_delta_step")
    }


def fit(training: TrainingRows, parameters: Parameters) -> tuple[bytes, str]:
    import catboost

    model = catboost.CatBoostClassifier(
        iterations=int(parameters["trees"]),
        depth=int(parameters["max_depth"]),
        learning_rate=parameters["learning_rate"],
        subsample=parameters["subsample"],
        rsm=parameters["colsample_bytree"],
        l2_leaf_reg=parameters["reg_lambda"],
        scale_pos_weight=training.positive_weight(parameters["balance"]),
        random_seed=training.seed,
        thread_count=training.threads,
        allow_writing_files=False,
        verbose=False,
    ).fit(training.features, training.positive.astype(int), sample_weight=training.weight)
    return _saved(model), "cpu"


def join(models: Sequence[bytes]) -> bytes:
    import catboost

    loaded = [catboost.CatBoostClassifier().load_model(blob=each) for each in models]
    return _saved(catboost.sum_models(loaded, [1 / len(models)] * len(models)))


def _saved(model: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(str(Path(folder, "model")))
        return Path(folder, "model").read_bytes()


def load(model: bytes, device: str, threads: int) -> Predict:
    import catboost

    loaded = catboost.CatBoost().load_model(blob=model)
    return lambda features: np.asarray(loaded.predict(features, prediction_type="RawFormulaVal", thread_count=threads))


def explainer(model: bytes, threads: int) -> Predict:
    import catboost

    library = cast(Any, catboost)  # it has no annotations, and a type checker takes minutes to infer these
    explain = library.CatBoost().load_model(blob=model).get_feature_importance
    return lambda features: explain(library.Pool(features), type="ShapValues", thread_count=threads)[:, :-1]
