"""Acceptance criteria: the policy, applied to a record's figures. A breach is a finding; it blocks nothing."""

from ...evidence.record import Record
from ...evidence.record.judgements import Check
from ..policy import Criteria
from . import performance, provenance, stability

# Among findings of one severity, this is the order of the report.
CRITERIA = (
    performance.direction,
    performance.skill,
    stability.base_rate,
    performance.calibration,
    performance.comparison,
    performance.floors,
    performance.threshold,
    provenance.weights,
    stability.features,
    stability.score,
    stability.periods,
    stability.segments,
    stability.entities,
    performance.robustness,
)


def apply_criteria(record: Record, limits: Criteria) -> list[Check]:
    return [check for criterion in CRITERIA for check in criterion(record, limits)]
