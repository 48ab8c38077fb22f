"""The policy: the limits that the bank owns. Each says which way is looser."""

from collections.abc import Mapping
from datetime import date
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from ..core.settings import Settings, Several, parse_yaml, read_stored, validated
from ..evidence.record.base import SEVERITIES, Severity
from ..evidence.record.inputs import PolicyFacts

DEFAULT = Path(__file__).with_name("default-policy.yml")


class Looser(Enum):
    """The way in which a limit moves to let more through."""

    WHEN_LOWER = auto()
    WHEN_HIGHER = auto()
    WHEN_OFF = auto()
    WHEN_ITEMS_GO = auto()
    WHEN_MILDER = auto()
    WHEN_GRAVER = auto()
    NEVER = auto()
    """For a key that is no limit itself."""

    def between(self, old: Any, new: Any) -> bool:
        """Whether the change from `old` to `new` loosens it. None is a limit that is switched off."""
        if self is Looser.NEVER or old is None:
            return False
        if new is None:
            return True
        match self:
            case Looser.WHEN_LOWER:
                return new < old
            case Looser.WHEN_HIGHER:
                return new > old
            case Looser.WHEN_OFF:
                return old and not new
            case Looser.WHEN_ITEMS_GO:
                return bool(set(old) - set(new))
            case Looser.WHEN_MILDER:
                return SEVERITIES.index(new) > SEVERITIES.index(old)
            case Looser.WHEN_GRAVER:
                return SEVERITIES.index(new) < SEVERITIES.index(old)


Unit = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
AtLeastOne = Annotated[int, Field(ge=1)]
Topic = Literal[
    "data", "features", "windows", "candidate", "parameters", "seed", "weights", "packages", "hardware", "models"
]


class MinPositives(Settings):
    context: Annotated[AtLeastOne, Looser.WHEN_LOWER]
    train: Annotated[AtLeastOne, Looser.WHEN_LOWER]
    validation: Annotated[AtLeastOne, Looser.WHEN_LOWER]
    calibration: Annotated[AtLeastOne, Looser.WHEN_LOWER]
    holdout: Annotated[int, Field(ge=2), Looser.WHEN_LOWER]


class Gates(Settings):
    min_positives: MinPositives
    leak_auc: Annotated[float, Field(gt=0.5, le=1), Looser.WHEN_HIGHER]
    pocket_rows: Annotated[AtLeastOne, Looser.WHEN_HIGHER]
    pocket_purity: Annotated[float, Field(ge=0.5, lt=1), Looser.WHEN_HIGHER]
    pocket_share: Annotated[Unit, Looser.WHEN_HIGHER]
    combined_purity: Annotated[float, Field(ge=0.5, lt=1), Looser.WHEN_HIGHER]
    score_average_precision: Annotated[float, Field(gt=0, le=1), Looser.WHEN_HIGHER]
    later_auc: Annotated[float, Field(gt=0.5, le=1), Looser.WHEN_HIGHER]
    twin_share: Annotated[Unit, Looser.WHEN_HIGHER]


class Criteria(Settings):
    min_gain: Annotated[Unit, Looser.WHEN_LOWER]
    min_roc_auc: Annotated[float, Field(ge=0.5, le=1), Looser.WHEN_LOWER]
    min_lift: Annotated[Factor, Looser.WHEN_LOWER]
    min_average_precision: Annotated[Unit | None, Looser.WHEN_LOWER]
    min_gini: Annotated[Unit | None, Looser.WHEN_LOWER]
    min_precision: Annotated[Unit | None, Looser.WHEN_LOWER]
    threshold_shortfall: Annotated[Unit | None, Looser.WHEN_HIGHER]
    alert_rate_ratio: Annotated[Factor | None, Looser.WHEN_HIGHER]
    calibration_tolerance: Annotated[Factor, Looser.WHEN_HIGHER]
    base_rate_ratio: Annotated[Factor | None, Looser.WHEN_HIGHER]
    feature_psi: Annotated[Positive | None, Looser.WHEN_HIGHER]
    score_psi: Annotated[Positive | None, Looser.WHEN_HIGHER]
    slice_gap: Annotated[Unit, Looser.WHEN_HIGHER]
    false_alarm_ratio: Annotated[Factor, Looser.WHEN_HIGHER]
    driver_share: Annotated[Unit | None, Looser.WHEN_HIGHER]
    stress_fall: Annotated[Unit | None, Looser.WHEN_HIGHER]
    development_fall: Annotated[Unit | None, Looser.WHEN_HIGHER]
    grade_herfindahl: Annotated[Unit | None, Looser.WHEN_HIGHER]
    grade_psi: Annotated[Positive | None, Looser.WHEN_HIGHER]
    min_adverse_impact: Annotated[float, Field(gt=0, le=1), Looser.WHEN_LOWER]
    group_error_ratio: Annotated[Factor, Looser.WHEN_HIGHER]
    proxy_auc: Annotated[float, Field(ge=0.5, le=1), Looser.WHEN_HIGHER]


