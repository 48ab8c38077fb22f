"""What every part of the record is made of."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")


class RecordPart(BaseModel):
    """Frozen, and strict JSON: a figure that is undefined is null, never NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Estimate(RecordPart):
    """A figure and its interval: 95%, unless its field says otherwise."""

    value: float
    low: float
    high: float


class Series(RecordPart):
    """A line in a chart."""

    name: str
    x: list[float]
    y: list[float]
