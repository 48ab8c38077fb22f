"""What went in: the table, its windows, the samples, the weights and the machine."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from ...core.periods import Clock
from .base import Digest, Estimate, RecordPart


class Stage(RecordPart):
    name: str
    seconds: float
    """What the work cost when it was done, in this run or in the one that cached it."""
    tasks: int
    cached: int


class Run(RecordPart):
    """All that differs between two runs of one config."""

    id: Annotated[str, Field(pattern="^[0-9A-Za-z-]{1,40}$")]
    started: datetime
    seconds: float
    folder: str
    """The config's folder, relative to the dossier."""
    git_commit: str | None
    git_dirty: bool | None
    stages: list[Stage] = []
    model_seconds: dict[str, float] = {}
    workers: list[str] = []


class Feature(RecordPart):
    name: str
    kind: Literal["number", "text", "left out"]
    treatment: str
    blank_share: float


class Join(RecordPart):
    source: str
    sha256: Digest
    reading: list[str]
    key: list[str]
    columns: list[str]
    absent: str
    """What a row is that this source does not list: blank, negative or indeterminate."""
    rows: int
    unmatched_rows: int
    """Its own rows whose key the table lacks."""
    unlisted_rows: int
    """The table's rows whose key it lacks."""
    flags: list[str] = []
    """In a list of positives, columns of yes and no, which may say that some of its rows are none."""


class DataFacts(RecordPart):
    source: str
    sha256: Digest
    """Of the main source: of a file's bytes, and otherwise of its content."""
    rows: int
    reading: list[str]
    clock: Clock
    weighted: bool
    simulated: bool
    features: list[Feature]
    gap_rows: int
    holdout_digest: Digest
    """Of the holdout's times, labels and weights, in any file order."""
    holdout_ids_digest: Digest | None
    labels_as_of: float | None = None
    immature_rows: int = 0
    """Rows whose outcome could not be known by `labels_as_of`. They are in no window."""
    indeterminate_rows: int = 0
    """Other rows that are in no window: their outcome counts as neither positive nor negative."""
    joins: list[Join] = []
    time_unit: str | None = None
    """Of dates that were written as digits. A label delay that is a plain number counts these."""


class Window(RecordPart):
    rows: int
    positives: int
    prevalence: float | None
    """Weighted."""
    start: float | None
    """Seconds since 1970 in UTC, where times are dates."""
    end: float | None


class Sample(RecordPart):
    purpose: str
    available: int
    rows: int
    positives: int
    reweighted: bool
    draws: int = 1
    """One for each member of a bag. `rows` and `positives` are those of the first."""


class Fold(RecordPart):
    train_rows: int
    train_positives: int
    validation_rows: int
    validation_positives: int
    valid: bool


class TuningResult(RecordPart):
    learner: str
    features: int
    train_rows: int
    candidates: int
    fits: int
    fold_scores: list[float]
    """On each valid fold, the average precision of the bag that the earlier folds chose."""
    parameters: dict[str, float]
    """The best settings."""
    bag: list[dict[str, float]] = []
    """Each member's settings, the best first. Empty for a single model."""
    filled: list[str] = []
    """The features in which the final model fills a blank."""

    @property
    def score(self) -> float:
        return sum(self.fold_scores) / len(self.fold_scores)


class CheckpointFacts(RecordPart):
    kind: Literal["published", "compact", "file"]
    name: str
    revision: str | None
    sha256: Digest
    licence: str | None
    commercial_use: bool | None
    members: int


class ModelFile(RecordPart):
    """One of the user's own models."""

    source: str
    sha256: Digest | None
    """Null for an object from Python that has no file."""
    was_run: bool
    """Otherwise only its scores were given, and that it made them is the author's word."""
    format: str | None = None
    library: str | None = None
    features: list[str] = []
    """The columns that it reads, in its own order."""

    @property
    def package(self) -> str | None:
        """The library, without its version."""
        return self.library and self.library.partition(" ")[0]


class Environment(RecordPart):
    riskdossier: str
    """The version and, after a plus, a digest of the code that makes and judges scores."""
    python: str
    platform: str
    hardware: str
    quarto: str | None
    packages: dict[str, str]
    devices: dict[str, str] = {}
    """The device that each stage really used."""
    precision: str

    @property
    def used_gpu(self) -> bool:
        return any(device != "cpu" for device in self.devices.values())


class PolicyFacts(RecordPart):
    name: str
    sha256: Digest
    suite_sha256: Digest | None
    values: dict[str, JsonValue]


class MovedRange(RecordPart):
    """The bin whose share of the rows changed most."""

    name: str
    before: float
    holdout: float


class FeatureDrift(RecordPart):
    name: str
    psi: float
    beyond_noise: bool
    blank_before: float
    blank_holdout: float
    moved: MovedRange | None = None


class RatePoint(RecordPart):
    start: float
    rows: int
    positives: int
    rate: Estimate


class Drift(RecordPart):
    """The holdout against the rows before the calibration window."""

    features: list[FeatureDrift]
    rate_before: Estimate
    rate_holdout: Estimate
    rates: list[RatePoint]
