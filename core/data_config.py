"""The part of the config that says where the rows are, what their columns mean, and how they are cut by time."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    model_validator,
)

from .network import public_address
from .settings import Settings, Several, Share, Spelled

IN_MEMORY = "(a table from Python)"
"""What the record has in place of such a table's path."""


class ReadConfig(Settings):
    PLACE: ClassVar[str] = "data.read"

    separator: Annotated[str, StringConstraints(strip_whitespace=False, max_length=4)] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8-sig"
    skip_rows: Annotated[int, Field(ge=0)] | None = None
    sheet: str | None = None
    time_format: str | None = None
    blanks: Several[str] = ()

    def named(self, key: str) -> str:
        """One of these settings, as a message names it."""
        return f"`{self.PLACE}.{key}`"


class JoinReadConfig(ReadConfig):
    PLACE: ClassVar[str] = "data.join.*.read"


class OptionReadConfig(ReadConfig):
    """For a table that is named on the command line."""

    def named(self, key: str) -> str:
        return f"`--read {key}=…`"


@dataclass(frozen=True, eq=False)
class GivenTable:
    """pandas, Polars, or anything else that gives an Arrow stream."""

    table: Any = field(repr=False)


def _place(given: Any) -> str | GivenTable | None:
    if isinstance(given, str | Path | int):
        return str(given).strip()
    if given is None or isinstance(given, GivenTable):
        return given
    if hasattr(type(given), "__arrow_c_stream__"):
        return GivenTable(given)
    lazy = " Collect a lazy frame first." if hasattr(type(given), "collect") else ""
    raise ValueError(f"expected a file's path or, from Python, a pandas, Polars or Arrow table.{lazy}")


def _shown(place: str | GivenTable | None) -> str | None:
    return IN_MEMORY if isinstance(place, GivenTable) else place and public_address(place)


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):  # the message must not repeat it: it may hold a password
        raise ValueError("give the name of an environment variable that holds the database's URL, not the URL")
    return name


class SqlConfig(Settings):
    connection: Annotated[str, AfterValidator(_variable)]
    query: str


class SourceConfig(Settings):
    path: Annotated[str | GivenTable | None, PlainValidator(_place), PlainSerializer(_shown, when_used="json")] = None
    sql: SqlConfig | None = None
    read: ReadConfig = Field(default_factory=ReadConfig)

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.path is None) == (self.sql is None):
            raise ValueError("give `path` or `sql`, not both" if self.sql else "`path` or `sql` is required")
        return self


class JoinConfig(SourceConfig):
    key: Annotated[Several[str], Field(min_length=1)]
    absent: Literal["blank", "negative", "indeterminate"] = "blank"
    """What a row is that this source does not list."""
    read: JoinReadConfig = Field(default_factory=JoinReadConfig)  # pyright: ignore[reportIncompatibleVariableOverride]


def _shortest(labels: tuple[str | None, ...]) -> Any:
    return labels[0] if len(labels) == 1 and labels[0] is not None else list(labels) or None


Labels = Annotated[Several[Spelled | None], PlainSerializer(_shortest)]
"""Values of the target. None stands for a blank."""


class ProtectedConfig(Settings):
    reference: Spelled | None = None
    """The group that the others are compared with. By default, the largest."""
    bands: Annotated[Several[float], Field(max_length=20)] = ()

    @model_validator(mode="after")
    def _bands_rise(self) -> Self:
        if list(self.bands) != sorted(set(self.bands)):
            raise ValueError("bands are the values at which a new band starts: list them in rising order")
        return self


def _by_column(given: Any) -> Any:
    """`sex` and `[sex, age]` are short for blocks with no settings."""
    names = [given] if isinstance(given, str) else given or []
    return {str(name): {} for name in names} if isinstance(names, list | tuple) else given


class DataConfig(SourceConfig):
    join: Annotated[Several[JoinConfig], Field(max_length=20)] = ()
    time: Several[str]
    target: str
    positive: Labels = ()
    negative: Labels = ()
    indeterminate: Labels = ()
    exclude: Several[str] = ()
    categorical: Several[str] = ()
    id: str | None = None
    entities: Annotated[Several[str], Field(max_length=8)] = ()
    weight: str | None = None
    amount: str | None = None
    segments: Annotated[Several[str], Field(max_length=20)] = ()
    grade: str | None = None
    protected: Annotated[dict[str, ProtectedConfig], Field(max_length=10), BeforeValidator(_by_column)] = {}
    label_delay: Spelled | None = None
    labels_as_of: Spelled | None = None
    simulated: bool = False


class WindowPlan(Settings):
    fractions: tuple[Share, Share, Share, Share, Share] = (0.2, 0.4, 0.1, 0.1, 0.2)
    cuts: tuple[Spelled, Spelled, Spelled, Spelled] | None = None
    holdout_from: Spelled | None = None
    calibration_from: Spelled | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.cuts and "fractions" in self.model_fields_set:
            raise ValueError("give fractions or cuts, not both")
        if self.cuts and self.holdout_from:
            raise ValueError("the last of the cuts is where the holdout starts: give cuts or holdout_from, not both")
        if self.calibration_from and not self.holdout_from:
            raise ValueError("calibration_from needs holdout_from")
        if not math.isclose(sum(self.fractions), 1):
            raise ValueError(f"the five fractions add up to {sum(self.fractions):g}; make that 1")
        return self
