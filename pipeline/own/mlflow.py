"""MLflow's model folders. A native flavour runs on its own library; only a Python function needs MLflow itself."""

import io
import json
import os
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import yaml

from ...core.errors import InputError
from ...core.files import sha256
from ...core.model_config import ModelFormat
from ...tables.model_inputs import Kind, ModelInput
from .runnable import Runnable, library, require_permission

NATIVE: dict[str, ModelFormat] = {name: name for name in ("xgboost", "lightgbm", "catboost", "onnx")}
KINDS: dict[str, Kind] = {"string": "text", "datetime": "time"}
TYPES = {"long": np.int64, "integer": np.int32, "float": np.float32, "boolean": bool}


def pack(files: Mapping[str, bytes]) -> bytes:
    """The folder as one file, for the dossier."""
    if "MLmodel" not in files:
        raise InputError("it is a folder with no MLmodel file. Name the folder that holds that, or the model's file.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def digests(content: bytes) -> dict[str, str]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: sha256(archive.read(name)) for name in archive.namelist()}


def load(content: bytes, allow_pickle: bool, load_file: Callable[[ModelFormat, bytes, bool], Runnable]) -> Runnable:
    archive = zipfile.ZipFile(io.BytesIO(content))
    described = yaml.safe_load(archive.read("MLmodel"))
    signature = json.loads((described.get("signature") or {}).get("inputs") or "[]")
    types = {str(each["name"]): each["type"] for each in signature if "name" in each and each["type"] != "tensor"}
    flavour = next((name for name in (*NATIVE, "sklearn") if name in described["flavors"]), None)
    if flavour is None:
        require_permission(allow_pickle, "it is a Python function")
        return _python_function(archive, types)
    settings = described["flavors"][flavour]
    file = settings.get("pickled_model") or settings["data"]
    by_suffix: dict[str, ModelFormat] = {".skops": "skops", ".pkl": "pickle"}
    found = load_file(by_suffix.get(PurePosixPath(file).suffix) or NATIVE[flavour], archive.read(file), allow_pickle)
    inputs = found.inputs
    if len(types) == len(inputs) and not any(each.name for each in inputs):
        inputs = [replace(each, name=name) for each, name in zip(inputs, types, strict=True)]
    kinds: dict[str, Kind] = {name: KINDS.get(kind, "number") for name, kind in types.items()}
    return replace(found, inputs=[replace(each, kind=each.kind or kinds.get(each.name)) for each in inputs])


def _python_function(archive: zipfile.ZipFile, types: dict[str, str]) -> Runnable:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    folder = tempfile.TemporaryDirectory()  # the model may read its files at any time
    archive.extractall(folder.name)
    try:
        model: Any = library("mlflow.pyfunc", "mlflow").load_model(folder.name, suppress_warnings=True)
    except BaseException:
        folder.cleanup()
        raise
    weakref.finalize(model, folder.cleanup)

    def predict(frame: pd.DataFrame) -> np.ndarray:
        cast = {name: TYPES[kind] for name, kind in types.items() if kind in TYPES}
        for name in (
            name for name, kind in cast.items() if kind is not np.float32 and (frame[name].to_numpy() % 1 != 0).any()
        ):
            raise InputError(f"it takes only whole numbers for '{name}', and no blank.")
        return np.asarray(model.predict(frame.astype(cast)))

    return Runnable("mlflow", [ModelInput(name, KINDS.get(kind, "number")) for name, kind in types.items()], predict)
