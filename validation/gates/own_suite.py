"""The bank's own Great Expectations suite, run on every window."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from ...evidence.errors import InputError
from ...evidence.files import sha256
from ...evidence.record.judgements import Check
from ...evidence.settings import parse_yaml
from ...evidence.text import counted, listed
from ..expectations import ENGINE, validate, worst
from ..rule import Rule

if TYPE_CHECKING:
    from .case import Case

SUITE = Rule(
    "expectations.suite",
    "The table meets the bank's own expectations",
    "The table breaks one of the bank's own expectations",
    "Mend the data, or have the policy's owner change the expectation.",
    engine=ENGINE,
)
RULES = (SUITE,)


@dataclass(frozen=True)
class Expected:
    kind: str
    arguments: dict[str, Any]
    blocks: bool

    @property
    def columns(self) -> list[str]:
        named = [self.arguments[key] for key in ("column", "column_A", "column_B") if key in self.arguments]
        return [*named, *self.arguments.get("column_list", [])]


def parse_suite(content: bytes, path: Path) -> tuple[Expected, ...]:
    """A suite as Great Expectations writes it: `expectations`, each with `type`, `kwargs` and perhaps `severity`."""
    parse_yaml(content, path)  # for its limits and its messages
    try:
        entries = (json.loads if path.suffix == ".json" else yaml.safe_load)(content)["expectations"]
        suite = tuple(Expected(e["type"], e["kwargs"], e.get("severity", "critical") == "critical") for e in entries)
        validate([(None, [(each.kind, each.arguments) for each in suite])])
    except (ValueError, LookupError, TypeError, AttributeError, yaml.YAMLError) as error:
        shape = "It needs a list `expectations`, each with `type` and `kwargs`."
        raise InputError(f"{path} is not a Great Expectations suite ({error}). {shape}") from error
    if not suite:
        raise InputError(f"{path} has no expectations. Add some, or remove `expectations` from the policy.")
    return suite


def check(case: "Case") -> list[Check]:
    suite: tuple[Expected, ...] | None = case.policy.suite
    if not suite:
        return []
    windows = {name: rows for name, rows in case.split.windows.items() if rows.stop > rows.start}
    expectations = [(each.kind, each.arguments) for each in suite]
    results = validate([(case.dataset.for_suite.iloc[rows], expectations) for rows in windows.values()])
    checks, seen = [], Counter[str]()
    for each, outcomes in zip(suite, zip(*results, strict=True), strict=True):
        name = ".".join([each.kind.removeprefix("expect_").replace("_", "-"), *each.columns])
        seen[name] += 1
        rule = Rule(
            f"expectations.{name}" + (f".{seen[name]}" if seen[name] > 1 else ""),
            f"{each.kind.replace('_', ' ').capitalize()}: {listed(each.columns) or 'the table'}",
            SUITE.breach,
            SUITE.remedy,
            "high" if each.blocks else "medium",
            engine=ENGINE,
        )
        told = [
            f"{outcome.status} in {window}" + (f" ({counted(outcome.unexpected, 'row')})" if outcome.unexpected else "")
            for window, outcome in zip(windows, outcomes, strict=True)
            if outcome.status != "passed"
        ]
        status = "warning" if worst(outcomes) == "failed" and not each.blocks else worst(outcomes)
        checks.append(rule.result(status, listed(told) or "met in every window", _limit(each), each.columns))
    return checks


def _limit(expected: Expected) -> str:
    """Bounds as they are. Sets and patterns may name customers, so a digest stands for them."""
    rest = {key: value for key, value in expected.arguments.items() if not key.startswith("column")}
    return ", ".join(
        f"{key} {value if isinstance(value, int | float) else '#' + sha256(repr(value).encode())[:8]}"
        for key, value in sorted(rest.items())
    )
