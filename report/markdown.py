"""Markdown for Quarto. Every value is escaped, unless our own code marked it as `Markup`."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from ..core.text import UNDEFINED, count, interval, significant, visible
from ..evidence.record.base import Estimate

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_ESCAPE = re.compile(r"\\(.)|\*\*|\{\.tag\}")
_ITEM = re.compile(r"\s*([-*•–]|[0-9]{1,3}[.)])\s+(?=\S)")
LONGEST_WORD, LONGEST_CELL, PADDING, PAGE_LETTERS = 16, 48, 2, 118


def inert(value: object) -> Markup:
    """Escape a value as one line of plain text, so that nothing in it is read as a shortcode, tag or markup."""
    if isinstance(value, Markup):
        return value
    edged = visible(f"|{'' if value is None else value}|")[1:-1]  # a space at either end may part it from a neighbour
    return Markup(_PUNCTUATION.sub(r"\\\g<0>", edged))


def prose(text: str, indent: int = 0) -> Markup:
    """The author's paragraphs and lists, with everything else escaped. `indent` sets it within an item of a list."""
    blocks: list[tuple[str, str]] = []
    joins = False
    for line in text.splitlines():
        if item := _ITEM.match(line):
            blocks.append((item[1], line[item.end() :]))
        elif line.strip() and joins:
            blocks[-1] = blocks[-1][0], f"{blocks[-1][1]} {line}"
        elif line.strip():
            blocks.append(("", line))
        joins = bool(line.strip())
    lines, is_list = [], sum(bool(marker) for marker, _ in blocks) > 1
    for at, (marker, words) in enumerate(blocks):
        if marker and is_list:
            bullet = f"{marker[:-1]}." if marker[0].isdigit() else "-"
            lines += [*([""] if at and not blocks[at - 1][0] else []), f"{bullet} {inert(visible(words))}"]
        else:
            lines += [*([""] if at else []), inert(visible(f"{marker} {words}"))]
    return Markup(f"\n{' ' * indent}".join(lines))


def marked(text: str, status: str) -> Markup:
    """One of our own status words, in its colour."""
    return Markup(f"[{inert(text)}]{{.status .{status}}}")


def with_code(text: str) -> Markup:
    """Escape our own advice, but keep `settings` as code. Only plain names qualify: shortcodes expand in code."""
    parts = re.split(r"`([\w.: ]+)`", text, flags=re.ASCII)
    return Markup("".join(f"`{part}`" if at % 2 else str(inert(part)) for at, part in enumerate(parts)))


def with_tag(text: str, tag: str) -> Markup:
    """Text, and under it an id in small type."""
    return Markup(f"{inert(text)} [{inert(tag)}]{{.tag}}")


def strong(value: object, when: object = True) -> Markup:
    text = inert(value).strip()
    return Markup(f"**{text}**") if when and text else text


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

    def table(
        self, caption: str, headers: Sequence[str], align: str, *, caller: Callable[[], str], widths: Sequence[int] = ()
    ) -> Markup:
        """`align` has an l or an r for each column; its last letter serves for the rest."""
        rows = [json.loads(line) for line in caller().split("\n") if line.strip()]
        if not rows:
            return Markup()
        heads = [str(inert(each)) for each in headers]
        align = align.ljust(len(heads), align[-1])
        widths = widths or _widths(heads, rows, align)
        # Pandoc reads a column's share of the page from its number of dashes.
        rules = [
            (":" if side == "l" else "") + "-" * (width * 8) + (":" if side == "r" else "")
            for width, side in zip(widths, align, strict=False)
        ]
        lines = "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, rules, *rows))
        if caption:
            self.tables += 1
        label = f"::: {{.caption-line}}\n**Table {self.tables}.** {inert(caption)}\n:::\n\n" if caption else ""
        kind = "short-table" if len(rows) <= 12 and sum(map(len, map("".join, rows))) < 1800 else "long-table"
        return Markup(f"\n:::: {{.{kind}}}\n{label}{lines}\n::::\n")

    def figure(self, name: str, caption: str, *arguments: object) -> Markup:
        if caption:
            self.figures += 1
        image = f'![]({self.draw(name, *arguments)}){{width=100% fig-alt="Chart: {name.replace("_", " ")}"}}'
        label = f"\n::: {{.legend-line}}\n**Figure {self.figures}.** {inert(caption)}\n:::\n" if caption else ""
        return Markup(f"\n:::: {{.plate}}\n{image}\n{label}::::\n")


def _widths(heads: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> list[int]:
    """Column widths in characters. Numbers never wrap; text shares the rest, with room for its longest word."""
    minimum, wanted = [], []
    for side, *column in zip(align, heads, *rows, strict=False):
        head, *cells = (_ESCAPE.sub(r"\1", each) for each in column)
        word, lengths = min(max(map(len, " ".join([head, *cells, "-"]).split())), LONGEST_WORD), list(map(len, cells))
        minimum.append(PADDING + max(word + 1, max(lengths) if side == "r" else 0))
        wanted.append(
            max(minimum[-1], PADDING + min((max(lengths) + 2 * sum(lengths) // len(cells)) // 3, LONGEST_CELL))
        )
    spare_share = min(max(PAGE_LETTERS - sum(minimum), 0) / max(sum(wanted) - sum(minimum), 1), 1)
    return [round(low + spare_share * (high - low)) for low, high in zip(minimum, wanted, strict=True)]
