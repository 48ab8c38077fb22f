"""Parsing formatted numbers: decimal points or commas, thousands separators, currency signs and percentages."""

import numpy as np
import pyarrow as pa

from .untyped import pc

_SPACES = "[ \u00a0\u202f'’]"
_TAIL = r"([eE][+-]?\d+)?$"
_WRITTEN = {
    ".": rf"^[+-]?(([1-9]\d{{0,2}}((,\d\d)*(,\d{{3}})+|({_SPACES}\d{{3}})+)|\d+)(\.\d*)?|\.\d+){_TAIL}",
    ",": rf"^[+-]?(([1-9]\d{{0,2}}((\.\d{{3}})+|({_SPACES}\d{{3}})+)|\d+)(,\d*)?|,\d+){_TAIL}",
}
MARKS = tuple(_WRITTEN)


def plain_numbers(text: pa.ChunkedArray) -> np.ndarray | None:
    """The fast path: every cell is a number as a program would write it."""
    try:
        return text.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def written_numbers(text: pa.Array | pa.ChunkedArray, mark: str) -> np.ndarray:
    """Parse with `mark` as the decimal mark. A blank or unparsable cell is NaN."""
    for pattern, replacement in (
        (r"\s*[$€£¥₹]\s*", ""),
        ("−", "-"),
        (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),
        (r"(?i)^([+-]?)inf(inity)?$", r"\11e999"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    percent = pc.fill_null(pc.ends_with(text, "%"), False)
    text = pc.utf8_rtrim(text, "% \u00a0")
    text = pc.if_else(pc.match_substring_regex(text, _WRITTEN[mark]), text, None)
    digits = pc.replace_substring(pc.replace_substring_regex(text, rf"[^0-9eE+\-{mark}]", ""), mark, ".")
    values = np.asarray(digits.cast(pa.float64()).to_numpy(zero_copy_only=False))
    return np.where(np.asarray(percent), values / 100, values)
