"""ONNX files, on ONNX Runtime."""

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...tables.model_inputs import ModelInput
from .runnable import Runnable, library

TYPES = {
    "float": np.float32,
    "double": np.float64,
    "int64": np.int64,
    "int32": np.int32,
    "bool": bool,
    "string": object,
}


def load(content: bytes) -> Runnable:
    runtime = library("onnxruntime", "onnx")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.log_severity_level = 4  # its errors reach us as exceptions too
    session = runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    tensors, inputs = [], []
    for each in session.get_inputs():
        kind, width = TYPES.get(each.type.removeprefix("tensor(").removesuffix(")")), [*each.shape, 1][1]
        if not kind or len(each.shape) not in (1, 2) or not isinstance(width, int):
            raise InputError(f"its input '{each.name}' is {each.type} {each.shape}, and no fixed set of columns.")
        tensors.append((each, kind, slice(len(inputs), len(inputs) + width)))
        inputs += [ModelInput(each.name if width == 1 else "", "text" if kind is object else "number")] * width
    outputs = [each.name for each in session.get_outputs() if "float" in each.type or "double" in each.type]
    outputs = [name for name in outputs if "prob" in name.lower()] or outputs
    if len(outputs) != 1:
        raise InputError(f"it has {len(outputs)} outputs that could be the score. Export it with one.")
    one_by_one = any(each.shape[0] == 1 for each, _, _ in tensors)

    classes = _classes(content)

    def run(frame: pd.DataFrame) -> np.ndarray:
        feed = {
            each.name: _tensor(frame.iloc[:, columns], kind).reshape(len(frame), *each.shape[1:])
            for each, kind, columns in tensors
        }
        (output,) = session.run(outputs, feed)
        if isinstance(output, list):  # a ZipMap gives a dictionary a row
            return pd.DataFrame(output).rename(columns=str)[classes].to_numpy()
        return output

    def predict(frame: pd.DataFrame) -> np.ndarray:
        parts = [frame.iloc[at : at + 1] for at in range(len(frame))] if one_by_one else [frame]
        return np.concatenate([run(part) for part in parts])

    return Runnable("onnxruntime", inputs, predict, classes)


def _tensor(columns: pd.DataFrame, kind: type) -> np.ndarray:
    if kind is object:
        return columns.fillna("").to_numpy(object)
    values = columns.to_numpy(np.float64)
    if not issubclass(kind, np.floating) and (broken := ~(values % 1 == 0).all(0)).any():
        raise InputError(f"it takes only whole numbers for '{columns.columns[broken.argmax()]}', and no blank.")
    return values.astype(kind)


def _classes(content: bytes) -> list[str]:
    """As the graph's classifier names them."""
    for node in library("onnx", "onnx").load_model_from_string(content).graph.node:
        for each in (each for each in node.attribute if each.name.startswith("classlabels_")):
            return [*map(str, each.ints), *(label.decode() for label in each.strings)]
    return []