class Waiver(Settings):
    finding: str
    owner: Annotated[str, Field(min_length=1)]
    reason: Annotated[str, Field(min_length=1)]
    expires: date
    columns: Several[str] = ()


class Review(Settings):
    failed_gate: Annotated[bool, Looser.WHEN_OFF]
    moved_bar: Annotated[bool, Looser.WHEN_OFF]
    new_finding: Annotated[Severity | None, Looser.WHEN_GRAVER]
    fall: Annotated[Unit | None, Looser.WHEN_HIGHER]
    operating_fall: Annotated[Unit | None, Looser.WHEN_HIGHER]
    alert_ratio: Annotated[Factor | None, Looser.WHEN_HIGHER]
    holdout_share: Annotated[Unit | None, Looser.WHEN_LOWER]
    changes: Annotated[Several[Topic], Looser.WHEN_ITEMS_GO]


class Monitoring(Settings):
    false_alarms: Annotated[float, Field(gt=0, le=0.5), Looser.WHEN_LOWER]
    amber_fall: Annotated[Unit, Looser.WHEN_HIGHER]
    red_fall: Annotated[Unit, Looser.WHEN_HIGHER]
    amber_ratio: Annotated[Factor, Looser.WHEN_HIGHER]
    red_ratio: Annotated[Factor, Looser.WHEN_HIGHER]
    amber_score_psi: Annotated[Positive, Looser.WHEN_HIGHER]
    red_score_psi: Annotated[Positive, Looser.WHEN_HIGHER]
    amber_feature_psi: Annotated[Positive, Looser.WHEN_HIGHER]
    amber_share: Annotated[Unit, Looser.WHEN_HIGHER]
    red_share: Annotated[Unit, Looser.WHEN_HIGHER]
    amber_volume_ratio: Annotated[Factor, Looser.WHEN_HIGHER]


class Tier(Settings):
    approval_months: Annotated[int, Field(ge=1, le=1200)] | None = None
    monitoring_days: Annotated[int, Field(ge=1, le=36_500)] | None = None


class Policy(Settings):
    gates: Gates
    criteria: Criteria
    min_group_rows: Annotated[int, Field(ge=10), Looser.WHEN_HIGHER]
    min_group_entities: Annotated[int, Field(ge=2), Looser.WHEN_HIGHER]
    severities: Annotated[dict[str, Severity], Looser.WHEN_MILDER]
    waivers: Annotated[Several[Waiver], Looser.NEVER]  # compared one by one
    expectations: Annotated[str | None, Looser.NEVER]  # its checks are compared one by one
    review: Review
    monitoring: Monitoring
    tiers: Annotated[dict[str, Tier], Looser.WHEN_HIGHER]


def direction(key: str) -> Looser | None:
    """Which way the limit under a dotted key is looser. None for a key that this release does not know."""
    block: Any = Policy
    for name in key.split("."):
        if not (field := block.model_fields.get(name)):
            return None
        if looser := next((each for each in field.metadata if isinstance(each, Looser)), None):
            return looser
        block = field.annotation
    return None


def policy_from(changes: Any, place: object = "policy") -> Policy:
    """The default policy, with `changes` laid over it."""
    return validated(Policy, _over_the_default(changes), place)


def recorded_policy(facts: PolicyFacts) -> Policy:
    """A record's policy. Limits that only its release had are left out, and those that only ours has get defaults."""
    return read_stored(Policy, _over_the_default(facts.values), "the dossier's policy")


def _over_the_default(changes: Any) -> Any:
    return _overlay(parse_yaml(DEFAULT.read_bytes(), DEFAULT), changes)


def _overlay(default: Any, changes: Any) -> Any:
    if isinstance(default, Mapping) and isinstance(changes, Mapping):
        return {**default, **{key: _overlay(default.get(key), value) for key, value in changes.items()}}
    return default if changes == "" else changes
