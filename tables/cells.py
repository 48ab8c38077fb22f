"""A table's columns as numbers, categories or hashed ids, whatever type the file stored them as."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from ..core import machine
from ..core.config import ReadConfig
from ..core.errors import InputError
from ..core.text import suggestion
from .formats import Sheet, name_key
from .numbers import MARKS, plain_numbers, written_numbers
from .untyped import hash_array, pc

BLANKS = ("", "null", "n/a", "#n/a", "nan", "<na>", "nat", "\\n")
# Blanks among numbers. Among categories they may be Namibia, or an answer.
NUMBER_BLANKS = ("na", "none", "-", "–", "—")
TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
HEAD = 500
_NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean, pa.types.is_null)


class Cells:
    def __init__(self, name: str, sheet: Sheet, settings: ReadConfig) -> None:
        self.name, self.table, self.separator, self.settings = name, sheet.table, sheet.separator, settings
        self.notes = list(sheet.notes)
        self.names: list[str] = sheet.table.column_names
        self._by_key = {name_key(each): each for each in self.names}
        self._encoded: tuple[str, pa.DictionaryArray] | None = None

    def find(self, wanted: str, key: str) -> str:
        """The file's own spelling of a column that the config names under `key`."""
        if name_key(wanted) not in self._by_key:
            advice = suggestion(wanted, self.names)
            if len(self.names) == 1:
                advice += " It was read as one column: set `data.read.separator`, or close a stray quote."
            raise InputError(f"{key}: {self.name} has no column '{wanted}'. {advice}")
        return self._by_key[name_key(wanted)]

    def close(self) -> None:
        """Free the memory of the raw table."""
        del self.table
        self._encoded = None
        machine.release_freed_memory()

    def kind(self, name: str) -> pa.DataType:
        stored = self.table[name].type
        return stored.value_type if pa.types.is_dictionary(stored) else stored

    def is_temporal(self, name: str) -> bool:
        return pa.types.is_temporal(self.kind(name))

    def is_opaque(self, name: str) -> bool:
        return pa.types.is_nested(self.kind(name)) or "binary" in str(self.kind(name))

    def text(self, name: str, *more_blanks: str, rows: int | None = None) -> pa.ChunkedArray:
        """The column as trimmed strings, with every spelling of a blank as null."""
        return self._cleaned(name, self.table[name][:rows], more_blanks)

    def words(self, name: str, *more_blanks: str) -> tuple[pa.Array, np.ndarray]:
        """Dictionary-encode a column: its distinct strings in order of appearance, and each row's code (-1: blank)."""
        if not self._encoded or self._encoded[0] != name:
            column = self._cleaned(name, self.table[name], ()) if self.is_opaque(name) else self.table[name]
            self._encoded = name, pc.dictionary_encode(column.combine_chunks())
        stored = self._encoded[1]
        codes = pc.fill_null(stored.indices.cast(pa.int32()), -1).to_numpy()
        used = pd.unique(codes)
        used = used[used >= 0]
        merged = self._cleaned(name, stored.dictionary.take(used), more_blanks).dictionary_encode()
        positions = np.full(len(stored.dictionary) + 1, -1, np.int32)
        positions[used] = pc.fill_null(merged.indices, -1).to_numpy()
        return merged.dictionary, positions[codes]

    def _cleaned(self, name: str, values: pa.Array, more_blanks: tuple[str, ...]) -> pa.Array:
        if self.is_opaque(name):
            raise InputError(f"{self.name}, column '{name}': it holds {self.kind(name)}, not text or numbers.")
        text = pc.utf8_trim_whitespace(values.cast(pa.string()))
        blanks = pa.array([*BLANKS, *more_blanks, *(each.lower() for each in self.settings.blanks)])
        return pc.if_else(pc.is_in(pc.utf8_lower(text), blanks), None, text)

    def numbers(self, name: str, *, required: str | None = None) -> np.ndarray | None:
        """The column as float64, or None if it is text. With `required`, the name of its role, text is an error."""
        column = self.table[name]
        if any(test(self.kind(name)) for test in _NUMERIC):
            values = column.cast(self.kind(name)).cast(pa.float64(), safe=False).to_numpy()
            return np.where(self.text(name).is_null().to_numpy(), np.nan, values) if self.settings.blanks else values
        head = self.text(name, *NUMBER_BLANKS, rows=HEAD)
        if plain_numbers(head) is not None:
            clean = pa.types.is_string(column.type) and not head.null_count and not self.settings.blanks
            values = plain_numbers(column) if clean else None
            if values is None:
                values = plain_numbers(column := self.text(name, *NUMBER_BLANKS))
            proves_point = self.settings.decimal != "," and _marks_that_fit(head) == ["."]
            if values is not None and (proves_point or not pc.any(pc.match_substring(column, ".")).as_py()):
                return values
        return self._written(name, required)

    def _written(self, name: str, required: str | None) -> np.ndarray | None:
        words, codes = self.words(name, *NUMBER_BLANKS)
        if len(words) <= 12 and all(word.lower() in TRUTH for word in words.to_pylist()):
            return np.array([*(TRUTH[word.lower()] for word in words.to_pylist()), np.nan])[codes]
        readings = {mark: written_numbers(words, mark) for mark in self.settings.decimal or MARKS}
        rows = np.bincount(codes[codes >= 0], minlength=len(words))
        unparsed = {mark: rows[np.isnan(values)].sum() for mark, values in readings.items()}
        mark, *tied_marks = (mark for mark in readings if unparsed[mark] == min(unparsed.values()))

        def place(word: int) -> str:
            return f"{self.name}, column '{name}', data row {(codes == word).argmax() + 1:,}"

        if unparsed[mark]:
            if unparsed[mark] > rows.sum() / 2 and not required:
                return None
            first_bad = int(np.isnan(readings[mark]).argmax())
            category = "" if required else " If the column is a code, list it in `data.categorical`."
            raise InputError(
                f"{place(first_bad)}: found '{words[first_bad].as_py()[:40]}' among {required or 'numbers'}. "
                f"Mend it or, if it means a blank, add it to `data.read.blanks`.{category}"
            )
        if tied_marks and (differ := readings["."] != readings[","]).any():
            usual = self.separator in (",", None) and plain_numbers(words) is not None
            if not (mark := self._decimal_mark or ("." if usual else "")):
                at = int(differ.argmax())
                ambiguity = f"'{words[at].as_py()}' could be {readings['.'][at]:g} or {readings[','][at]:g}"
                raise InputError(f'{place(at)}: {ambiguity}. Set `data.read.decimal` to "." or ",".')
        notes = {"%": "percentages as fractions"}
        if mark == ",":
            notes[","] = "decimal commas"
        for sign, note in notes.items():
            if note not in self.notes and pc.any(pc.match_substring(words, sign)).as_py():
                self.notes.append(note)
        return np.r_[readings[mark], np.nan][codes]

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The decimal mark of the columns that can be read only one way, if they agree on it."""
        heads = (
            self.text(name, *NUMBER_BLANKS, rows=HEAD)
            for name in self.names
            if "string" in str(self.kind(name)) and not self.is_opaque(name)
        )
        proven = {fits[0] for head in heads if len(fits := _marks_that_fit(head)) == 1}
        return proven.pop() if len(proven) == 1 else None

    def categories(self, name: str) -> pd.Categorical:
        """Spellings that differ only in case or spaces are one category, shown by its commonest spelling."""
        distinct, codes = self.words(name)
        words = distinct.to_pylist()
        keys, merged = np.unique(np.array([name_key(word) for word in words], dtype=object), return_inverse=True)
        rows = np.bincount(codes[codes >= 0], minlength=len(words))
        spelling = {merged[at]: words[at] for at in sorted(range(len(words)), key=lambda at: (rows[at], words[at]))}
        names = pd.Index([spelling[at] for at in range(len(keys))], dtype=str)
        return pd.Categorical.from_codes(np.r_[merged, -1].astype(np.int32)[codes], names)

    def identities(self, name: str) -> np.ndarray:
        """A 64-bit hash of each id, the same for 7, 7.0 and "7". A blank is 0."""
        column = self.table[name]
        if "binary" in str(column.type):
            column = pa.chunked_array([[each.hex() if each else None for each in column.to_pylist()]], pa.string())
        elif not pa.types.is_integer(column.type):
            column = pc.replace_substring_regex(self.text(name), r"^(\d+)\.0$", r"\1")
            if pc.all(pc.match_substring_regex(column, r"^(0|-?[1-9]\d{0,17})$")).as_py():
                column = column.cast(pa.int64())
        whole = pa.types.is_integer(column.type)
        values = pc.fill_null(column, 0).cast(pa.int64(), safe=False) if whole else pc.fill_null(column, "")
        hashes = hash_array(values.to_numpy()) | np.uint64(1)
        return np.where(column.is_null().to_numpy(), np.uint64(0), hashes)


def _marks_that_fit(text: pa.ChunkedArray) -> list[str]:
    return [mark for mark in MARKS if not np.isnan(written_numbers(text.drop_null(), mark)).any()]
