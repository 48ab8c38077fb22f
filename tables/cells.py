"""A table's columns as numbers, categories or hashed ids, whatever type the file stored them as."""

import unicodedata
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from ..core.data_config import ReadConfig
from ..core.errors import InputError
from .numbers import MARKS, plain_numbers, written_numbers
from .sheet import Sheet, name_key
from .untyped import hash_array, pc

BLANKS = ("", ".", "null", "(null)", "[null]", "<null>", "#null!", "n/a", "#n/a", "nan", "<na>", "nat", "\\n")
BLANKS += ("__hive_default_partition__",)
# Blanks among numbers and dates. Among categories they may be Namibia, or an answer. SAS has .a to .z.
NUMBER_BLANKS = ("na", "none", "-", "–", "—", *(f".{letter}" for letter in "_abcdefghijklmnopqrstuvwxyz"))
# These may mean a blank or a zero, so they are refused among numbers. They never make a column text.
_MARKER = r"(?i)^(\W+|n\W?[adrv]\W?|nil|void|blank|empty|miss(ing)?|unk(nown)?|undefined|no data|not \w+)$"
_SPREADSHEET_ERROR = r"^(#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|SPILL!|CALC!|FIELD!|ERROR!|GETTING_DATA|#{3,})|Err:\d{3})$"
NUMBERS_A_STRAY_WORD = 10
TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
HEAD = 500
_NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean, pa.types.is_null)


