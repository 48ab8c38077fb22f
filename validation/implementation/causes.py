"""Common faults of production, made here on purpose, to see which gives production's scores."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import batched, combinations
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.model_config import TOLERANCE
from ...core.text import counted
from ...evidence.record.implementation import Cause
from .gaps import MOST_DECIMALS, differ, gaps_between

TRIED_ROWS, SCREEN_ROWS = 200, 8
MOST_SWAPPED = 60
"""Of more numeric features than this, only neighbours in the model's order are swapped."""
MOST_CONFIRMED, MOST_CAUSES = 12, 3
LEAST_SHARE = 0.1
Score = Callable[[pd.DataFrame], np.ndarray]


@dataclass(frozen=True)
class Fault:
    kind: Any
    text: str
    columns: list[str]
    make: Callable[[pd.DataFrame], dict[str, Any]]
    """The columns that it changes."""

    def applied(self, frame: pd.DataFrame) -> pd.DataFrame:
        faulty = frame.copy(deep=False)
        for name, values in self.make(frame).items():
            faulty[name] = values
        return faulty


def find_causes(
    frame: pd.DataFrame,
    ours: np.ndarray,
    theirs: np.ndarray,
    score: Score,
    other_models: Mapping[str, np.ndarray],
    usual: pd.DataFrame,
) -> list[Cause]:
    """From differing rows that have both scores. `other_models` has what those gave for them.

    `usual` has rows from which to take a median or a mean.
    """

    def gives_theirs(scores: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        nearer = gaps_between(scores, theirs[rows]) < gaps_between(ours[rows], theirs[rows]) / 10
        return nearer & ~differ(scores, theirs[rows], TOLERANCE)

    tried = [(fault, gives_theirs(scores)) for fault, scores in _of_the_score(ours, theirs, other_models)]
    if not any(explained.all() for _, explained in tried):
        screen, faults = slice(SCREEN_ROWS), list(_of_the_inputs(frame, usual))
        hits = [gives_theirs(each, screen).sum() for each in _scores_under(faults, frame.iloc[screen], score)]
        likely = [faults[at] for at in np.argsort(np.negative(hits), kind="stable")[:MOST_CONFIRMED] if hits[at]]
        tried += zip(likely, map(gives_theirs, _scores_under(likely, frame, score)), strict=True)
    causes, left = [], np.ones(len(frame), bool)
    for _ in range(MOST_CAUSES):
        fault, explained = max(tried, key=lambda pair: ((pair[1] & left).sum(), -len(pair[0].columns)))
        if (share := (explained & left).mean()) < LEAST_SHARE:
            break
        causes.append(Cause(kind=fault.kind, text=fault.text, columns=fault.columns, share=share))
        left &= ~explained
    return causes


def _of_the_score(
    ours: np.ndarray, theirs: np.ndarray, other_models: Mapping[str, np.ndarray]
) -> Iterator[tuple[Fault, np.ndarray]]:
    def fault(kind: str, text: str) -> Fault:
        return Fault(kind, text, [], lambda _: {})

    yield fault("factor", "the score is zero"), np.zeros(len(ours))
    for decimals in range(MOST_DECIMALS + 1):
        places, step = counted(decimals, "decimal"), 10.0**-decimals
        yield fault("rounding", f"the score is rounded to {places}"), ours.round(decimals)
        yield fault("rounding", f"the score is cut off after {places}"), np.trunc(ours / step) * step
    if (ours != 0).any() and (factor := float(f"{np.median(theirs[ours != 0] / ours[ours != 0]):.3g}")):
        yield fault("factor", f"the score is multiplied by {factor:g}"), ours * factor
    yield fault("factor", "the score is that of the other class"), 1 - ours
    for name, scores in other_models.items():
        yield fault("model", f"the scores are those of {name}"), scores


def _of_the_inputs(frame: pd.DataFrame, usual: pd.DataFrame) -> Iterator[Fault]:
    numbers = [str(name) for name, kind in frame.dtypes.items() if kind.kind == "f"]
    text = [str(name) for name, kind in frame.dtypes.items() if kind.kind == "O"]
    with_blanks = [name for name in numbers if np.isnan(frame[name].to_numpy()).any()]

    def filled(names: list[str], values: Mapping[str, Any], rows: pd.DataFrame) -> dict[str, Any]:
        return {name: rows[name].fillna(values[name]) for name in names}

    fills: dict[str, Any] = {str(value): dict.fromkeys(with_blanks, value) for value in (0, -1, -999)}
    known = usual.loc[:, with_blanks]
    fills |= {"about the median": known.median(), "about the mean": known.mean()}
    for value, values in fills.items():
        for names in [[name] for name in with_blanks] + ([with_blanks] if len(with_blanks) > 1 else []):
            where = names[0] if len(names) == 1 else "every numeric feature"
            yield Fault("blanks", f"blanks in {where} are filled with {value}", names, partial(filled, names, values))
    for kind in (numbers, text):
        for one, other in combinations(kind, 2):
            if len(kind) <= MOST_SWAPPED or kind.index(other) - kind.index(one) == 1:
                text_of_swap = f"{one} and {other} are swapped"
                yield Fault("swap", text_of_swap, [one, other], lambda rows, a=one, b=other: {a: rows[b], b: rows[a]})
    for name in (*numbers, *text):
        yield Fault("value", f"{name} arrives blank", [name], lambda rows, n=name: {n: rows[n].where(rows.index < 0)})
    for name in numbers:
        yield Fault("value", f"{name} arrives as 0", [name], lambda _, n=name: {n: 0.0})
        yield Fault(
            "rounding", f"{name} is rounded to a whole number", [name], lambda rows, n=name: {n: rows[n].round()}
        )
        yield Fault("rounding", f"{name} loses its decimals", [name], lambda rows, n=name: {n: np.trunc(rows[n])})
        for factor in (100, 0.01):
            make = partial(lambda n, by, rows: {n: rows[n] * by}, name, factor)
            yield Fault("unit", f"{name} is multiplied by {factor:g}", [name], make)


def _scores_under(faults: list[Fault], frame: pd.DataFrame, score: Score) -> Iterator[np.ndarray]:
    """Many at once, as each call has a cost. A fault that the model refuses to score gives blanks."""
    for some in batched(faults, 256, strict=False):
        faulty = [fault.applied(frame) for fault in some]
        try:
            yield from score(pd.concat(faulty, ignore_index=True)).reshape(len(some), len(frame))
        except InputError:
            for each in faulty:
                found = np.full(len(frame), np.nan)
                with suppress(InputError):
                    found = score(each)
                yield found
