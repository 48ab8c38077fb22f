"""What an analysis is, and what it is given. The analyses themselves are in analyses/."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd

from ..core.config import Config
from ..core.model_key import ModelKey
from ..core.model_kind import worded
from ..core.periods import Clock
from ..evidence.record import Assessment
from ..evidence.record.base import RecordPart
from ..evidence.record.inputs import CheckpointFacts, ModelFile, TuningResult
from ..evidence.record.judgements import Check
from ..evidence.record.results import Study
from ..tables.dataset import Dataset, Split
from .freezing import OperatingPoint, ScoreMap
from .policy import Criteria, Policy
from .roles import Roles
from .rule import Rule
from .score_table import ScoreTable
from .statistics.drift import DriftReference

Shuffles = Sequence[tuple[np.ndarray, np.ndarray]]
"""Each is some sorted rows of the holdout, and a permutation of them."""


class Unavailable(Exception):
    """A result that a stored record lacks, or that needs more than a dossier holds."""


@dataclass(frozen=True)
class EvaluationPlan:
    """What was settled before any holdout label was read. The record holds all of it."""

    config: Config
    policy: Policy
    roles: Roles
    clock: Clock
    features: Sequence[str]
    checkpoints: Mapping[str, CheckpointFacts]
    tuning: Mapping[str, TuningResult]
    model_files: Mapping[str, ModelFile] = field(default_factory=dict)


class StudyScores(Protocol):
    """The scores that a study made, waiting for the holdout's labels."""

    def report(self, inputs: AnalysisInputs) -> Study: ...


@dataclass(frozen=True)
class RunContext:
    """What only the run itself has: the whole table, and models that can be run again."""

    dataset: Dataset
    split: Split
    feature_references: Mapping[str, DriftReference]
    outputs: Mapping[ModelKey, np.ndarray]
    """Each scorer's output on the rows of the score table, before its map."""
    score_maps: Mapping[ModelKey, ScoreMap]
    holdout: pd.DataFrame
    """The raw rows that our models and the supplied scores were given."""
    rescore: Mapping[ModelKey, Callable[[pd.DataFrame, str], np.ndarray] | None]
    """A model's output for other rows, shown as a stage with this label. None for a supplied score."""
    score_shuffled: Mapping[ModelKey, Callable[[Shuffles, str], Mapping[str, np.ndarray]] | None]
    """The same for the holdout, with each of the model's inputs shuffled in turn."""
    contributions: Mapping[ModelKey, Callable[[pd.DataFrame, str], Mapping[str, np.ndarray]] | None]
    """The SHAP values of each input for some rows. None unless it is a tree model."""
    slow: Collection[ModelKey]
    """The models that run a foundation model for every row."""
    studies: Sequence[StudyScores]

    def features_of(self, key: ModelKey) -> pd.DataFrame:
        """What a model reads, in every row of the table."""
        own = self.dataset.model_rows.get(key.name)
        return own.frame if own else self.dataset.features

    def holdout_of(self, key: ModelKey) -> pd.DataFrame:
        return self.dataset.given_to(key.name, self.split.holdout, self.holdout)


@dataclass(frozen=True)
class AnalysisInputs:
    plan: EvaluationPlan
    scores: ScoreTable
    operating_points: Mapping[ModelKey, OperatingPoint]
    backtest: ScoreTable | None = None
    context: RunContext | None = None
    results: dict[str, Any] = field(default_factory=dict)
    """Those that are known so far, by the analysis's id."""

    @property
    def candidate(self) -> ModelKey:
        return self.plan.roles.candidate

    @property
    def limits(self) -> Criteria:
        return self.plan.policy.criteria

    @property
    def is_credit(self) -> bool:
        return self.scores.kind == "credit"

    def words(self, text: str) -> str:
        """Our own text, in the words of this kind of model."""
        return worded(self.scores.kind, text)

    @property
    def run(self) -> RunContext:
        if self.context is None:
            raise Unavailable
        return self.context

    def result[R](self, analysis: Analysis[R]) -> R:
        """Any analysis's result. It is computed once, when first asked for."""
        if analysis.id not in self.results:
            self.results[analysis.id] = analysis.compute(self)
        return self.results[analysis.id]

    def for_each_model[R](self, compute: Callable[[ModelKey], R]) -> dict[ModelKey, R]:
        _ = self.scores.bootstrap.draws  # made once, before the threads share them
        with ThreadPoolExecutor(2) as pool:
            return dict(zip(self.scores.models, pool.map(compute, self.scores.models), strict=True))


@dataclass(frozen=True, kw_only=True)
class Analysis[R]:
    id: str
    version: int
    """Raise it whenever the same inputs would give another figure, status or severity."""
    same_figures_since: int | None = None
    """An earlier version whose figures this one still gives, where only the criteria have changed since."""
    needs: Literal["scores", "run"]
    """`scores` is the plan and the score table, so `verify --recompute` can derive it. `run` adds `inputs.run`."""
    compute: Callable[[AnalysisInputs], R]
    rules: tuple[Rule, ...] = ()
    """One for each criterion that `judge` may give."""
    judge: Callable[[R, AnalysisInputs], Iterable[Check]] = lambda *_: ()
    result_type: type[RecordPart] | None = None
    """The record keeps such a result in `results`, under the id. None, for "does not apply", is left out."""
    read: Callable[[Assessment], R] | None = None
    """For a result that has its own place in the record instead: how to get it back."""
    section: str | None = None
    """The Jinja2 source of a section that shows a result in `results`, which it knows as `result`."""
    counts_training_luck: bool = False
    """In its intervals, so that its figures for a bag also depend on the version of that method."""

    def criteria(self, inputs: AnalysisInputs) -> list[Check]:
        checks = list(self.judge(inputs.result(self), inputs))
        if undeclared := {check.id for check in checks} - {rule.id for rule in self.rules}:
            raise ValueError(f"The analysis {self.id} judged {min(undeclared)}, which is not among its rules.")
        own_text = ("title", "breach", "remedy", "limit")
        return [check.replace(**{key: inputs.words(getattr(check, key)) for key in own_text}) for check in checks]

    def stored(self, record: Assessment) -> R:
        """Its result as a record holds it."""
        if self.read:
            return self.read(record)
        if self.result_type is None or self.id not in record.results:
            raise Unavailable
        try:
            result: Any = self.result_type.read(record.results[self.id])
        except ValueError as error:  # another version's
            raise Unavailable from error
        return result


def nothing(_: object) -> None:
    """`compute` and `read` for an analysis that only judges the plan or other analyses' results."""
