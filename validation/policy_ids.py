"""A policy may rate or waive only what exists. A misspelt id would leave the bank's rating unapplied, in silence."""

from ..core.errors import InputError
from ..core.text import suggestion
from . import gates
from .analyses import ANALYSES
from .gates import environment, own_models, schema, time_order
from .policy_file import LoadedPolicy
from .suite import check_ids

# Gates that only some runs have, or that run after training.
LATER_GATES = (
    schema.EMBEDDINGS,
    environment.FAST_PATH,
    environment.MEMBERS,
    environment.DEVICE,
    own_models.AGREEMENT,
    time_order.CALIBRATION,
)


def require_known_ids(policy: LoadedPolicy) -> None:
    rules = (*gates.RULES, *LATER_GATES, *(rule for analysis in ANALYSES for rule in analysis.rules))
    known = list(dict.fromkeys([*(rule.id for rule in rules), *check_ids(policy.suite)]))
    named = {"severities": list(policy.rules.severities), "waivers": [each.finding for each in policy.rules.waivers]}
    for key, names in named.items():
        for name in (name for name in names if name not in known):
            raise InputError(f"{policy.facts.name}: {key}: there is no check '{name}'. {suggestion(name, known)}")
