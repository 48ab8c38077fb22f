"""A sheet's columns as numbers, categories or identities, whatever the file stored them as."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from ...evidence.config import Read
from ...evidence.errors import InputError
from ...evidence.text import suggestion
from .arrow import pc
from .formats import Sheet, name_key
from .numbers import MARKS, plain_numbers, written_numbers

BLANKS = ("", "null", "n/a", "#n/a", "nan", "<na>", "nat", "\\n")
# Blanks among numbers. Among categories they may be Namibia, or an answer.
NUMBER_BLANKS = ("na", "none", "-", "–", "—")
TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_HEAD = 500


class Cells:
    def __init__(self, name: str, sheet: Sheet, settings: Read) -> None:
        self.name, self.table, self.separator, self.settings = name, sheet.table, sheet.separator, settings
        self.notes = list(sheet.notes)
        self.names: list[str] = sheet.table.column_names
        self._by_key = {name_key(each): each for each in self.names}

    def find(self, wanted: str, key: str) -> str:
        """The file's own spelling of a column that the config names under `key`."""
        if name_key(wanted) not in self._by_key:
            one = " It was read as one column: set `data.read.separator`." * (len(self.names) == 1)
            raise InputError(f"{key}: {self.name} has no column '{wanted}'. {suggestion(wanted, self.names)}{one}")
        return self._by_key[name_key(wanted)]

    def stored(self, name: str) -> pa.ChunkedArray:
        column = self.table[name]
        return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column

    def is_temporal(self, name: str) -> bool:
        return pa.types.is_temporal(self.stored(name).type)

    def is_opaque(self, name: str) -> bool:
        kind = self.stored(name).type
        return pa.types.is_nested(kind) or "binary" in str(kind)

    def text(self, name: str, *more_blanks: str) -> pa.ChunkedArray:
        """Trimmed, with every way of writing a blank made null."""
        if self.is_opaque(name):
            raise InputError(f"{self.name}, column '{name}': it holds {self.stored(name).type}, not text or numbers.")
        text = pc.utf8_trim_whitespace(self.stored(name).cast(pa.string()))
        blanks = pa.array([*BLANKS, *more_blanks, *(each.lower() for each in self.settings.blanks)])
        return pc.if_else(pc.is_in(pc.utf8_lower(text), blanks), None, text)

    def numbers(self, name: str, *, required: str | None = None) -> np.ndarray | None:
        """float64, or None for a column of text. `required` names the role that rules text out."""
        column = self.stored(name)
        kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean, pa.types.is_null)
        if any(kind(column.type) for kind in kinds) and not self.settings.blanks:
            return column.cast(pa.float64(), safe=False).to_numpy()
        values = None if self.settings.blanks or self.is_temporal(name) or self.is_opaque(name) else plain_numbers(column)
        text = column if values is not None else self.text(name, *NUMBER_BLANKS)
        values = plain_numbers(text) if values is None else values
        if values is not None and not pa.types.is_string(column.type):
            return values
        if values is not None and self.settings.decimal != "," and _marks_that_fit(text.drop_null()[:_HEAD]) == ["."]:
            return values
        return self._written(name, text, required)

    def _written(self, name: str, text: pa.ChunkedArray, required: str | None) -> np.ndarray | None:
        encoded = text.combine_chunks().dictionary_encode()
        words, codes = encoded.dictionary, pc.fill_null(encoded.indices, -1).to_numpy()
        readings = {mark: written_numbers(words, mark) for mark in self.settings.decimal or MARKS}
        if len(words) <= 12 and all(word.lower() in TRUTH for word in words.to_pylist()):
            readings = {".": np.array([TRUTH[word.lower()] for word in words.to_pylist()])}
        rows = np.bincount(codes[codes >= 0], minlength=len(words))
        unread = {mark: rows[np.isnan(values)].sum() for mark, values in readings.items()}
        best = [mark for mark in readings if unread[mark] == min(unread.values())]
        if unread[best[0]]:
            if unread[best[0]] > rows.sum() / 2 and not required:
                return None
            stray = int(np.isnan(readings[best[0]]).argmax())
            category = "" if required else " If the column is a code, list it in `data.categorical`."
            raise InputError(
                f"{self._place(name, codes, stray)}: found '{words[stray].as_py()[:40]}' among {required or 'numbers'}. "
                f"Mend it or, if it means a blank, add it to `data.read.blanks`.{category}"
            )
        mark = best[0]
        if len(best) > 1 and (differ := readings["."] != readings[","]).any():
            mark = self._decimal_mark or ("." if self.separator in (",", None) and plain_numbers(text) is not None else "")
            if not mark:
                at = int(differ.argmax())
                told = f"'{words[at].as_py()}' could be {readings['.'][at]:g} or {readings[','][at]:g}"
                raise InputError(f'{self._place(name, codes, at)}: {told}. Set `data.read.decimal` to "." or ",".')
        if mark == "," and pc.any(pc.match_substring(words, ",")).as_py() and "decimal commas" not in self.notes:
            self.notes.append("decimal commas")
        return np.r_[readings[mark], np.nan][codes]

    def _place(self, name: str, codes: np.ndarray, word: int) -> str:
        return f"{self.name}, column '{name}', data row {(codes == word).argmax() + 1:,}"

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The mark that other columns prove, if they agree."""
        heads = (self.text(name).drop_null()[:_HEAD] for name in self.names if pa.types.is_string(self.stored(name).type))
        proven = {fits[0] for head in heads if len(fits := _marks_that_fit(head)) == 1}
        return proven.pop() if len(proven) == 1 else None

    def categories(self, name: str) -> pd.Categorical:
        """Spellings that differ only in case or spaces are one category, shown by its commonest spelling."""
        encoded = self.text(name).combine_chunks().dictionary_encode()
        codes, words = pc.fill_null(encoded.indices, -1).to_numpy(), encoded.dictionary.to_pylist()
        keys, merged = np.unique(np.array([name_key(word) for word in words], dtype=object), return_inverse=True)
        rows = np.bincount(codes[codes >= 0], minlength=len(words))
        spelling = {merged[at]: words[at] for at in sorted(range(len(words)), key=lambda at: (rows[at], words[at]))}
        return pd.Categorical.from_codes(np.r_[merged, -1][codes], pd.Index([spelling[at] for at in range(len(keys))], dtype=str))

    def identities(self, name: str) -> np.ndarray:
        """Hashes that are the same for 7, 7.0 and "7". Zero is a blank."""
        column = self.stored(name)
        if "binary" in str(column.type):
            column = pa.chunked_array([[each.hex() if each else None for each in column.to_pylist()]], pa.string())
        elif not pa.types.is_integer(column.type):
            column = pc.replace_substring_regex(self.text(name), r"^(\d+)\.0$", r"\1")
            if pc.all(pc.match_substring_regex(column, r"^(0|-?[1-9]\d{0,17})$")).as_py():
                column = column.cast(pa.int64())
        whole = pa.types.is_integer(column.type)
        values = pc.fill_null(column, 0).cast(pa.int64(), safe=False) if whole else pc.fill_null(column, "")
        return np.where(column.is_null().to_numpy(), np.uint64(0), pd.util.hash_array(values.to_numpy()) | np.uint64(1))


def _marks_that_fit(text: pa.ChunkedArray) -> list[str]:
    return [mark for mark in MARKS if not np.isnan(written_numbers(text, mark)).any()]
