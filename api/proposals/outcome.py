"""The target, and which of its values mark the event."""

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.settings import FILL_IN
from ...core.text import listed
from ...tables.labels import Outcomes, read_labels
from .columns import Columns, Entry, choice, has_word, words
from .scores import is_cut_from, is_named_as_output, named_scores

GENERIC = frozenset({"target", "label", "class", "y", "outcome", "status", "result", "actual", "truth", "response"})
EVENTS = frozenset(
    {"fraud", "fraudulent", "isfraud", "chargeback", "bad", "default", "defaulted", "delinquent", "dlqin", "event"}
    | {"churn", "churned", "exited", "attrition", "cancelled", "canceled", "laundering", "sar", "bankrupt", "claim"}
)
# With one of these, the name is that of something known beforehand.
BEFOREHAND = frozenset(
    {"previous", "prev", "prior", "past", "history", "historical", "file", "ever", "had", "initial", "marital"}
    | {"employment", "verification", "housing", "residence", "residential", "personal", "checking", "social", "asset"}
)
MOST_OUTCOMES = 12
MOST_EVENTS = 0.6
"""Where more rows are 1, as in a flag of good loans, the event is as likely to be 0."""


def propose_outcome(columns: Columns, given: str | None) -> tuple[list[Entry], np.ndarray | None]:
    """Also each row's class, if that is known. Which of the two classes is the event may still be open."""
    found = Entry("target", given, "as given") if given else _target(columns)
    if found.is_open:
        return [found], None
    cells, name = columns.cells, found.value
    try:
        labels = read_labels(cells, name, Outcomes())
        if not labels.unlisted and np.nanmean(labels.values) <= MOST_EVENTS:
            return [found], labels.values == 1
    except InputError:
        pass
    rows = pd.Series(cells.categories(name)).value_counts()
    values = listed([f"{value} ({count:,} rows)" for value, count in rows.items()], MOST_OUTCOMES)
    if len(rows) <= 2:
        positive = read_labels(cells, name, Outcomes([str(rows.index[-1])])).values == 1 if len(rows) else None
        return [found, Entry("positive", FILL_IN, f"the value that marks the event, of {values}")], positive
    return [
        found,
        Entry("positive", FILL_IN, f"the values that mark the event, of {values}"),
        Entry("negative", FILL_IN, "the values that mark its absence"),
        Entry("indeterminate", [], "values whose rows are left out and counted, such as loans still running"),
    ], None


def _target(columns: Columns) -> Entry:
    scores = named_scores(columns, columns.names)
    few = [name for name in columns.names if 2 <= columns.kinds(name) <= MOST_OUTCOMES]
    few = [
        name
        for name in few
        if not is_named_as_output(name) and not any(is_cut_from(columns, name, score) for score in scores)
    ] or few
    binary = [name for name in few if columns.kinds(name) == 2]
    named = [name for name in binary if has_word(name, GENERIC | EVENTS) and not has_word(name, BEFOREHAND)]
    graded = [
        name
        for name in few
        if name not in binary and words(name)[-1] in GENERIC and not has_word(name, BEFOREHAND)
        if not any(_follows_from(columns, each, name) for each in named)
    ]
    candidates = [*named, *graded]
    if len(candidates) == 1 and not is_named_as_output(candidates[0]):
        return Entry("target", candidates[0], "its name suggests the outcome, and no other column's does")
    if not candidates and len(few) == len(binary) == 1 and not is_named_as_output(binary[0]):
        return Entry("target", binary[0], "the only column with few values")
    question = "the outcome. Exclude any other that records it, or run `init --target` to look for such leaks"
    return choice("target", question, candidates or binary or few)


def _follows_from(columns: Columns, binary: str, graded: str) -> bool:
    one, other = (columns.cells.categories(name).codes.astype(np.int64) for name in (binary, graded))
    return len(np.unique(other * 3 + one)) == len(np.unique(other))
