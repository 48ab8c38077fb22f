"""What every part of the record is made of."""

from typing import Annotated, Any, Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from ...core.settings import STORED

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Severity = Literal["high", "medium", "low"]
VALIDATION: Final = "validation"
IMPLEMENTATION_TEST: Final = "implementation-test"
MONITORING: Final = "monitoring"
"""The kinds of dossier. One that names no kind is a validation."""
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")


class RecordPart(BaseModel):
    """Frozen, and strict JSON: a figure that is undefined is null, never NaN.

    A part that is read from a dossier keeps the fields that this release does not know. One that is built here
    refuses them, so a misspelt name is an error.
    """

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, given: Any, info: ValidationInfo) -> Any:
        if info.context != STORED and isinstance(given, dict):
            cls._require_known(given)
        return given

    @classmethod
    def _require_known(cls, fields: dict[str, Any]) -> None:
        if unknown := fields.keys() - cls.model_fields.keys():
            raise ValueError(f"unknown field '{min(unknown)}'")

    @classmethod
    def read(cls, stored: Any) -> Self:
        return cls.model_validate(stored, context=STORED)

    def replace(self, **changes: Any) -> Self:
        """A copy with these fields changed. Unlike `model_copy`, it checks their names and types."""
        self._require_known(changes)
        return self.read(dict(self) | changes)

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


class Estimate(RecordPart):
    """A figure and its interval: 95%, unless its field says otherwise."""

    value: float
    low: float
    high: float

    @property
    def gini(self) -> Estimate:
        """Of an AUC."""
        return Estimate(value=2 * self.value - 1, low=2 * self.low - 1, high=2 * self.high - 1)


class Series(RecordPart):
    """A line in a chart."""

    name: str
    x: list[float]
    y: list[float]
