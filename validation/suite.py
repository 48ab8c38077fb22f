"""A bank's own Great Expectations suite, as read from its file."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..core.errors import InputError
from ..core.settings import parse_yaml
from ..tables.suite_view import View, Wanted
from .expectations import validate

_COLUMN_KEYS = ("column", "column_A", "column_B")
_OF_TEXT = re.compile("regex|like_pattern|lengths|strftime|parseable|json")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?P<clock>[T ]\d\d:[\d:.]+(?P<zone>Z|[+-][\d:]+)?)?")


@dataclass(frozen=True)
class SuiteEntry:
    kind: str
    arguments: dict[str, Any]
    blocks: bool

    @property
    def columns(self) -> list[str]:
        named = [self.arguments[key] for key in _COLUMN_KEYS if key in self.arguments]
        return [*named, *(self.arguments.get("column_list") or [])]

    @property
    def view(self) -> View:
        if self.kind.startswith("expect_table") or self.kind == "expect_column_to_exist" or not self.columns:
            return View(None, self._compared_with)
        columns = tuple(self.columns)
        return View(None if self.arguments.get("row_condition") else columns, self._compared_with, columns)

    @property
    def _compared_with(self) -> dict[str, Wanted]:
        """Without this, "7995" in a CSV would be a number, and a rule against that text could never fail."""
        given = self.arguments
        values = _leaves([given.get("value_set"), given.get("value_pairs_set")])
        types = _leaves([given.get("type_"), given.get("type_list")])
        kind: Wanted | None = None
        if _OF_TEXT.search(self.kind) or (values and all(isinstance(each, str) for each in values)) or "str" in types:
            kind = "text"
        elif self.kind.endswith(("greater_than_b", "increasing", "decreasing")):
            kind = "times"
        for bound in (given.get("min_value"), given.get("max_value")):
            if found := _DATE.fullmatch(str(bound)):
                kind = "zoned times" if found["zone"] else "times" if found["clock"] else "dates"
        wanted: dict[str, Wanted] = dict.fromkeys(_compared_with_text(given.get("row_condition")), "text")
        if kind:
            wanted.update((column, kind) for column in self.columns)
        return wanted


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [leaf for each in value for leaf in _leaves(each)]
    return [] if value is None else [value]


def _compared_with_text(condition: Any) -> Iterator[str]:
    """Columns that a row condition compares with text, in any of the library's ways to write one."""
    if isinstance(condition, str):
        pattern = r"""(?:col\(["']([^"']+)["']\)|`([^`]+)`|(\w+))\s*(?:[=!<>]=|[<>]|(?:not )?in)\s*[\[(]?["']"""
        yield from ("".join(each) for each in re.findall(pattern, condition))
    elif isinstance(condition, dict):
        if any(isinstance(each, str) for each in _leaves(condition.get("parameter"))):
            yield condition["column"]["name"]
        for inner in (*condition.get("conditions", ()), condition.get("pass_through_filter")):
            yield from _compared_with_text(inner)


def views(suite: Sequence[SuiteEntry]) -> list[tuple[View, list[int]]]:
    """Each view of the table that the suite needs, and the positions of the expectations that share it."""
    found: dict[str, tuple[View, list[int]]] = {}
    for at, entry in enumerate(suite):
        found.setdefault(repr(entry.view), (entry.view, []))[1].append(at)
    return list(found.values())


def parse_suite(content: bytes, path: Path) -> tuple[SuiteEntry, ...]:
    """A suite as Great Expectations writes it: `expectations`, each with `type`, `kwargs` and perhaps `severity`."""
    parse_yaml(content, path)  # for its limits and its messages
    try:
        entries = (json.loads if path.suffix == ".json" else yaml.safe_load)(content)["expectations"]
        suite = tuple(SuiteEntry(e["type"], e["kwargs"], e.get("severity", "critical") == "critical") for e in entries)
        validate([(None, [(each.kind, each.arguments) for each in suite])])
    except (ValueError, LookupError, TypeError, AttributeError, yaml.YAMLError) as error:
        shape = "It needs a list `expectations`, each with `type` and `kwargs`."
        raise InputError(f"{path} is not a Great Expectations suite ({error}). {shape}") from error
    if not suite:
        raise InputError(f"{path} has no expectations. Add some, or remove `expectations` from the policy.")
    return suite


def check_ids(suite: Sequence[SuiteEntry]) -> Iterator[str]:
    """Each is named after its type and columns, with a number from the second of that name on."""
    seen = Counter[str]()
    for each in suite:
        name = ".".join(["expectations", each.kind.removeprefix("expect_").replace("_", "-"), *each.columns])
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}.{seen[name]}"
