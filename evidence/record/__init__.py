"""The evidence record. Pure functions fill it; templates and figures only display it."""

import json
from datetime import date
from typing import Final, Literal

from pydantic import JsonValue

from ...core.config import ThresholdPlan
from ...core.errors import InputError
from ...core.model_key import ModelKey
from ...core.model_kind import ModelKind, worded
from ...core.settings import read_stored
from .base import IMPLEMENTATION_TEST, MONITORING, Estimate, RecordPart
from .credit import Grades, Vintages
from .explanations import Explanations
from .fairness import Fairness, Proxies
from .features import Profiles
from .implementation import ImplementationRecord
from .inputs import (
    CheckpointFacts,
    DataFacts,
    Drift,
    Environment,
    Fold,
    ModelFile,
    PolicyFacts,
    Run,
    Sample,
    TuningResult,
    Window,
)
from .judgements import AnalysisUsed, Check, Finding, IncumbentReview, Previous, Shortcoming
from .monitoring import MonitoringRecord
from .performance import Costs, Curves, Development
from .register import Carried
from .results import Backtest, Comparison, Diagnostics, EmbeddingGain, ModelResult, Pair, Probe, Study

FORMAT: Final = 1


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
    kind: ModelKind = "fraud"
    name: str | None = None
    developer: str | None = None
    origin: str | None = None
    deployed: date | None = None
    dependencies: list[str] = []
    rationale: str | None = None
    alternatives: str | None = None
    lineage: str | None = None

    def words(self, text: str) -> str:
        """Our own text, in the words of this kind of model."""
        return worded(self.kind, text)

    @property
    def label(self) -> str:
        return f"{self.id} {self.version}" if self.version else self.id


class Assessment(RecordPart):
    """The record up to its findings: all that a comparison of two runs reads."""

    format: Literal[1]
    run: Run
    model: ModelCard
    config: dict[str, JsonValue]
    policy: PolicyFacts
    environment: Environment
    weights: dict[str, CheckpointFacts]
    model_files: dict[str, ModelFile] = {}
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
    results: dict[str, JsonValue] = {}
    """By the analysis's id, for those that have no field of their own above."""
    analyses: list[AnalysisUsed] = []
    criteria: list[Check] = []
    findings: list[Finding] = []

    @property
    def models_by_key(self) -> dict[ModelKey, ModelResult]:
        return {ModelKey.parse(name): model for name, model in self.models.items()}

    @property
    def blocked(self) -> list[Check]:
        return [check for check in self.checks if check.blocks]

    @property
    def subject(self) -> ModelResult | None:
        """The model under review: the candidate, or a lone score."""
        return self.models[self.diagnostics.model] if self.diagnostics else None

    @property
    def drift_reference(self) -> str:
        """The rows that the holdout is compared with, in words."""
        return "before the holdout" if next(iter(self.windows)) == "calibration" else "before calibration"

    @property
    def embedding_gain(self) -> EmbeddingGain | None:
        return self._result("embeddings", EmbeddingGain)

    @property
    def backtest(self) -> Backtest | None:
        return self._result("backtest", Backtest)

    @property
    def incumbent_review(self) -> IncumbentReview | None:
        return self._result("incumbent", IncumbentReview)

    @property
    def explanations(self) -> Explanations | None:
        return self._result("explanations", Explanations)

    @property
    def curves(self) -> Curves | None:
        return self._result("curves", Curves)

    @property
    def costs(self) -> Costs | None:
        return self._result("costs", Costs)

    @property
    def development(self) -> Development | None:
        return self._result("development", Development)

    @property
    def profiles(self) -> Profiles | None:
        return self._result("profiles", Profiles)

    @property
    def grades(self) -> Grades | None:
        return self._result("grades", Grades)

    @property
    def vintages(self) -> Vintages | None:
        return self._result("vintages", Vintages)

    @property
    def fairness(self) -> Fairness | None:
        return self._result("fairness", Fairness)

    @property
    def proxies(self) -> Proxies | None:
        return self._result("proxies", Proxies)

    def compared(self, name: str) -> Estimate:
        """A model's average precision or, for a credit model, its Gini."""
        return self.models[name].holdout.compared(self.model.kind)

    @property
    def has_threshold(self) -> bool:
        return self.threshold_plan.applies_to(self.model.kind)

    def _result[Part: RecordPart](self, name: str, kind: type[Part]) -> Part | None:
        return read_stored(kind, self.results[name], f"the dossier's {name} result") if name in self.results else None

    @property
    def threshold_plan(self) -> ThresholdPlan:
        return read_stored(ThresholdPlan, self.config.get("threshold"), "the dossier's threshold settings")

    def uses_embeddings(self, name: str) -> bool:
        """A tuned model with more inputs than the table has features."""
        raw = sum(feature.kind != "left out" for feature in self.data.features)
        return name in self.tuning and self.tuning[name].features > raw

    @property
    def training_unknown(self) -> list[str]:
        """The user's own models and scores whose last day of training is not stated."""
        blocks = (self.config.get(key) for key in ("scores", "models"))
        given = [pair for block in blocks if isinstance(block, dict) for pair in block.items()]
        stated = {name for name, each in given if isinstance(each, dict) and each.get("trained_until")}
        return list(dict.fromkeys(name for name, _ in given if name not in stated))

    def is_reversed(self, name: str) -> bool:
        """A supplied score that is higher where safer. Its figures are those of its mirror image."""
        named = self.config.get("higher_is_safer")
        return isinstance(named, list) and name in named

    def own_threshold(self, name: str) -> float:
        """On the scale of the user's own column."""
        return self.mirrored(name, self.models[name].threshold.value)

    def mirrored(self, name: str, value: float) -> float:
        """From the scale that a model is judged on to that of the user's own column, or back."""
        if not self.is_reversed(name):
            return value
        return (0 if self.models[name].holdout.brier is None else 1) - value


class Record(Assessment):
    """evidence.json. A run that a gate stopped has no models, and none of the fields that follow from them."""

    shortcomings: list[Shortcoming] = []
    previous: Previous | None = None
    carried: Carried = Carried()
    guidance: list[str] = []
    """The supervisory texts that the report maps its evidence to."""


type AnyRecord = Record | ImplementationRecord | MonitoringRecord


def parse_record(content: bytes, place: object) -> Record:
    if not isinstance(record := parse_any_record(content, place), Record):
        raise InputError(f"{place} is of the kind '{record.kind}', and this needs a validation. Give that dossier.")
    return record


def parse_any_record(content: bytes, place: object) -> AnyRecord:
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
    if fields.get("kind") == IMPLEMENTATION_TEST:
        return read_stored(ImplementationRecord, fields, place)
    if fields.get("kind") == MONITORING:
        return read_stored(MonitoringRecord, fields, place)
    return read_stored(Record, fields, place)
