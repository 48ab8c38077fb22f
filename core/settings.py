"""Reading the YAML files that people type: configs and policies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from .errors import InputError
from .text import suggestion

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000
FILL_IN = "FILL IN"
"""What `init` writes where it cannot tell."""
STORED = "stored"
"""The validation context of what a dossier holds. A later release may have written keys that this one lacks."""


def _as_list(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return given
    return [] if given is None or (isinstance(given, str | Mapping) and not given) else [given]


type Several[T] = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
"""A list, where a lone item needs no brackets."""
Location = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, Path) else value)]
Spelled = Annotated[str, BeforeValidator(lambda value: value if value is None else str(value))]
Share = Annotated[float, Field(gt=0, le=1)]


class Settings(BaseModel):
    """A block of settings. A key with nothing after its colon counts as absent; an unknown key is an error."""

    model_config = ConfigDict(
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        defer_build=True,
        hide_input_in_errors=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, Mapping):
            return {} if given is None or (isinstance(given, str) and not given) else given
        for key in given:
            if key not in cls.model_fields and info.context != STORED:
                raise ValueError(f"unknown key '{key}'. {suggestion(str(key), cls.model_fields)}")
        if left := [str(key) for key, value in given.items() if isinstance(value, str) and value == FILL_IN]:
            told = PydanticCustomError("value_error", "must be filled in. The comment beside it has the choices.")
            raise ValidationError.from_exception_data("", [{"type": told, "loc": (k,), "input": None} for k in left])
        return {key: value for key, value in given.items() if not isinstance(value, str) or value}


def validated[S: BaseModel](kind: type[S], given: Any, place: object) -> S:
    """Validate `given` as the model `kind`, or raise one error that lists the faults by key."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise InputError(f"{place}: {faults(error)}") from error


def read_stored[S: BaseModel](kind: type[S], stored: Any, place: object) -> S:
    """What a dossier holds as `kind`. If that fails, it is most likely a later release's."""
    try:
        return kind.model_validate(stored, context=STORED)
    except ValidationError as error:
        raise InputError(f"This release cannot read {place}: {faults(error)}. Upgrade riskdossier.") from error


def faults(error: ValidationError) -> str:
    lines = []
    for fault in error.errors()[:10]:
        key = ".".join(str(part) for part in fault["loc"] if part != "[key]") or "top level"
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "missing":
            message = "is required: fill it in"
        elif fault["type"].startswith("date_"):
            message = f"write the date as year-month-day, such as 2030-06-30 (found '{fault['input']}')"
        elif fault["type"] == "model_type":
            message = "should be a block of `key: value` lines, with a space after each colon"
        elif isinstance(fault["input"], str) and fault["type"] != "value_error":
            message += f" (found '{fault['input'][:60]}')"
        lines.append(f"{key}: {message}")
    return "\n  ".join(lines)


def parse_yaml(content: bytes, place: Path) -> Any:
    """Every scalar but `null` stays text until its field says otherwise, so `2.10` and `no` keep their meaning."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{place} has over {MAX_BYTES:,} bytes, the limit for settings. Is it the right file?")
    budget = iter(range(MAX_VALUES))

    def to_python(node: yaml.Node, depth: int) -> Any:
        if depth > MAX_DEPTH or next(budget, None) is None:
            raise RecursionError
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("null", "Null", "NULL", "~") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [to_python(item, depth + 1) for item in node.value]
        mapping, merged = {}, {}
        for key, value in node.value:
            at = f"{place}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{at}: a key must be text. Put quotes around text that starts with a bracket.")
            if key.value in mapping:
                raise InputError(f"{at}: the key '{key.value}' stands twice. Keep one.")
            if key.value == "<<" and isinstance(value, yaml.MappingNode):
                merged |= to_python(value, depth + 1)
            else:
                mapping[key.value] = to_python(value, depth + 1)
        return merged | mapping

    try:
        root = yaml.compose(content, yaml.BaseLoader)
        return to_python(root, 0) if root else {}
    except RecursionError:
        raise InputError(
            f"{place} nests over {MAX_DEPTH} deep or has over {MAX_VALUES:,} values. Flatten it."
        ) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "Use plain spaces, not tabs or no-break spaces, and put quotes around text with a colon or a bracket."
        raise InputError(f"{place}, line {line}: not valid YAML ({error.problem}). {hint}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{place} is not UTF-8 text. Save it as UTF-8.") from error
