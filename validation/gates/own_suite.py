"""The bank's own Great Expectations suite, run on every window."""

from ...core.files import sha256
from ...core.text import counted, listed
from ...evidence.record.judgements import Check
from ..expectations import ENGINE, validate, worst
from ..rule import Rule
from ..suite import SuiteEntry, check_ids
from .inputs import GateInputs

SUITE = Rule(
    "expectations.suite",
    "The table meets the bank's own expectations",
    "The table breaks one of the bank's own expectations",
    "Mend the data, or have the policy's owner change the expectation.",
    engine=ENGINE,
)
RULES = (SUITE,)


def check(inputs: GateInputs) -> list[Check]:
    suite = inputs.policy.suite
    if not suite:
        return []
    windows = {name: rows for name, rows in inputs.split.windows.items() if rows.stop > rows.start}
    expectations = [(each.kind, each.arguments) for each in suite]
    results = validate([(inputs.dataset.for_suite.iloc[rows], expectations) for rows in windows.values()])
    checks = []
    for each, name, outcomes in zip(suite, check_ids(suite), zip(*results, strict=True), strict=True):
        rule = Rule(
            name,
            f"{each.kind.replace('_', ' ').capitalize()}: {listed(each.columns) or 'the table'}",
            SUITE.breach,
            SUITE.remedy,
            "high" if each.blocks else "medium",
            engine=ENGINE,
        )
        breaches = [
            f"{outcome.status} in {window}" + (f" ({counted(outcome.unexpected, 'row')})" if outcome.unexpected else "")
            for window, outcome in zip(windows, outcomes, strict=True)
            if outcome.status != "passed"
        ]
        status = "warning" if worst(outcomes) == "failed" and not each.blocks else worst(outcomes)
        checks.append(rule.result(status, listed(breaches) or "met in every window", _limit(each), each.columns))
    return checks


def _limit(expected: SuiteEntry) -> str:
    """The expectation's arguments as text. Sets and patterns may name customers, so only their digests are shown."""
    rest = {key: value for key, value in expected.arguments.items() if not key.startswith("column")}
    return ", ".join(
        f"{key} {value if isinstance(value, int | float) else '#' + sha256(repr(value).encode())[:8]}"
        for key, value in sorted(rest.items())
    )
