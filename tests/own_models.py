"""Models as a developer would hand them over. Each comes with its own library's prediction, as the oracle."""

import warnings
from functools import cache

import numpy as np
import pandas as pd

from support import payments, settings

TABLE = payments(2500).assign(terms=lambda frame: np.array([36, 12, 60])[frame.index % 3])
TABLE.loc[TABLE.index % 17 == 0, "channel"] = None
TABLE.loc[2470:, "channel"] = "kiosk"
TABLE = TABLE.rename(columns={"b": "b value"})
FEATURES = ["channel", "c", "a", "terms", "flag", "b value"]
NUMBERS = ["c", "a", "flag", "b value"]
KNOWN = {"channel": ["web", "shop", "app"], "terms": [60, 12, 36]}
TRAIN = TABLE[:1500]


def coded(frame):
    known = {name: frame[name].where(frame[name].isin(each)) for name, each in KNOWN.items()}
    return frame[FEATURES].assign(**{name: pd.Categorical(known[name], each) for name, each in KNOWN.items()})


def with_text(frame):
    return frame[FEATURES].assign(channel=frame.channel.fillna(""))


@cache
def fitted(kind):
    if kind == "xgboost":
        import xgboost

        model = xgboost.XGBClassifier(n_estimators=60, max_depth=3, enable_categorical=True, early_stopping_rounds=8)
        later = TABLE[1500:1700]
        return model.fit(coded(TRAIN), TRAIN.fraud, eval_set=[(coded(later), later.fraud)], verbose=False), coded
    if kind == "lightgbm":
        import lightgbm

        options = {"n_estimators": 30, "num_leaves": 8, "min_data_per_group": 5, "cat_smooth": 1, "verbose": -1}
        return lightgbm.LGBMClassifier(**options).fit(coded(TRAIN), TRAIN.fraud), coded
    if kind == "catboost":
        import catboost

        options = {"iterations": 40, "depth": 4, "verbose": 0, "allow_writing_files": False, "one_hot_max_size": 5}
        model = catboost.CatBoostClassifier(cat_features=["channel", "terms"], **options)
        return model.fit(with_text(TRAIN), TRAIN.fraud), with_text
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    steps = (SimpleImputer(), ["c", "a", "b value"]), (OneHotEncoder(handle_unknown="ignore"), [*KNOWN, "flag"])
    model = make_pipeline(make_column_transformer(*steps), LogisticRegression())
    return model.fit(TRAIN[FEATURES], TRAIN.fraud), lambda frame: frame[FEATURES]


def oracle(kind):
    model, prepare = fitted("sklearn" if kind == "function" else kind)
    return lambda frame: model.predict_proba(prepare(frame))[:, 1]


def onnx_with_named_inputs(path):
    """sigmoid(1.5 a - 4 + 0.7 if channel is web), from one text and one numeric input."""
    import onnx.parser

    text = """<ir_version: 9, opset_import: ["": 19, "ai.onnx.ml": 2]>
    model (string[N, 1] channel, double[N, 1] a) => (float[N, 1] risk) {
        web = ai.onnx.ml.LabelEncoder<keys_strings=["web"], values_floats=[-3.3], default_float=-4.0>(channel)
        narrow = Cast<to=1>(a)
        slope = Constant<value=float {1.5}>()
        scaled = Mul(narrow, slope)
        margin = Add(scaled, web)
        risk = Sigmoid(margin)
    }"""
    path.write_bytes(onnx.parser.parse_model(text).SerializeToString())
    return lambda frame: 1 / (1 + np.exp(4 - 1.5 * frame.a - 0.7 * (frame.channel == "web"))).to_numpy()


def onnx_with_one_matrix(path):
    """CatBoost's own export: one unnamed input, and a ZipMap."""
    import catboost

    model = catboost.CatBoostClassifier(iterations=20, depth=3, verbose=0, allow_writing_files=False)
    model.fit(TRAIN[["b value", "a"]], TRAIN.fraud).save_model(str(path), format="onnx")
    return lambda frame: model.predict_proba(frame[["b value", "a"]])[:, 1]


def mlflow_folder(flavour, model, path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import mlflow

        getattr(mlflow, flavour).save_model(model, str(path), pip_requirements=[], **options)


def hand_over(kind, folder):
    """The settings under `models`, and the oracle."""
    folder.mkdir(parents=True, exist_ok=True)
    name, _, form = kind.partition(" ")
    path = folder / f"{name}.{form}"
    if name == "onnx":
        found = onnx_with_named_inputs(path) if form == "onnx" else onnx_with_one_matrix(path)
        return {"path": str(path)} | ({} if form == "onnx" else {"format": "onnx", "features": ["b value", "a"]}), found
    model = fitted(name)[0]
    if form == "mlflow":
        options = {"skops_trusted_types": ["numpy.dtype"]} if name == "sklearn" else {}
        mlflow_folder(name, model, path, **options)
    elif form == "skops":
        import skops.io

        skops.io.dump(model, path)
    elif form == "joblib":
        import joblib

        joblib.dump(model, path)
    else:
        getattr(model, "booster_", model).save_model(str(path))
    return {"path": str(path)} | ({"allow_pickle": True} if form == "joblib" else {}), oracle(name)


def judged_alone(folder, model, table=TABLE, **more):
    return settings(folder, table, **{"train": False, "models": {"own": model}} | more)
