"""Reading the target as 0 and 1. If the positive label is unclear, `data.positive` must name it."""

import re

import numpy as np

from ..core.errors import InputError
from ..core.text import listed
from .cells import Cells
from .dataset import THIRD_LABEL
from .formats import name_key

_SYNONYMS = {"true": "1", "yes": "1", "y": "1", "t": "1", "false": "0", "no": "0", "n": "0", "f": "0"}


def _meaning(label: str) -> str:
    key = re.sub(r"^(-?\d+)[.,]0*$", r"\1", name_key(label))
    return _SYNONYMS.get(key, key)


def read_labels(cells: Cells, name: str, positive: str | None) -> np.ndarray:
    labels = cells.categories(name)
    spelled = [str(each) for each in labels.categories]
    meanings = np.array([_meaning(each) for each in spelled], dtype=object)
    found = f"{cells.name}, column '{name}' holds {listed(spelled, 5) or 'only blanks'}"
    if positive is None and not (set(meanings) <= {"0", "1"} or set(meanings) >= {"0", "1"}):
        raise InputError(f"data.positive: {found}. Set it to the value that marks the event.")
    wanted = _meaning(positive or "1")
    if positive is not None and wanted not in meanings and not set(meanings) <= {"0", "1"} >= {wanted}:
        raise InputError(f"data.positive: no label is '{positive}'; {found}. Set it to the value that marks the event.")
    rows = np.bincount(labels.codes[labels.codes >= 0], minlength=len(meanings))
    others = sorted(set(meanings) - {wanted}, key=lambda meaning: (-rows[meanings == meaning].sum(), meaning))
    negative = "0" if positive is None else next(iter(others), None)
    coded = np.where(meanings == wanted, 1.0, np.where(meanings == negative, 0.0, THIRD_LABEL))
    return np.r_[coded, np.nan][labels.codes]
