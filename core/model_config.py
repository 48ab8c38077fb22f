"""The part of the config that names the user's own models: as columns of scores, or as files that can be run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    SerializerFunctionWrapHandler,
    model_serializer,
)

from .settings import Location, Settings, Several, Spelled

ModelFormat = Literal["xgboost", "lightgbm", "catboost", "onnx", "skops", "mlflow", "pickle"]
Direction = Literal["increasing", "decreasing"]
FROM_PYTHON = "(an object from Python)"
"""What the record has in place of such a model's path."""
TOLERANCE = 1e-6
"""Two scores agree within this. It allows for float32, and for six decimals in an export."""


class ScoreConfig(Settings):
    """A model that was run elsewhere. `name: column` is short for `name: {column: column}`."""

    column: str
    scale: Literal["probability", "log-odds", "points", "other"] | None = None
    special: Several[float] = ()
    trained_until: Spelled | None = None
    artifact: Location | None = None

    @model_serializer(mode="wrap")
    def _shortest(self, plain: SerializerFunctionWrapHandler) -> Any:
        if (self.scale, self.special, self.trained_until, self.artifact) == (None, (), None, None):
            return self.column
        return {key: value for key, value in plain(self).items() if key != "artifact" or value}


@dataclass(frozen=True, eq=False)
class GivenModel:
    """An object with `predict_proba`, a booster, or a function of a frame."""

    model: Any = field(repr=False)


def _place(given: Any) -> str | GivenModel:
    if isinstance(given, str | Path):
        return str(given).strip()
    if isinstance(given, GivenModel):
        return given
    if callable(given) or hasattr(given, "predict_proba") or hasattr(given, "save_model"):
        return GivenModel(given)
    raise ValueError("expected a model's file or, from Python, an object with `predict_proba` or a function of a frame")


def _shown(place: str | GivenModel) -> str:
    return FROM_PYTHON if isinstance(place, GivenModel) else place


class OwnModelConfig(Settings):
    """A model that can be run here. `name: path` is short for `name: {path: path}`."""

    path: Annotated[str | GivenModel, PlainValidator(_place), PlainSerializer(_shown, when_used="json")]
    format: ModelFormat | None = None
    features: Several[str] = ()
    categories: dict[str, Several[Spelled]] = {}
    trained_until: Spelled | None = None
    allow_pickle: bool = False
    tolerance: Annotated[float, Field(ge=0, allow_inf_nan=False)] = TOLERANCE


Score = Annotated[
    ScoreConfig, BeforeValidator(lambda given: {"column": given} if isinstance(given, str | int) else given)
]
OwnModel = Annotated[
    OwnModelConfig, BeforeValidator(lambda given: given if isinstance(given, dict | Settings) else {"path": given})
]
