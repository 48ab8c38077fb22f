"""What recomputing found, and how a stored value is compared with a derived one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

RELATIVE, ABSOLUTE = 1e-4, 1e-7  # draws are summed in float32, in an order that may differ between machines
WORDING = ("reason", "chosen", "rule", "name", "title", "observed", "limit", "breach", "remedy", "evidence")
"""Fields whose text may be reworded from one release to the next."""


@dataclass
class Recomputation:
    figures: int = 0
    faults: list[str] = field(default_factory=list)
    not_derived: list[str] = field(default_factory=list)

    def compare(self, path: str, stored: Any, derived: Any, source: str = "from the scores") -> None:
        for place, old, new in _differences(path, stored, derived):
            self.faults.append(f"{place} is {_shown(old)} in the record, and {_shown(new)} {source}")


def _differences(path: str, stored: Any, derived: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(stored, BaseModel) and isinstance(derived, BaseModel):
        # A field that only one of the two releases has is no claim that both can make.
        for name in (name for name in type(derived).model_fields if name in stored.model_fields_set):
            if not (name in WORDING and isinstance(getattr(derived, name), str)):
                yield from _differences(f"{path}.{name}", getattr(stored, name), getattr(derived, name))
    elif isinstance(stored, dict) and isinstance(derived, dict):
        for key in stored | derived:
            yield from _differences(f"{path}.{key}", stored.get(key), derived.get(key))
    elif isinstance(stored, list) and isinstance(derived, list) and len(stored) == len(derived):
        for at, pair in enumerate(zip(stored, derived, strict=True)):
            yield from _differences(f"{path}[{at}]", *pair)
    elif isinstance(stored, float) and isinstance(derived, float):
        if not math.isclose(stored, derived, rel_tol=RELATIVE, abs_tol=ABSOLUTE):
            yield path, stored, derived
    elif stored != derived:
        yield path, stored, derived


def _shown(value: Any) -> object:
    if isinstance(value, list):
        return f"{len(value)} entries"
    return "absent" if value is None else "present" if isinstance(value, BaseModel | dict) else value
