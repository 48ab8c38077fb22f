"""How each feature column is treated, and the hash of a row's features."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ..core.errors import InputError
from .cells import NUMBER_BLANKS, Cells
from .dataset import Treatment
from .model_inputs import plain_spelling
from .numbers import written_numbers
from .sheet import name_key
from .times import looks_like_dates
from .untyped import hash_array

NEAR_UNIQUE = 0.5
FEW_VALUES = 50
BANDS = 5
_BAND = re.compile(r"(?:(?P<low>[-+.e\d]+) to )?under (?P<high>[-+.e\d]+)|(?P<least>[-+.e\d]+) and over")
Column = np.ndarray | pd.Categorical


def read_feature(cells: Cells, name: str, *, categorical: bool) -> tuple[Treatment, Column | None]:
    def left_out(why: str) -> tuple[Treatment, None]:
        return Treatment(
            name=name, kind="left out", treatment=why, blank_share=cells.table[name].null_count / rows
        ), None

    rows = len(cells.table)
    if cells.is_opaque(name):
        return left_out("lists, records or bytes")
    if not categorical:
        if not cells.is_temporal(name) and (numbers := cells.numbers(name)) is not None:
            with np.errstate(over="ignore"):  # what overflows is infinite, and the schema gate names it
                values = numbers.astype(np.float32)
            return Treatment(
                name=name, kind="number", treatment="as it is", blank_share=np.isnan(values).mean()
            ), values
        if looks_like_dates(cells, name):
            return left_out("dates, which later rows never repeat; derive an age or a duration instead")
        words, codes = cells.words(name, *NUMBER_BLANKS)
        if len(words) > max(FEW_VALUES, NEAR_UNIQUE * (codes >= 0).sum()):
            return left_out("free text or a near-unique code")
    categories = cells.categories(name)
    treatment = f"{len(categories.categories):,} categories"
    return Treatment(name=name, kind="text", treatment=treatment, blank_share=categories.isna().mean()), categories


def read_segment(cells: Cells, name: str, *, categorical: bool) -> pd.Categorical:
    """Numbers with many values are cut into bands at rounded quintiles."""
    try:
        numbers = None if categorical or cells.is_temporal(name) else cells.numbers(name)
    except InputError:  # words among a few codes are names like any other; among measurements they are faults
        if np.isfinite(written_numbers(cells.words(name)[0], ".")).sum() > FEW_VALUES:
            raise
        numbers = None
    if numbers is None or len(np.unique(numbers)) <= FEW_VALUES:
        return cells.categories(name, *(() if numbers is None else NUMBER_BLANKS))
    quantiles = np.quantile(numbers[np.isfinite(numbers)], np.arange(1, BANDS) / BANDS)
    roundings = (sorted({float(f"{edge:.{digits}g}") for edge in quantiles}) for digits in range(2, 18))
    edges = next(each for each in roundings if len(each) == len(set(quantiles)))
    return in_bands(numbers, edges)


def in_bands(numbers: np.ndarray, edges: Sequence[float]) -> pd.Categorical:
    """Each edge starts a band."""
    shown = [repr(edge).removesuffix(".0") for edge in edges]  # the shortest text that tells each from its neighbour
    names = [f"under {shown[0]}", *(f"{a} to under {b}" for a, b in pairwise(shown))]
    codes = np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers, "right"))
    return pd.Categorical.from_codes(codes, pd.Index([*names, f"{shown[-1]} and over"]))


def read_known_segments(cells: Cells, name: str, known: Sequence[str]) -> pd.Categorical:
    """In the groups that `read_segment` made of earlier rows. Any other value is in none."""
    bands = [_BAND.fullmatch(each) for each in known]
    if not known or not all(bands):
        found, places = cells.categories(name), {name_key(plain_spelling(each)): at for at, each in enumerate(known)}
        codes = np.array([*(places.get(name_key(plain_spelling(each)), -1) for each in found.categories), -1])
        return pd.Categorical.from_codes(codes[found.codes], pd.Index(known))
    numbers, codes = cells.numbers(name, required="numbers"), np.full(len(cells.table), -1)
    assert numbers is not None
    for at, band in enumerate(filter(None, bands)):
        codes[(numbers >= float(band["low"] or band["least"] or "-inf")) & (numbers < float(band["high"] or "inf"))] = (
            at
        )
    return pd.Categorical.from_codes(codes, pd.Index(known))


def hash_rows(columns: list[Column], rows: int) -> np.ndarray:
    """A 64-bit hash of each row's values, independent of the file's format and spelling."""
    combined = np.zeros(rows, np.uint64)
    for column in columns:
        if isinstance(column, pd.Categorical):
            keys = ["" if (key := name_key(each)) in NUMBER_BLANKS else key for each in column.categories]
            bits = hash_array(np.array([*keys, ""], dtype=object))[column.codes]
        elif column.dtype == np.uint64:
            bits = column
        else:
            with np.errstate(over="ignore"):  # the schema gate names what overflows
                bits = np.where(np.isnan(column), np.float32(np.nan), column.astype(np.float32) + 0).view(np.uint32)
        combined ^= bits
        combined *= np.uint64(0x9E3779B97F4A7C15)
        combined ^= combined >> np.uint64(29)
    return combined
