"""The gates, which run before any training. A new gate is a module with RULES and `check`, and a line in GATES."""

from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

from ...evidence.record.judgements import Check
from . import (
    duplicates,
    environment,
    labels,
    later_outcomes,
    own_models,
    own_suite,
    repeats,
    schema,
    score_leaks,
    score_range,
    sources,
    target_exclusion,
    time_order,
)
from .inputs import GateInputs

# These judge the table's meaning, which a table that fails its schema does not have.
NEED_SOUND_TABLE = (
    score_range, labels, target_exclusion, score_leaks, later_outcomes, time_order, duplicates, repeats, own_suite,
)  # fmt: skip
# After the schema gate, in the order of the report.
GATES = (sources, own_models, *NEED_SOUND_TABLE, environment)
RULES = tuple(rule for gate in (schema, *GATES) for rule in gate.RULES)


def run_gates(inputs: GateInputs) -> list[Check]:
    first = _checks(schema, inputs)
    sound = not any(check.blocks for check in first)

    def later(gate: ModuleType) -> list[Check]:
        if sound or gate not in NEED_SOUND_TABLE:
            return _checks(gate, inputs)
        return [rule.skip("the table failed its schema") for rule in gate.RULES]

    with ThreadPoolExecutor(3) as pool:  # some wait for Great Expectations while others compute
        return first + [check for checks in pool.map(later, GATES) for check in checks]


def _checks(gate: ModuleType, inputs: GateInputs) -> list[Check]:
    try:
        return gate.check(inputs)
    except MemoryError:
        raise
    except Exception as error:  # its message may quote a cell, so only its kind is kept
        return [rule.result("errored", f"the check crashed with {type(error).__name__}") for rule in gate.RULES]
