"""Reading the target as 0 and 1. If the positive label is unclear, `data.positive` must name it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError
from ..core.text import listed
from .cells import BLANKS, Cells
from .dataset import THIRD_LABEL
from .sheet import name_key

INDETERMINATE = -1.0
BLANK = ""
_SYNONYMS = {"true": "1", "yes": "1", "y": "1", "t": "1", "false": "0", "no": "0", "n": "0", "f": "0"}


@dataclass(frozen=True)
class Outcomes:
    """The target's values as the config lists them. None stands for a blank."""

    positive: Sequence[str | None] = ()
    negative: Sequence[str | None] = ()
    indeterminate: Sequence[str | None] = ()


@dataclass(frozen=True)
class Labels:
    values: np.ndarray
    """1, 0, INDETERMINATE, THIRD_LABEL, or NaN for a blank that no list names."""
    unlisted: dict[str, int]
    """The rows of each value that is a THIRD_LABEL."""


def meaning(label: str | None) -> str:
    key = re.sub(r"^(-?\d+)[.,]0*$", r"\1", name_key(label or BLANK))
    return BLANK if key in BLANKS else _SYNONYMS.get(key, key)


def is_flag(cells: Cells, name: str) -> bool:
    """It holds yes and no, in any spelling, and nothing else."""
    words = () if cells.is_opaque(name) else cells.words(name)[0][:10].to_pylist()
    return set(map(meaning, words)) == {"0", "1"}


def read_labels(cells: Cells, name: str, outcomes: Outcomes) -> Labels:
    """Without a list of negatives, they are the 0s or, where the positives are listed, the commonest other value."""
    labels = cells.categories(name)
    spelled = [str(each) for each in labels.categories]
    meanings = np.array([meaning(each) for each in spelled], dtype=object)
    rows = np.bincount(labels.codes[labels.codes >= 0], minlength=len(meanings))
    codes = _codes(outcomes)
    held, wanted = set(meanings) - codes.keys(), {meaning(each) for each in outcomes.positive}
    found = f"{cells.name}, column '{name}' holds {listed(spelled, 12) or 'only blanks'}"
    if not wanted:
        if "1" in codes or not (held <= {"0", "1"} or held | codes.keys() >= {"0", "1"}):
            raise InputError(f"data.positive: {found}. Set it to the value, or the values, that mark the event.")
        codes["1"] = 1.0
    elif not wanted & {*meanings, BLANK} and not set(meanings) <= {"0", "1"} >= wanted:
        named = listed([f"'{each}'" for each in outcomes.positive])
        raise InputError(f"data.positive: no label is {named}; {found}. Set it to the value that marks the event.")
    if not outcomes.negative:
        others = sorted(held, key=lambda each: (-rows[meanings == each].sum(), each))
        codes.setdefault(others[0] if wanted and others else "0", 0.0)
    coded = np.array([codes.get(each, THIRD_LABEL) for each in meanings], float)
    unlisted = {spelled[at]: int(rows[at]) for at in np.flatnonzero(coded == THIRD_LABEL)}
    return Labels(np.r_[coded, codes.get(BLANK, np.nan)][labels.codes], unlisted)


def _codes(outcomes: Outcomes) -> dict[str, float]:
    codes: dict[str, float] = {}
    for values, code in ((outcomes.positive, 1.0), (outcomes.negative, 0.0), (outcomes.indeterminate, INDETERMINATE)):
        for value in values:
            if codes.setdefault(meaning(value), code) != code:
                raise InputError(
                    f"data: '{value or 'null'}' is in two of `positive`, `negative` and `indeterminate`. Keep one."
                )
    return codes
