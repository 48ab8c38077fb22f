"""restricted/models/artifacts.json: what each model is made of. It is data only, and names no code to run."""

from typing import Annotated, Literal

from pydantic import Field

from ...core.config import Family
from ...core.data_config import ReadConfig
from ...core.model_config import ModelFormat
from ...evidence.record.base import Digest, RecordPart
from ...tables.model_inputs import ModelInput
from ...validation.freezing import OperatingPoint, Scale
from ...validation.supplied import SuppliedScale

LearnerName = Literal["xgboost", "lightgbm", "catboost", "logistic"]


class ContextEntry(RecordPart):
    """A foundation model and its context rows. The checkpoint itself is not copied."""

    kind: Literal["foundation"] = "foundation"
    family: Family
    checkpoint: Literal["published", "compact", "file"]
    sha256: Digest
    file: str
    members: int
    seed: int
    float_type: Literal["float32", "float16"]
    shuffle_classes: bool = True


class InteractionsEntry(RecordPart):
    kind: Literal["interactions"] = "interactions"
    features: list[str]


class ElapsedTimeEntry(RecordPart):
    kind: Literal["elapsed time"] = "elapsed time"
    columns: list[str]
    origin: float


ColumnsEntry = Annotated[ContextEntry | InteractionsEntry | ElapsedTimeEntry, Field(discriminator="kind")]


class LearnerEntry(RecordPart):
    kind: Literal["learner"] = "learner"
    learner: LearnerName
    file: str
    derived: list[ColumnsEntry]
    """Appended to the raw features, in this order."""
    fills: dict[str, float] = {}
    """What a blank is replaced by, in these features."""


class SuppliedEntry(RecordPart):
    kind: Literal["supplied"] = "supplied"
    column: str
    scale: SuppliedScale


class OwnEntry(RecordPart):
    """The user's own model. An object from Python has no format and no file."""

    kind: Literal["own"] = "own"
    name: str
    format: ModelFormat | None
    file: str | None
    inputs: list[ModelInput]
    event_class: int
    scale: SuppliedScale


class StackEntry(RecordPart):
    kind: Literal["stack"] = "stack"
    file: str
    members: dict[str, ScorerEntry]


ScorerEntry = Annotated[
    LearnerEntry | ContextEntry | SuppliedEntry | OwnEntry | StackEntry, Field(discriminator="kind")
]


class ArtifactEntry(RecordPart):
    scorer: ScorerEntry
    reading: ReadConfig
    """How the table's cells were read, such as which words mean a blank."""
    scale: Scale
    calibrated: bool
    """Its map is then in calibration.json."""
    operating_point: OperatingPoint
