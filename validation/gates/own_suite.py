"""The bank's own Great Expectations suite, run on the whole table as its file has it."""

from ...core.files import sha256
from ...core.text import counted, listed
from ...evidence.record.judgements import Check
from ..expectations import ENGINE, ExpectationResult, validate
from ..rule import Rule
from ..suite import SuiteEntry, check_ids, views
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
    results: dict[int, ExpectationResult] = {}
    for frame, (_, sharing) in zip(inputs.dataset.for_suite, views(suite), strict=True):
        (found,) = validate([(frame, [(suite[at].kind, suite[at].arguments) for at in sharing])])
        results |= zip(sharing, found, strict=True)
    rows = counted(len(inputs.dataset.for_suite[0]), "row")
    checks = []
    for at, (each, name) in enumerate(zip(suite, check_ids(suite), strict=True)):
        rule = Rule(
            name,
            f"{each.kind.replace('_', ' ').capitalize()}: {listed(each.columns) or 'the table'}",
            SUITE.breach,
            SUITE.remedy,
            "high" if each.blocks else "medium",
            engine=ENGINE,
        )
        outcome = results[at]
        observed = f"{'met' if outcome.status == 'passed' else 'not met'} on {rows}"
        if outcome.unexpected:
            observed += f", with {outcome.unexpected:,} unexpected"
        if outcome.status == "errored":
            observed = f"it could not be run: {outcome.reason}"
        status = "warning" if outcome.status == "failed" and not each.blocks else outcome.status
        checks.append(rule.result(status, observed, _limit(each), each.columns))
    return checks


def _limit(expected: SuiteEntry) -> str:
    """The expectation's arguments as text. Sets and patterns may name customers, so only their digests are shown."""
    rest = {key: value for key, value in expected.arguments.items() if not key.startswith("column")}
    return ", ".join(
        f"{key} {value if isinstance(value, int | float) else '#' + sha256(repr(value).encode())[:8]}"
        for key, value in sorted(rest.items())
    )
