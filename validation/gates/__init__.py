"""The gates, which run before any training. A new gate is a module with RULES and `check`, and a line in GATES."""

from ...evidence.record.judgements import Check
from . import duplicates, environment, labels, own_suite, schema, target_exclusion, time_order
from .case import Case

GATES = (schema, labels, target_exclusion, time_order, duplicates, own_suite, environment)
# These judge the table's meaning, which a table that fails its schema does not have.
NEED_SOUND_TABLE = (labels, target_exclusion, time_order, duplicates, own_suite)


def run_gates(case: Case) -> list[Check]:
    checks: list[Check] = []
    for gate in GATES:
        if gate in NEED_SOUND_TABLE and any(check.blocks and check.id.startswith("schema.") for check in checks):
            checks += [rule.skip("the table failed its schema") for rule in gate.RULES]
            continue
        try:
            checks += gate.check(case)
        except MemoryError:
            raise
        except Exception as error:  # its message may quote a cell, so only its kind is kept
            checks += [rule.result("errored", f"the check crashed with {type(error).__name__}") for rule in gate.RULES]
    return checks
