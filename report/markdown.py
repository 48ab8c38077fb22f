"""Markdown for Quarto, in which every value is text unless our own code marked it up."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from ..evidence.record.base import Estimate
from ..evidence.text import UNDEFINED, count, interval, significant, visible

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_ESCAPE = re.compile(r"\\(.)|\*\*")
LONGEST_WORD, LONGEST_CELL = 22, 48


def inert(value: object) -> Markup:
    """One line with every ASCII punctuation mark escaped: no shortcode, tag or markup survives it."""
    return value if isinstance(value, Markup) else Markup(_PUNCTUATION.sub(r"\\\g<0>", visible("" if value is None else value)))


def strong(value: object, when: object = True) -> Markup:
    return Markup(f"**{inert(value)}**") if when and inert(value) else inert(value)


def cell(value: object) -> str:
    """A typed value from a study's table."""
    if isinstance(value, Estimate):
        return interval(value, form=significant) if value.high < 0.1 else interval(value)
    if isinstance(value, float):
        return significant(value)
    return UNDEFINED if value is None else count(value) if isinstance(value, int) else str(value)


def row(*cells: object) -> Markup:
    """One row, for the body of a `table` call."""
    return Markup(json.dumps([str(inert(each)) for each in cells]) + "\n")


@dataclass
class Exhibits:
    """Numbers the tables and figures of one document."""

    draw: Callable[..., str]
    """Draws a named figure, and returns its file's name."""
    tables: int = 0
    figures: int = 0

    def table(self, caption: str, headers: Sequence[str], align: str, *, caller: Callable[[], str]) -> Markup:
        """`align` has an l or an r for each column; its last letter serves for the rest."""
        rows = [json.loads(line) for line in caller().split("\n") if line.strip()]
        if not rows:
            return Markup()
        heads = [str(inert(each)) for each in headers]
        align = align.ljust(len(heads), align[-1])
        widths = [_width(head, column, side) for head, column, side in zip(heads, zip(*rows, strict=True), align, strict=False)]
        # Pandoc reads a column's share of the page from its number of dashes.
        rules = [":" * (side == "l") + "-" * (width * 8) + ":" * (side == "r") for width, side in zip(widths, align, strict=False)]
        lines = "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, rules, *rows))
        self.tables += bool(caption)
        label = f"::: {{.caption-line}}\n**Table {self.tables}.** {inert(caption)}\n:::\n\n" if caption else ""
        kind = "short-table" if len(rows) <= 12 and sum(map(len, map("".join, rows))) < 1800 else "long-table"
        return Markup(f"\n:::: {{.{kind}}}\n{label}{lines}\n::::\n")

    def figure(self, name: str, caption: str, *arguments: object) -> Markup:
        self.figures += 1
        image = f'![]({self.draw(name, *arguments)}){{width=100% fig-alt="Figure {self.figures}: {name.replace("_", " ")}"}}'
        return Markup(f"\n:::: {{.plate}}\n{image}\n\n::: {{.legend-line}}\n**Figure {self.figures}.** {inert(caption)}\n:::\n::::\n")


def _width(head: str, column: Sequence[str], side: str) -> int:
    """Figures are never broken across lines. Prose gets room by its length, and at least for its longest word."""
    head, *cells = (_ESCAPE.sub(r"\1", each) for each in (head, *column))
    word = min(max(map(len, " ".join([head, *cells, "-"]).split())), LONGEST_WORD)
    longest = max(map(len, cells))
    typical = longest if side == "r" else (longest + 2 * sum(map(len, cells)) // len(cells)) // 3
    return max(word, min(typical, LONGEST_CELL)) + 3
