"""The user's table: its main source, and the columns that other sources add to each row."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..core import machine
from ..core.data_config import DataConfig, JoinConfig
from ..core.errors import InputError
from ..core.text import counted, suggestion
from .cells import Cells
from .dataset import JoinedSource
from .labels import Outcomes, is_flag
from .matching import comparable, match_rows
from .opening import open_source
from .sheet import Sheet, name_key
from .untyped import pc


class JoinedTable:
    """Each column is read by its own source's settings, and has a value for every row of the main source."""

    def __init__(self, data: DataConfig, folder: Path) -> None:
        opened = open_source(data, folder, data.target if not data.join else data.join[0].key[0])
        if not data.time and not opened.ordered:
            fix = "Name a time column, or give the query an ORDER BY." if data.sql else "Name a time column."
            raise InputError(f"data.time: {opened.cells.name} gives its rows in no set order. {fix}")
        self.main, self.sha256, self.parts = opened.cells, opened.sha256, [opened.cells]
        self.outcomes = Outcomes(data.positive, data.negative, data.indeterminate)
        self.joins: list[JoinedSource] = []
        self.indeterminate = np.zeros(len(self.main.table), bool)
        """Rows that a source with `absent: indeterminate` does not list."""
        self.of_positives_only: set[str] = set()
        """Columns of a source that lists only the positives. Having a value there gives the label away."""
        for join in data.join:
            self._join(join, folder, data.target)

    @property
    def names(self) -> list[str]:
        return [name for part in self.parts for name in part.names]

    def find(self, wanted: str, key: str) -> str:
        """The source's own spelling of a column that the config names under `key`."""
        return find_column(self.parts, wanted, key)

    def cells_of(self, *names: str) -> Cells:
        found = [part for part in self.parts if set(names) <= set(part.names)]
        if not found:
            raise InputError(f"data.time: its parts, {', '.join(names)}, lie in different sources. Put them in one.")
        return found[0]

    def close(self) -> None:
        """Free the memory of the raw cells."""
        del self.main, self.parts
        machine.release_freed_memory()

    def _join(self, join: JoinConfig, folder: Path, target: str) -> None:
        opened = open_source(join, folder, join.key[0])
        other = opened.cells
        if other.name == self.main.name:
            other.name += f" (join {len(self.joins) + 1})"
        ours = [self.find(each, "data.join.*.key") for each in join.key]
        theirs = [find_column([other], each, "data.join.*.key") for each in join.key]
        our_keys = [(self.cells_of(name), name) for name in ours]
        rows = match_rows(our_keys, [(other, name) for name in theirs])
        added = other.take(rows, [name for name in other.names if name not in theirs])
        known = {name_key(each): each for each in self.names}
        if join.absent == "negative" and name_key(target) in known:
            raise InputError(
                f"data.join: {other.name} gives the outcome, and the table has a column '{target}' already. "
                "Give `data.target` a new name, and exclude that column."
            )
        for name in (name for name in added.names if name_key(name) in known and join.absent != "negative"):
            _require_agreement(self.cells_of(known[name_key(name)]), known[name_key(name)], added, name, rows >= 0)
        new, flags = [name for name in added.names if name_key(name) not in known], []
        if join.absent == "negative":
            _require_keys(our_keys, other.name)
            listed_as = next((name for name in new if name_key(name) == name_key(target)), None)
            new = [name for name in new if name != listed_as]
            flags = [] if listed_as else [name for name in new if is_flag(added, name)]
            self.of_positives_only |= set(new)
            self.parts.append(self._outcome(added, listed_as, target, rows))
        elif not new and join.absent == "blank":
            raise InputError(
                f"data.join: {other.name} adds no column. If it lists the positives, say `absent: negative`."
            )
        if join.absent == "indeterminate":
            self.indeterminate |= rows < 0
        added.names = new
        self.parts.append(added)
        matched = int((rows >= 0).sum())
        self.joins.append(
            JoinedSource(
                source=other.name,
                sha256=opened.sha256,
                reading=other.notes,
                key=ours,
                columns=[*([target] if join.absent == "negative" else []), *new],
                absent=join.absent,
                rows=len(other.table),
                unmatched_rows=len(other.table) - matched,
                unlisted_rows=len(rows) - matched,
                flags=flags,
            )
        )

    def _outcome(self, added: Cells, listed_as: str | None, target: str, rows: np.ndarray) -> Cells:
        """The target column: the source's own value if it has one, and a negative in each row that it lacks."""
        negative = self.outcomes.negative or (("not listed",) if self.outcomes.positive and not listed_as else ("0",))
        self.outcomes = replace(self.outcomes, negative=negative)
        positive = added.text(listed_as) if listed_as else (self.outcomes.positive or ("1",))[0]
        table = pa.table({listed_as or target: pc.if_else(pa.array(rows >= 0), positive, negative[0] or "")})
        return Cells(added.name, Sheet(table, [], typed=False, as_given=table), added.settings, rows)


def find_column(parts: list[Cells], wanted: str, key: str) -> str:
    if found := [own for part in parts if (own := part.find(wanted))]:
        return found[0]
    names = [name for part in parts for name in part.names]
    advice = suggestion(wanted, names)
    if len(names) == 1 and parts[0].sheet.separator:
        advice += f" It was read as one column: set {parts[0].settings.named('separator')}, or close a stray quote."
    joined = ", with what is joined to it," if len(parts) > 1 else ""
    raise InputError(f"{key}: {parts[0].name}{joined} has no column '{wanted}'. {advice}")


def _require_keys(keys: list[tuple[Cells, str]], source: str) -> None:
    for cells, name in keys:
        if (blank := cells.text(name).is_null().to_numpy()).any():
            raise InputError(
                f"data.join: {cells.place(name, int(blank.argmax()))}: the key is blank, so {source} cannot say "
                "whether this row is a positive. Give it a key, or remove it."
            )


def _require_agreement(ours: Cells, our_name: str, theirs: Cells, their_name: str, matched: np.ndarray) -> None:
    """A column that both sources have is kept once, if they agree on it."""
    columns = (ours, our_name), (theirs, their_name)
    numbers = [None if cells.is_temporal(name) else cells.numbers(name) for cells, name in columns]
    if numbers[0] is not None and numbers[1] is not None:
        same = np.isclose(numbers[0], numbers[1], rtol=1e-12, atol=0, equal_nan=True)
    else:
        one, other = comparable(*columns)
        same = pc.fill_null(pc.equal(one, other), False).to_numpy() | pc.and_(one.is_null(), other.is_null()).to_numpy()
    if (differ := matched & ~same).any():
        raise InputError(
            f"data.join: {theirs.place(their_name, int(differ.argmax()))}: {ours.name} has this column too, with "
            f"another value in {counted(int(differ.sum()), 'row')}. Rename it in one, or remove it."
        )
