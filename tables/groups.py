"""The columns that sort rows into groups and are never features: rating grades, and protected attributes."""

import numpy as np
import pandas as pd

from ..core.config import Config
from ..core.data_config import ProtectedConfig
from ..core.errors import InputError
from ..core.text import listed
from ..core.use_config import MOST_GRADES
from .cells import Cells
from .features import in_bands, read_segment
from .model_inputs import plain_spelling
from .sheet import name_key

NAMED_ROWS = 50


def group_key(name: str) -> str:
    """The same for `Male` and `male`, and for `1` and `1.0`."""
    return name_key(plain_spelling(name))


def read_grades(cells: Cells, name: str, config: Config) -> pd.Categorical:
    grades = cells.categories(name)
    if len(grades.categories) > MOST_GRADES:
        raise InputError(
            f"data.grade: '{name}' has {len(grades.categories):,} values, and a rating scale at most {MOST_GRADES}. "
            "To cut a probability into grades, give `master_scale` in its place."
        )
    known = set(map(group_key, config.master_scale))
    if known and (unknown := [repr(each) for each in grades.categories if group_key(each) not in known]):
        raise InputError(f"master_scale lacks {listed(unknown)}, which the column '{name}' has. Add every grade.")
    return grades


def read_protected(cells: Cells, name: str, settings: ProtectedConfig, *, categorical: bool) -> pd.Categorical:
    if settings.bands:
        numbers = cells.numbers(name, required="numbers")
        assert numbers is not None
        groups = in_bands(numbers, settings.bands)
    else:
        groups = read_segment(cells, name, categorical=categorical)
    sizes = dict(zip(groups.categories, np.bincount(groups.codes.astype(np.int64) + 1)[1:], strict=False))
    if settings.reference and group_key(settings.reference) not in {group_key(each) for each in sizes if sizes[each]}:
        large = listed([repr(each) for each, rows in sizes.items() if rows >= NAMED_ROWS], 12)
        raise InputError(
            f"data.protected.{name}.reference: no row is in the group '{settings.reference}'. "
            f"The large groups are: {large or 'none'}."
        )
    return groups
