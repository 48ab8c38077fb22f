"""The config: what the user asks for."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PrivateAttr,
    model_validator,
)

from .data_config import DataConfig, WindowPlan
from .files import as_path, read_input
from .model_config import Direction, OwnModel, Score, ScoreConfig
from .model_key import ModelKey
from .model_kind import ModelKind
from .network import public_address
from .settings import Location, Settings, Several, Share, parse_yaml, validated
from .text import suggestion
from .use_config import CostsConfig, MasterScale

Family = Literal["tabicl", "tabpfn"]
Challenger = Literal["logistic", "catboost", "lightgbm", "tabicl", "tabpfn", "stack"]
StudyName = Literal[
    "stacking",
    "disagreement",
    "engineered-features",
    "learning-curve",
    "time-feature",
    "seeds",
    "embedding-map",
    "reference-recipe",
]
Guidance = Literal["sr-26-2", "ss1-23", "e-23"]
FAMILIES: tuple[Family, ...] = ("tabicl", "tabpfn")
ALL_HISTORY = "raw-all-history"
RAW_ARMS = (ALL_HISTORY, "raw")
"""On a tie the first is taken, which has the most rows."""
# Columns of restricted/scores.parquet that are not models.
RESERVED_COLUMNS = ("row", "window", "label", "weight", "time", "amount")
RESERVED_PREFIXES = ("segment/", "entity/", "history/", "key/", "aside/", "member/", "protected/", "rating/")
OPTIONAL_BLOCKS = ("models", "directions", "costs", "master_scale")
"""The record leaves them out where they are empty."""

Line = Annotated[str, Field(max_length=300)]
Name = Annotated[str, Field(min_length=1, max_length=120)]


class ModelConfig(Settings):
    id: Name
    kind: ModelKind = "fraud"
    version: Name | None = None
    owner: Name | None = None
    tier: Name | None = None
    use: Line | None = None
    event: Annotated[str, Field(max_length=30)] | None = None
    name: Name | None = None
    developer: Name | None = None
    origin: Literal["own", "vendor"] | None = None
    deployed: date | None = None
    dependencies: Several[Line] = ()


class EmbeddingConfig(Settings):
    weights: Location = "published"
    members: Annotated[int, Field(ge=1, le=64)] = 8
    context_rows: Annotated[int, Field(ge=50, le=50_000)] = 4000
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    licence: Line | None = None


class TuningConfig(Settings):
    candidates: Annotated[int, Field(ge=1, le=1000)] = 32
    folds: Annotated[int, Field(ge=1, le=20)] = 5
    fit_rows: Annotated[int, Field(ge=1000)] = 100_000


class ComparisonConfig(Settings):
    candidate: str | None = None
    incumbent: str | None = None


class ThresholdPlan(Settings):
    recall: Share | None = None
    alert_rate: Share | None = None
    value: float | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.recall and self.alert_rate:
            raise ValueError("give recall or alert_rate, not both")
        if self.value is not None and (self.recall or self.alert_rate):
            raise ValueError("a value is the threshold itself: give it, or a target to set one for, not both")
        return self

    @property
    def recall_target(self) -> float:
        return self.recall or 0.8

    def applies_to(self, kind: ModelKind) -> bool:
        """A credit model has a cut-off only if one is given."""
        return kind != "credit" or bool(self.recall or self.alert_rate or self.value is not None)


class ComputeConfig(Settings):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["float32", "float16"] = "float32"
    scheduler: str | None = None


class ProseConfig(Settings):
    purpose: str | None = None
    assumptions: Several[str] = ()
    limits: Several[str] = ()
    monitoring: str | None = None
    shortcomings: Several[str] = ()
    rationale: str | None = None
    alternatives: str | None = None
    lineage: str | None = None


class ReportConfig(Settings):
    templates: Location | None = None
    logo: Location | None = None
    reference_docx: Location | None = None
    guidance: Several[Guidance] = ()


class SigningConfig(Settings):
    key: Location | None = None
    public_key: Location | None = None
    certificate: Location | None = None


class Config(Settings):
    model: ModelConfig
    data: DataConfig
    windows: WindowPlan = Field(default_factory=WindowPlan)
    embeddings: dict[Family, EmbeddingConfig] = Field(
        default_factory=lambda: dict.fromkeys(FAMILIES, EmbeddingConfig())
    )
    tuning: TuningConfig = Field(default_factory=TuningConfig)
    scores: Annotated[dict[Name, Score], Field(max_length=30)] = {}
    models: Annotated[dict[Name, OwnModel], Field(max_length=10)] = {}
    higher_is_safer: Several[str] = ()
    directions: Annotated[dict[str, Direction], Field(max_length=50)] = {}
    train: bool = True
    challengers: Several[Challenger] = ()
    studies: Several[StudyName] = ()
    comparison: ComparisonConfig = Field(default_factory=ComparisonConfig)
    backtest: bool = True
    threshold: ThresholdPlan = Field(default_factory=ThresholdPlan)
    costs: CostsConfig | None = None
    master_scale: MasterScale = {}
    policy: Location | None = None
    lock: Location | None = None
    previous: Location | None = None
    compute: ComputeConfig = Field(default_factory=ComputeConfig)
    prose: ProseConfig = Field(default_factory=ProseConfig)
    report: ReportConfig = Field(default_factory=ReportConfig)
    signing: SigningConfig = Field(default_factory=SigningConfig)
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 42
    _folder: Path = PrivateAttr(default_factory=Path.cwd)

    @property
    def folder(self) -> Path:
        return self._folder

    def locate(self, path: str) -> Path:
        """Paths are relative to the config file."""
        return self._folder / Path(path).expanduser()

    @property
    def families(self) -> tuple[Family, ...]:
        """The foundation models that this run uses."""
        return tuple(family for family in FAMILIES if self.train and family in self.embeddings)

    @property
    def arms(self) -> dict[str, tuple[Family, ...]]:
        """Each XGBoost arm, and the embeddings that it appends to the raw features."""
        blocks: list[tuple[Family, ...]] = [*((family,) for family in self.families), self.families]
        arms: dict[str, tuple[Family, ...]] = {"raw": (), ALL_HISTORY: ()}
        arms.update({"+".join(("raw", *each)): each for each in blocks})
        return arms if self.train else {}

    @property
    def score_columns(self) -> dict[str, str]:
        return {name: score.column for name, score in self.scores.items()}

    @property
    def supplied(self) -> dict[str, ScoreConfig]:
        """All the user's own: scores alone, then models. A model that has no column stands under its own name."""
        supplied = {name: score for name, score in self.scores.items() if name not in self.models}
        for name, model in self.models.items():
            score = self.scores.get(name) or ScoreConfig(column=name)
            trained_until = model.trained_until or score.trained_until
            supplied[name] = ScoreConfig(column=score.column, scale=score.scale, trained_until=trained_until)
        return supplied

    @property
    def event(self) -> str:
        """What the report calls a positive row."""
        described = f"{self.model.id} {self.model.use} {self.data.target}"
        usual = "default" if self.model.kind == "credit" else "fraud" if "fraud" in described.lower() else "positive"
        return self.model.event or usual

    @property
    def has_threshold(self) -> bool:
        return self.threshold.applies_to(self.model.kind)

    def recorded(self) -> dict[str, Any]:
        """The settings as the record holds them: with defaults, without secrets or the places of keys."""
        settings = self.model_dump(mode="json", exclude={"signing": True, "report": True})
        for family, embedding in self.embeddings.items():
            settings["embeddings"][family]["weights"] = public_address(embedding.weights)
        if self.compute.scheduler:
            settings["compute"]["scheduler"] = public_address(self.compute.scheduler)
        if self.windows.cuts or (self.windows.holdout_from and not self.train):
            del settings["windows"]["fractions"]
        if self.backtest:  # so that `diff` sees no change against a record that lacks the key
            del settings["backtest"]
        if self.model.kind == "fraud":  # likewise
            del settings["model"]["kind"]
        for block, keys in ((settings["data"], ("grade", "protected")), (settings, OPTIONAL_BLOCKS)):
            for key in (key for key in keys if not block[key]):
                del block[key]
        return settings

    @model_validator(mode="after")
    def _use_is_clear(self) -> Self:
        if (self.data.grade or self.master_scale) and self.model.kind != "credit":
            raise ValueError("`data.grade` and `master_scale` are for credit models: set `model.kind: credit`")
        if self.master_scale and not self.data.grade and not next(iter(self.master_scale.values())).up_to:
            raise ValueError("master_scale: give each grade's `up_to`, or name the column of grades in `data.grade`")
        if self.costs and isinstance(missed := self.costs.missed, str):
            if missed.casefold() not in ("amount", (self.data.amount or "amount").casefold()):
                raise ValueError(f"costs.missed: give a number, zero or more, or `amount` (found '{missed}')")
            if not self.data.amount:
                raise ValueError("costs.missed is the amount: name its column in `data.amount`")
        return self

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if not self.train and not self.supplied:
            raise ValueError("`train: false` judges only your own `scores` or `models`: name at least one")
        for name in (name for name in self.models if name in self.scores):
            if self.scores[name].artifact:
                raise ValueError(f"scores.{name}.artifact: `models.{name}` names its file already. Remove one.")
            if len({self.models[name].trained_until, self.scores[name].trained_until} - {None}) > 1:
                raise ValueError(f"`models.{name}` and `scores.{name}` give two `trained_until`. Keep one.")
        if not self.train and (self.challengers or self.studies):
            raise ValueError("challengers and studies train models: remove them, or remove `train: false`")
        if not self.train and self.windows.holdout_from and "fractions" in self.windows.model_fields_set:
            raise ValueError("windows: nothing is trained, so `holdout_from` needs no fractions. Remove them.")
        direct = [family for family in FAMILIES if family in self.challengers]
        for family in set(direct) - set(self.families):
            raise ValueError(f"the challenger {family} takes its weights from `embeddings.{family}`: add that")
        for name in {"stack", "stacking", "disagreement"} & {*self.challengers, *self.studies}:
            if not direct:
                raise ValueError(f"{name} needs a direct scorer: add tabicl or tabpfn to `challengers`")
        for name in {"engineered-features", "embedding-map", "reference-recipe"} & set(self.studies):
            if not self.families:
                raise ValueError(f"{name} needs a foundation model: add one to `embeddings`")
        return self

    @model_validator(mode="after")
    def _names_are_clear(self) -> Self:
        trained = [*self.arms, *self.challengers]
        for name in self.supplied:
            taken = name in (*trained, *RESERVED_COLUMNS) or name.startswith(("raw+", *RESERVED_PREFIXES))
            if taken or ModelKey.parse(name).view != "headline":
                key = "models" if name in self.models else "scores"
                raise ValueError(f"{key}: the dossier uses the name '{name}' itself. Choose another.")
        for name in set(self.higher_is_safer) - set(self.supplied):
            raise ValueError(f"higher_is_safer: you supply no model '{name}'. {suggestion(name, self.supplied)}")
        known = [*trained, *self.supplied]
        for role, name in self.comparison.model_dump(exclude_none=True).items():
            if name not in known:
                raise ValueError(f"comparison.{role}: this run has no model '{name}'. {suggestion(name, known)}")
        if self.comparison.candidate and self.comparison.candidate == self.comparison.incumbent:
            raise ValueError("comparison: the candidate and the incumbent are one model. Name two.")
        return self


ConfigSource = Config | Mapping[str, Any] | Path | str


def load_config(source: ConfigSource, *, folder: Path | None = None) -> Config:
    """A config from its file, or from a mapping whose paths are relative to `folder` or the working folder."""
    if isinstance(source, Config):
        return source
    if isinstance(source, Mapping):
        config = validated(Config, source, "config")
    else:
        path = as_path(source, "config")
        config, folder = validated(Config, parse_yaml(read_input(path, "config"), path), path), path.parent
    config._folder = (folder or Path()).resolve()
    return config
