"""A bank's own Great Expectations suite, as read from its file."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from ..core.errors import InputError
from ..core.settings import parse_yaml
from .expectations import validate

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class SuiteEntry:
    kind: str
    arguments: dict[str, Any]
    blocks: bool

    @property
    def columns(self) -> list[str]:
        named = [self.arguments[key] for key in ("column", "column_A", "column_B") if key in self.arguments]
        return [*named, *self.arguments.get("column_list", [])]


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
