"""Which methods a record claims to follow, and in which versions."""

from ..evidence.record import Assessment
from ..evidence.record.judgements import AnalysisUsed

# These are no analyses, but have versions for the same reason.
GATES = AnalysisUsed(id="gates", version=1, criteria=[])
"""Raise it when a gate's severity changes."""
FINDINGS = AnalysisUsed(id="findings", version=1, criteria=[])
"""Raise it when the same checks and policy would give other findings, ratings or waivers."""
DEFAULT_POLICY = AnalysisUsed(id="default-policy", version=1, criteria=[])
"""Raise it when a value in the default policy changes."""
ROLES = AnalysisUsed(id="roles", version=2, criteria=[])
"""Raise it when the same config and tuning would give another candidate or incumbent."""
TRAINING_LUCK = AnalysisUsed(id="training-luck", version=2, criteria=[])
"""Raise it when the same members would give another variance. A record that does not list it has version 1."""
OTHER_METHODS = (GATES, FINDINGS, DEFAULT_POLICY, ROLES, TRAINING_LUCK)

# Format 1 began without the list `analyses`. Its records used these, each in version 1. This never changes.
_FROM_THE_START = {
    "gates": [  # those that every run has, whatever its config
        *("schema.times", "schema.labels", "schema.finite", "schema.empty-columns", "labels.positives", "labels.rare"),
        *("target-exclusion.target", "target-exclusion.single-feature", "target-exclusion.pure-pocket"),
        *("time-order.windows", "time-order.label-delay", "duplicates.ids", "duplicates.twins", "environment.lock"),
    ],
    "roles": [],
    "findings": [],
    "default-policy": [],
    "ranking": ["performance.direction", "performance.skill"],
    "base-rate": ["drift.base-rate"],
    "calibration": ["calibration.probabilities"],
    "comparison": ["performance.comparison"],
    "floors": ["performance.average-precision", "threshold.precision"],
    "queue": ["threshold.target"],
    "provenance": ["weights.compact", "weights.licence"],
    "feature-drift": ["drift.features"],
    "score-drift": ["drift.score"],
    "periods": ["stability.periods"],
    "segments": ["segments.weak", "segments.false-alarms"],
    "entities": ["entities.overlap"],
    "drivers": ["robustness.one-driver"],
    "stress": ["robustness.stress"],
    "calibration-ties": ["calibration.ranking"],
    "studies": [],
}


def claims(record: Assessment) -> dict[str, AnalysisUsed]:
    """Every release has had the first analyses and their criteria, so a record cannot shed one by not listing it."""
    listed = {each.id: each for each in record.analyses}
    for name, criteria in _FROM_THE_START.items():
        used = listed.get(name, AnalysisUsed(id=name, version=1, criteria=[]))
        listed[name] = used.replace(criteria=list(dict.fromkeys([*criteria, *used.criteria])))
    return listed
