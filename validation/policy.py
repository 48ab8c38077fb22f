"""The policy: the limits that the bank owns."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from ..core.settings import Settings, Several, parse_yaml, validated
from ..evidence.record.base import Severity

DEFAULT = Path(__file__).with_name("default-policy.yml")

Unit = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
AtLeastOne = Annotated[int, Field(ge=1)]
Topic = Literal[
    "data", "features", "windows", "candidate", "parameters", "seed", "weights", "packages", "hardware", "models"
]


class MinPositives(Settings):
    context: AtLeastOne
    train: AtLeastOne
    validation: AtLeastOne
    calibration: AtLeastOne
    holdout: Annotated[int, Field(ge=2)]


class Gates(Settings):
    min_positives: MinPositives
    leak_auc: Annotated[float, Field(gt=0.5, le=1)]
    pocket_rows: AtLeastOne
    twin_share: Unit


class Criteria(Settings):
    min_gain: Unit
    min_roc_auc: Annotated[float, Field(ge=0.5, le=1)]
    min_lift: Factor
    min_average_precision: Unit | None
    min_precision: Unit | None
    threshold_shortfall: Unit | None
    calibration_tolerance: Factor
    base_rate_ratio: Factor | None
    feature_psi: Positive | None
    score_psi: Positive | None
    slice_gap: Unit
    false_alarm_ratio: Factor
    driver_share: Unit | None
    stress_fall: Unit | None


class Waiver(Settings):
    finding: str
    owner: Annotated[str, Field(min_length=1)]
    reason: Annotated[str, Field(min_length=1)]
    expires: date
    columns: Several[str] = ()


class Review(Settings):
    failed_gate: bool
    moved_bar: bool
    new_finding: Severity | None
    fall: Unit | None
    changes: Several[Topic]


class Policy(Settings):
    gates: Gates
    criteria: Criteria
    min_group_rows: Annotated[int, Field(ge=10)]
    severities: dict[str, Severity]
    waivers: Several[Waiver]
    expectations: str | None
    review: Review


# For every other number in a policy, a higher value is the looser one.
FLOORS = ("gates.min_positives.", "criteria.min_")


def policy_from(changes: Any, place: object = "policy") -> Policy:
    """The default policy, with `changes` laid over it."""
    return validated(Policy, _overlay(parse_yaml(DEFAULT.read_bytes(), DEFAULT), changes), place)


def _overlay(default: Any, changes: Any) -> Any:
    if isinstance(default, Mapping) and isinstance(changes, Mapping):
        return {**default, **{key: _overlay(default.get(key), value) for key, value in changes.items()}}
    return default if changes == "" else changes
