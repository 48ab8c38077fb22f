"""What is known of each column before any has a role, and one line of the proposed config."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.settings import FILL_IN
from ...core.text import listed
from ...tables.cells import Cells
from ...tables.features import Column, read_feature
from ...tables.untyped import pc

# Words for what is recorded only once an outcome is known.
AFTERWARDS = frozenset(
    {"cancel", "canceled", "cancelled", "cancellation", "chargeback", "chargeoff", "closed", "collection", "default"}
    | {"end", "hardship", "last", "next", "outcome", "recovered", "recovery", "refund", "reported", "resolved"}
    | {"settlement", "status", "updated", "modified", "writeoff", "loss", "paid", "fraud", "churn", "resolution"}
)


@dataclass(frozen=True)
class Entry:
    key: str
    value: Any
    why: str

    @property
    def is_open(self) -> bool:
        return self.value == FILL_IN

    @property
    def columns(self) -> list[str]:
        return [] if self.is_open or not self.value else [self.value] if isinstance(self.value, str) else self.value


def choice(key: str, question: str, candidates: Sequence[str]) -> Entry:
    return Entry(key, FILL_IN, f"{question}. Candidates: {listed(candidates, 12) or 'none found'}")


def words(name: str) -> list[str]:
    """`isFraud`, `IS_FRAUD` and `is fraud` have the same two."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{2})(?=\d)", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower()) or [""]


def has_word(name: str, among: Collection[str]) -> bool:
    return any(word in among for word in words(name))


class Columns:
    def __init__(self, cells: Cells) -> None:
        self.cells, self.rows = cells, len(cells.table)
        self.names = [name for name in cells.names if not cells.is_opaque(name)]
        self.distinct = {
            name: pc.count_distinct(cells.table[name].cast(cells.kind(name))).as_py()
            for name in self.names
            if str(cells.kind(name)) != "null"
        }
        self.names = list(self.distinct)
        self.problems: dict[str, str] = {}
        """Why a column cannot be read."""
        self._values: dict[str, Column | None] = {}

    def without(self, used: Iterable[str]) -> list[str]:
        used = set(used)
        return [name for name in self.names if name not in used]

    def values(self, name: str) -> Column | None:
        """As a feature, or None if it could not be one."""
        if name not in self._values:
            try:
                self._values[name] = read_feature(self.cells, name, categorical=False)[1]
            except InputError as error:
                self._values[name], self.problems[name] = None, str(error)
        return self._values[name]

    def numbers(self, name: str) -> np.ndarray:
        """Without its blanks. Empty for a column that is not numbers."""
        values = self.values(name)
        return values[~np.isnan(values)] if isinstance(values, np.ndarray) else np.empty(0)

    def kinds(self, name: str) -> int:
        """How many values it has, with spellings merged if they are few."""
        self.values(name)
        few = self.distinct[name] <= 40 and name not in self.problems
        return len(self.cells.categories(name).categories) if few else self.distinct[name]

    def blank_share(self, name: str) -> float:
        return self.cells.text(name).null_count / self.rows
