"""The evidence record. Pure functions fill it; templates and figures only display it."""

import json
from typing import Literal

from pydantic import JsonValue, ValidationError

from ...core.config import ThresholdPlan
from ...core.errors import InputError
from ...core.settings import read_stored
from .base import RecordPart
from .inputs import CheckpointFacts, DataFacts, Drift, Environment, Fold, PolicyFacts, Run, Sample, TuningResult, Window
from .judgements import Check, Finding, Previous, Shortcoming
from .results import Comparison, Diagnostics, ModelResult, Pair, Probe, Study

FORMAT = 1


class ModelCard(RecordPart):
    """The model as its owner describes it."""

    id: str
    version: str | None
    owner: str | None
    tier: str | None
    use: str | None
    event: str
    purpose: str | None
    assumptions: list[str]
    limits: list[str]
    monitoring: str | None

    @property
    def label(self) -> str:
        return f"{self.id} {self.version}" if self.version else self.id


class Record(RecordPart):
    """evidence.json. A run that a gate stopped has no models, and none of the fields that follow from them."""

    format: Literal[1]
    run: Run
    model: ModelCard
    config: dict[str, JsonValue]
    policy: PolicyFacts
    environment: Environment
    weights: dict[str, CheckpointFacts]
    data: DataFacts
    windows: dict[str, Window]
    folds: list[Fold]
    checks: list[Check]
    samples: list[Sample] = []
    tuning: dict[str, TuningResult] = {}
    threshold_rule: str
    models: dict[str, ModelResult] = {}
    comparison: Comparison | None = None
    exploratory: list[Pair] = []
    """Other models against the incumbent, with intervals widened for their number."""
    diagnostics: Diagnostics | None = None
    drift: Drift | None = None
    drivers: list[Probe] = []
    stress: list[Probe] = []
    studies: list[Study] = []
    criteria: list[Check] = []
    findings: list[Finding] = []
    shortcomings: list[Shortcoming] = []
    previous: Previous | None = None

    @property
    def blocked(self) -> list[Check]:
        return [check for check in self.checks if check.blocks]

    @property
    def subject(self) -> ModelResult | None:
        """The model under review: the candidate, or a lone score."""
        return self.models[self.diagnostics.model] if self.diagnostics else None

    @property
    def threshold_plan(self) -> ThresholdPlan:
        return read_stored(ThresholdPlan, self.config.get("threshold"), "the dossier's threshold settings")

    def is_reversed(self, name: str) -> bool:
        """A supplied score that is higher where safer. Its figures are those of its mirror image."""
        named = self.config.get("higher_is_safer")
        return isinstance(named, list) and name in named

    def own_threshold(self, name: str) -> float:
        """On the scale of the user's own column."""
        model = self.models[name]
        if not self.is_reversed(name):
            return model.threshold.value
        return (0 if model.holdout.brier is None else 1) - model.threshold.value

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


def parse_record(content: bytes, place: object) -> Record:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not an evidence record: {error}. Fetch the dossier again.") from error
    if not isinstance(fields, dict) or "format" not in fields:
        raise InputError(f"{place} is not an evidence record: it names no format. Give a dossier's evidence.json.")
    if fields["format"] != FORMAT:
        raise InputError(
            f"{place} has format {fields['format']}, and this release reads {FORMAT}. Upgrade riskdossier."
        )
    return read_stored(Record, fields, place)
