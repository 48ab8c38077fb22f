"""LightGBM, as a challenger."""

from collections.abc import Callable

import numpy as np

from . import Parameters, Predict, TrainingRows, draw_boosting

SUFFIX = "txt"
USES_GPU = False
draw = draw_boosting


def prepare(training: TrainingRows) -> Callable[[Parameters], tuple[bytes, str]]:
    import lightgbm

    fixed = {"objective": "binary", "num_threads": training.threads, "seed": training.seed, "verbosity": -1}
    fixed |= {"deterministic": True, "force_col_wise": True, "feature_pre_filter": False, "subsample_freq": 1}
    rows = lightgbm.Dataset(training.features, training.positive.astype(int), weight=training.weight, params=fixed)

    def fit(parameters: Parameters) -> tuple[bytes, str]:
        settings = dict(parameters)
        trees, depth = int(settings.pop("trees")), int(settings["max_depth"])
        settings |= {"max_depth": depth, "num_leaves": 2**depth}
        settings["scale_pos_weight"] = training.positive_weight(settings.pop("balance"))
        return lightgbm.train(fixed | settings, rows, trees).model_to_string().encode(), "cpu"

    return fit


def load(model: bytes, device: str, threads: int) -> Predict:
    import lightgbm

    booster = lightgbm.Booster(model_str=model.decode())
    return lambda features: np.asarray(booster.predict(features, raw_score=True, num_threads=threads))
