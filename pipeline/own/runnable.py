"""What a library's module makes of a model's file."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...tables.model_inputs import ModelInput


@dataclass(frozen=True)
class Runnable:
    library: str
    inputs: list[ModelInput]
    """In the model's order. Empty if it says nothing of them, not even how many there are."""
    predict: Callable[[pd.DataFrame], np.ndarray]
    """One number a row, or one for each class. The frame has numbers and codes as float64, and text as strings."""
    classes: Sequence[str] = ()
    contributions: Callable[[pd.DataFrame], np.ndarray] | None = None
    """SHAP values `(rows, inputs)`, towards the last class."""
    unplaced: Sequence[list[str]] = ()
    """Lists of categories that the file holds without saying whose they are."""
    takes_frames: bool = False
    """It is code that reads a frame, so a column's type may matter to it."""


def library(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"{module} is not installed. Install riskdossier's `{extra}` extra.") from error


def own_names(names: Sequence[str], prefix: str) -> list[str]:
    """Empty names in place of those that a library makes up for a plain matrix."""
    made_up = list(names) == [f"{prefix}{at}" for at in range(len(names))]
    return [""] * len(names) if made_up else list(names)


def require_permission(allowed: bool, why: str) -> None:
    if not allowed:
        raise NeedsPermission(f"{why}, so loading it can run any code")


class NeedsPermission(InputError):
    """The caller adds how permission is given: in the config, or on the command line."""
