"""The columns that a model reads, each in the model's own type and spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from .cells import Cells
from .sheet import name_key
from .times import looks_like_dates, read_times
from .untyped import pc

Kind = Literal["number", "text", "code", "time"]
"""A `code` is text in the table, which the model takes as its position among the categories."""
Form = Literal["int64", "bool", "7.0", "1", "true"]
"""How a model needs a column, where that changes its scores: a number's type, or how text spells a 7 or a truth."""
BLANK_AS_TEXT = ("nan", "<NA>")
"""What `str` makes of a blank. `None` is not among them, since it is often a real answer."""
Values = np.ndarray | pd.Categorical


@dataclass(frozen=True)
class ModelInput:
    name: str
    """The model's own name for it. Empty where its file has none."""
    kind: Kind | None = None
    """None until the table decides it."""
    categories: list[str] | None = None
    """Those that the model knows, where it says."""
    column: str = ""
    """The table's name for it, once that is found."""

    form: Form | None = None
    blank: str | None = None
    """The text that it knows a blank by."""

    def spelled(self, word: str) -> str:
        """For a model that does not state its categories. 7.0 is 7, or the file's format would matter."""
        plain = plain_spelling(word)
        if self.form == "7.0" and re.fullmatch(r"-?\d+", plain):
            return f"{plain}.0"
        if plain in ("True", "False") and self.form in ("1", "true"):
            return plain.lower() if self.form == "true" else str(int(plain == "True"))
        return plain if word.endswith(".0") else word

    def positions(self, values: pd.Categorical) -> np.ndarray:
        """Each row's position among the model's categories: -1 for a blank, and -2 for one that it does not know."""
        exact = {name: at for at, name in enumerate(self.categories or ())}
        loose = {plain_spelling(name): at for name, at in reversed(exact.items())}
        found = [exact.get(each, loose.get(plain_spelling(each), -2)) for each in values.categories]
        return np.array([*found, -1])[values.codes]


@dataclass(frozen=True)
class ModelRows:
    inputs: list[ModelInput]
    frame: pd.DataFrame
    """Under the table's names, in the model's order: float64, categorical or datetime."""
    pandas_types: dict[str, Form]
    """Of the numeric columns that pandas would not read as floats."""


def plain_spelling(text: str) -> str:
    """Without what an export adds: padding, the .0 of a whole number, and its own way to write a truth value."""
    text = re.sub(r"^(-?\d+)\.0$", r"\1", text.strip())
    return text.capitalize() if text.lower() in ("true", "false") else text


def as_text(values: pd.Categorical, wanted: ModelInput) -> np.ndarray:
    blank = np.nan if wanted.blank is None else wanted.blank
    return np.array([*map(wanted.spelled, values.categories), blank], object)[values.codes]


def matching_columns(name: str, columns: Sequence[str]) -> list[str]:
    """LightGBM and ONNX converters write an underscore for a space or a sign in a name."""
    same = [column for column in columns if name_key(column) == name_key(name)]
    key = re.sub(r"\W", "_", name_key(name))
    return same or [column for column in columns if re.sub(r"\W", "_", name_key(column)) == key]


def kind_in(cells: Cells, column: str, *, categorical: bool) -> Kind:
    """For a model that does not state its inputs' types."""
    if cells.is_temporal(column):
        return "time"
    if "string" in str(cells.kind(column)) and (cells.sheet.typed or (categorical and not _is_whole(cells, column))):
        return "text"
    if cells.numbers(column) is not None:
        return "number"
    return "time" if looks_like_dates(cells, column) else "text"


def pandas_type(cells: Cells, column: str) -> Form | None:
    """What pandas would read a column of numbers as, if not as floats."""
    if pa.types.is_floating(cells.kind(column)) or pa.types.is_decimal(cells.kind(column)):
        return None
    text = cells.text(column)
    if text.null_count:
        return None
    truths = pc.all(pc.is_in(pc.utf8_lower(text), pa.array(["true", "false"]))).as_py()
    return "bool" if truths else "int64" if _is_whole(cells, column) else None


def _is_whole(cells: Cells, column: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells.text(column), r"^(0|-?[1-9]\d{0,14})$")).as_py())


def read_input(cells: Cells, column: str, kind: Kind | None) -> Values:
    if kind == "time":
        return np.round(read_times(cells, [column]).values * 1e6).astype("datetime64[us]")
    if kind != "number":
        return spellings(cells, column)
    numbers = cells.numbers(column, required="numbers")
    assert numbers is not None
    return numbers


def spellings(cells: Cells, column: str) -> pd.Categorical:
    """Text as the file spells it: to a model, `Web` and `web` are two categories, and `N/A` may be one."""
    if "string" not in str(cells.kind(column)) or cells.is_opaque(column):
        words, codes = cells.words(column)
        return pd.Categorical.from_codes(codes, pd.Index(list(map(plain_spelling, words.to_pylist())), dtype=str))
    encoded = pc.dictionary_encode(cells.table[column].combine_chunks())
    codes = pc.fill_null(encoded.indices.cast(pa.int32()), -1).to_numpy()
    return as_categories(encoded.dictionary.to_pylist(), codes, cells.settings.blanks)


def as_categories(words: Sequence[str | None], codes: np.ndarray, blanks: Sequence[str]) -> pd.Categorical:
    """`codes` index `words`, with -1 for a blank."""
    blank, kept = {"", *(each.lower() for each in blanks)}, {}
    merged = [-1 if (word or "").strip().lower() in blank else kept.setdefault(word, len(kept)) for word in words]
    return pd.Categorical.from_codes(np.array([*merged, -1])[codes], pd.Index(list(kept), dtype=object), validate=False)
