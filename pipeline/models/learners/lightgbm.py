"""LightGBM, as a challenger."""

import re
from collections.abc import Sequence

import numpy as np

from . import Parameters, Predict, TrainingRows, draw_boosting

SUFFIX = "txt"
USES_GPU = False
draw = draw_boosting


def fit(training: TrainingRows, parameters: Parameters) -> tuple[bytes, str]:
    import lightgbm

    fixed = {"objective": "binary", "num_threads": training.threads, "seed": training.seed, "verbosity": -1}
    fixed |= {"deterministic": True, "force_col_wise": True, "feature_pre_filter": False, "subsample_freq": 1}
    rows = lightgbm.Dataset(training.features, training.positive.astype(int), weight=training.weight, params=fixed)
    settings = dict(parameters)
    trees, depth = int(settings.pop("trees")), int(settings["max_depth"])
    settings |= {"max_depth": depth, "num_leaves": 2**depth}
    settings["scale_pos_weight"] = training.positive_weight(settings.pop("balance"))
    return lightgbm.train(fixed | settings, rows, trees).model_to_string().encode(), "cpu"


def join(models: Sequence[bytes]) -> bytes:
    """All their trees under the first one's header, with each leaf divided by the number of models."""

    def divided(leaves: re.Match[str]) -> str:
        return " ".join(repr(float(value) / len(models)) for value in leaves[0].split())

    parts = [re.split(r"(?m)^Tree=\d+\n", each.decode().partition("end of trees")[0]) for each in models]
    header = re.sub(r"(?m)^tree_sizes=.*\n", "", parts[0][0])
    trees = [re.sub(r"(?m)(?<=^leaf_value=).*", divided, tree) for each in parts for tree in each[1:]]
    return "".join([header, *(f"Tree={at}\n{tree}" for at, tree in enumerate(trees)), "end of trees\n"]).encode()


def load(model: bytes, device: str, threads: int) -> Predict:
    import lightgbm

    booster = lightgbm.Booster(model_str=model.decode())
    return lambda features: np.asarray(booster.predict(features, raw_score=True, num_threads=threads))


def explainer(model: bytes, threads: int) -> Predict:
    import lightgbm

    booster = lightgbm.Booster(model_str=model.decode())
    return lambda features: np.asarray(booster.predict(features, pred_contrib=True, num_threads=threads))[:, :-1]