class Cells:
    def __init__(self, name: str, sheet: Sheet, settings: ReadConfig, file_rows: np.ndarray | None = None) -> None:
        """`file_rows` has each row's position in the file, where rows were picked from it."""
        self.name, self.sheet, self.table, self.settings = name, sheet, sheet.table, settings
        self._file_rows = file_rows
        self.notes = list(sheet.notes)
        self.names: list[str] = sheet.table.column_names
        self._encoded: tuple[str, pa.DictionaryArray] | None = None

    def find(self, name: str | None) -> str | None:
        """The table's own spelling, if it has that column."""
        return self._names_by_key.get(name_key(name)) if name else None

    @cached_property
    def _names_by_key(self) -> dict[str, str]:
        return {name_key(each): each for each in self.names}

    def take(self, rows: np.ndarray, names: list[str]) -> Cells:
        """Those rows of those columns. A position of -1 gives a blank row."""
        table = self.table.select(names).take(pa.array(rows, mask=rows < 0))
        taken = Cells(self.name, replace(self.sheet, table=table, as_given=table), self.settings, rows)
        taken.notes, taken._decimal_mark = self.notes, self._decimal_mark
        return taken

    def continued(self, sheet: Sheet, first_row: int) -> Cells:
        """Later rows of the same file, whose numbers are read as these are."""
        later = Cells(self.name, sheet, self.settings, np.arange(first_row, first_row + len(sheet.table)))
        later._decimal_mark = self._decimal_mark
        return later

    def unnoted(self) -> Cells:
        """The same cells, for a reading that the report need not mention."""
        return Cells(self.name, self.sheet, self.settings, self._file_rows)

    def place(self, name: str, row: int) -> str:
        """A cell, as a message names it."""
        return (
            f"{self.name}, column '{name}', data row {(row if self._file_rows is None else self._file_rows[row]) + 1:,}"
        )

    def row(self, row: int) -> str:
        return f"{self.name}, data row {(row if self._file_rows is None else self._file_rows[row]) + 1:,}"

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
        codes = positions[codes]
        self._refuse_errors(name, merged.dictionary, codes)
        return merged.dictionary, codes

    def _refuse_errors(self, name: str, words: pa.Array, codes: np.ndarray) -> None:
        if (word := pc.index(pc.match_substring_regex(words, _SPREADSHEET_ERROR), True).as_py()) >= 0:
            raise InputError(
                f"{self.place(name, int((codes == word).argmax()))}: found '{words[word].as_py()}', a spreadsheet's "
                f"error. Mend the formula or, if it means a blank, add it to {self.settings.named('blanks')}."
            )

    def _cleaned(self, name: str, values: pa.Array, more_blanks: tuple[str, ...]) -> pa.Array:
        if self.is_opaque(name):
            raise InputError(f"{self.name}, column '{name}': it holds {self.kind(name)}, not text or numbers.")
        text = pc.utf8_trim_whitespace(values.cast(pa.string()))
        if pa.types.is_decimal(self.kind(name)):  # Arrow writes every decimal place, and 0E-10 for zero
            text = pc.replace_substring_regex(text, r"^(0)E-\d+$|^(-?\d+)\.0*$|^(-?\d+\.\d*?)0+$", r"\1\2\3")
        blanks = pa.array([*BLANKS, *more_blanks, *(each.lower() for each in self.settings.blanks)])
        return pc.if_else(pc.is_in(pc.utf8_lower(text), blanks), None, text)

    def numbers(self, name: str, *, required: str | None = None) -> np.ndarray | None:
        """The column as float64, or None if it is text. With `required`, the name of its role, text is an error."""
        column = self.table[name]
        if any(test(self.kind(name)) for test in _NUMERIC):
            column = column.cast(self.kind(name))
            # Arrow's own conversion of a decimal can miss the nearest float, and so part scores that are equal.
            exact = column.cast(pa.string()) if pa.types.is_decimal(column.type) else column
            values = exact.cast(pa.float64(), safe=False).to_numpy()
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
            return self.place(name, int((codes == word).argmax()))

        if unparsed[mark]:
            if not required and _is_text(words, rows, np.isnan(readings[mark])):
                return None
            first_bad = int(np.isnan(readings[mark]).argmax())
            category = "" if required else " If the column is a code, list it in `data.categorical`."
            raise InputError(
                f"{place(first_bad)}: found '{words[first_bad].as_py()[:40]}' among {required or 'numbers'}. "
                f"Mend it or, if it means a blank, add it to {self.settings.named('blanks')}.{category}"
            )
        if tied_marks and (differ := readings["."] != readings[","]).any():
            usual = self.sheet.separator in (",", None) and plain_numbers(words) is not None
            if not (mark := self._decimal_mark or ("." if usual else "")):
                at = int(differ.argmax())
                ambiguity = f"'{words[at].as_py()}' could be {readings['.'][at]:g} or {readings[','][at]:g}"
                raise InputError(f'{place(at)}: {ambiguity}. Set {self.settings.named("decimal")} to "." or ",".')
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

    def categories(self, name: str, *more_blanks: str) -> pd.Categorical:
        """Spellings that differ only in case or spaces are one category, shown by its commonest spelling."""
        distinct, codes = self.words(name, *more_blanks)
        words = distinct.to_pylist()
        keys, merged = np.unique(np.array([name_key(word) for word in words], dtype=object), return_inverse=True)
        rows = np.bincount(codes[codes >= 0], minlength=len(words))
        spelling = {
            int(merged[at]): words[at] for at in sorted(range(len(words)), key=lambda at: (rows[at], words[at]))
        }
        names = pd.Index([spelling[at] for at in range(len(keys))], dtype=str)
        return pd.Categorical.from_codes(np.r_[merged, -1].astype(np.int32)[codes], names)

    def keys(self, name: str) -> pa.ChunkedArray:
        """Ids as integers or else as text, so that 7, 7.0 and "7" are one. "007" is another."""
        column = self.table[name]
        if "binary" in str(column.type):
            return pa.chunked_array([[each.hex() if each else None for each in column.to_pylist()]], pa.string())
        if pa.types.is_integer(column.type) and not self.settings.blanks:
            return column
        if pa.types.is_floating(column.type):
            values = column.to_numpy()
            exact = 2.0 ** (np.finfo(values.dtype).nmant + 1) if self.sheet.typed else 1e15
            self._require_all_digits(name, np.abs(values) >= exact)
            if (np.nan_to_num(values) % 1 == 0).all() and not self.settings.blanks:
                return pa.chunked_array([pa.array(values, from_pandas=True).cast(pa.int64())])
        text = self.text(name)
        if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():  # an accent can be stored in two ways
            composed = [each and unicodedata.normalize("NFC", each) for each in text.to_pylist()]
            text = pa.chunked_array([composed], pa.string())
        if pc.any(pc.match_substring_regex(text, r"[.#:]")).as_py():
            self._refuse_errors(name, text, np.arange(len(text)))
            rounded = pc.fill_null(pc.match_substring_regex(text, r"^\d[.,]\d+E\+\d\d$"), False)
            self._require_all_digits(name, rounded.to_numpy())
            text = pc.replace_substring_regex(text, r"^(\d+)\.0+$", r"\1")
        whole = pc.all(pc.match_substring_regex(text, r"^(0|-?[1-9]\d{0,17})$")).as_py()
        return text.cast(pa.int64()) if whole else text

    def _require_all_digits(self, name: str, rounded: np.ndarray) -> None:
        if rounded.any():
            raise InputError(
                f"{self.place(name, int(rounded.argmax()))}: this key was stored as a floating-point number, which "
                "lost its last digits. Export the column as text."
            )

    def identities(self, name: str) -> np.ndarray:
        """A 64-bit hash of each key. A blank is 0."""
        column = self.keys(name)
        whole = pa.types.is_integer(column.type)
        values = pc.fill_null(column, 0).cast(pa.int64(), safe=False) if whole else pc.fill_null(column, "")
        hashes = hash_array(values.to_numpy()) | np.uint64(1)
        return np.where(column.is_null().to_numpy(), np.uint64(0), hashes)


def _is_text(words: pa.Array, rows: np.ndarray, unparsed: np.ndarray) -> bool:
    """Otherwise it is numbers with stray words, however many rows hold those."""
    real_words = unparsed & ~np.asarray(pc.match_substring_regex(words, _MARKER))
    numbers = (~unparsed).sum()
    return not numbers or (
        rows[real_words].sum() > rows[~unparsed].sum() and numbers < NUMBERS_A_STRAY_WORD * real_words.sum()
    )


def _marks_that_fit(text: pa.ChunkedArray) -> list[str]:
    return [mark for mark in MARKS if not np.isnan(written_numbers(text.drop_null(), mark)).any()]
