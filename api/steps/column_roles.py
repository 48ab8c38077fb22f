"""Proposing each column's role from a table's names and values, with the reason for each."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.text import listed
from ...tables.cells import Cells
from ...tables.features import read_feature
from ...tables.labels import read_labels
from ...tables.times import AmbiguousTime, looks_like_dates, read_times
from ...validation.policy import policy_from
from ...validation.statistics.leakage import single_feature_auc

FILL_IN = "FILL IN"
TARGET_WORDS = (
    "fraud",
    "target",
    "label",
    "class",
    "y",
    "outcome",
    "chargeback",
    "bad",
    "churn",
    "default",
    "event",
    "status",
)
TIME_WORDS = ("datetime", "timestamp", "time", "date", "ts", "dt", "step", "period")
ID_WORDS = ("id", "no", "nr", "number", "ref", "reference", "key", "uuid", "index")
ENTITY_WORDS = ("customer", "client", "account", "card", "merchant", "terminal", "user", "device", "member", "borrower")
CODE_WORDS = ("code", "postcode", "zip", "zipcode", "mcc")
Entry = tuple[str, Any, str]
"""A key under `data`, its value, and the reason for it. A value of `...` is for the user to fill in."""


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [""]


def _best(names: list[str], words: tuple[str, ...]) -> list[str]:
    """The names that contain the first of `words` to match any name, preferring those that end in it."""
    for word in words:
        if having := [name for name in names if word in _words(name)]:
            return [name for name in having if _words(name)[-1] == word] or having
    return []


def propose_roles(cells: Cells, target: str | None) -> list[Entry]:
    rows, names = len(cells.table), [name for name in cells.names if not cells.is_opaque(name)]
    distinct = {name: len(cells.table[name].unique()) for name in names}
    binary = [name for name in names if distinct[name] <= 8 and len(cells.categories(name).categories) == 2]
    targets = [target] if target else _best(binary, TARGET_WORDS) or binary
    entries, used, positive = [], set(targets if len(targets) == 1 else ()), None
    time_entry, time = _time(cells, [name for name in names if name not in used])
    entries.append(time_entry)
    used |= (
        {time_entry[1]}
        if isinstance(time_entry[1], str)
        else set(time_entry[1] if isinstance(time_entry[1], list) else ())
    )
    if len(targets) != 1:
        entries.append(
            (
                "target",
                ...,
                f"{FILL_IN}: the outcome (`init --target` also looks for leaks). Columns with two values: "
                f"{listed(binary, 12) or 'none'}",
            )
        )
    else:
        if target:
            reason = "as given"
        elif len(binary) > 1:
            reason = "it has two values, and its name suggests the outcome"
        else:
            reason = "it has two values"
        entries.append(("target", targets[0], reason))
        try:
            positive = read_labels(cells, targets[0], None) == 1
        except InputError:
            values = pd.Series(cells.categories(targets[0])).value_counts()
            label_counts = listed([f"{value} ({count:,} rows)" for value, count in values.items()])
            entries.append(("positive", ..., f"{FILL_IN}: the value that marks the event, of {label_counts}"))
            positive = read_labels(cells, targets[0], str(values.index[-1])) == 1  # which class is which moves no AUC

    def take(key: str, found: list[str], why: str, *, several: bool = False) -> None:
        if found := [name for name in found if name not in used][: 8 if several else 1]:
            entries.append((key, found if several else found[0], why))
            used.update(found if key != "amount" else ())

    key_like = [name for name in names if _words(name)[-1] in ID_WORDS]
    entity_like = [
        name
        for name in names
        if _words(name)[-1] in ENTITY_WORDS or (name in key_like and _best([name], ("id", *ENTITY_WORDS)))
    ]
    take("id", [name for name in key_like if distinct[name] == rows], "named like a key, and different in every row")
    repeated = [name for name in entity_like if 50 < distinct[name] < rows]
    take("entities", repeated, "keys that repeat: intervals allow for rows that share one", several=True)
    features, problems = {}, {}
    for name in (name for name in names if name not in used):
        try:
            features[name] = read_feature(cells, name, categorical=False)[1]
        except InputError as error:
            problems[name] = str(error)
    numeric = [name for name, values in features.items() if isinstance(values, np.ndarray)]
    take(
        "weight",
        [n for n in numeric if _words(n) in (["sample", "weight"], ["sampling", "weight"])],
        "rows that each stands for",
    )
    named_weight = [name for name in numeric if _words(name) == ["weight"]]
    if named_weight and distinct[named_weight[0]] <= 10:
        take("weight", named_weight, "few values, so taken as rows that each row stands for. Remove if it is not")
    take("amount", _best(numeric, ("amount", "amt", "value")), "for the share of value caught; it stays a feature")
    if codes := [name for name in numeric if name not in used and _words(name)[-1] in CODE_WORDS]:
        entries.append(("categorical", codes, "numbers that are named like codes"))
    excluded = {name: "a running number" for name in key_like if name not in used and distinct[name] == rows}
    if positive is not None:
        excluded |= _leaks({name: values for name, values in features.items() if name not in used}, positive, time)
    excluded |= {name: f"it cannot be read yet. {why}" for name, why in problems.items()}
    if excluded:
        entries.append(("exclude", list(excluded), "; ".join(f"{name}: {why}" for name, why in excluded.items())))
    return entries


def _time(cells: Cells, names: list[str]) -> tuple[Entry, np.ndarray | None]:
    dates = [name for name in names if looks_like_dates(cells, name)]
    parts = [name for word in ("year", "month", "day") for name in names if _words(name)[-1] == word]
    clocks = [
        name
        for name in names
        if _words(name)[-1] == "time" and ":" in str(cells.text(name, rows=1)[0]) and name not in dates
    ]
    named = [name for name in names if _words(name)[-1] in TIME_WORDS]
    if len(dates) > 1:
        dates = [
            name for name in dates if _best([name], ("transaction", "trans", "tx", "txn", "event", "application"))
        ] or dates
    if len(dates) == 1:
        options, why = [dates + clocks[:1]], "it holds dates"
    elif not dates and len(parts) in (2, 3) and _words(parts[0])[-1] == "year":
        options, why = [parts], "a date in parts"
    else:
        options, why = [[name] for name in dates or _best(named, TIME_WORDS)], "its name suggests time"
    if not options:
        return (
            "time",
            None,
            "no time column was found. This says that the file's order is time order: check that",
        ), None
    if len(options) > 1:
        return (
            "time",
            ...,
            f"{FILL_IN}: when each row was scored. Candidates: {listed([o[0] for o in options], 12)}",
        ), None
    try:
        return ("time", options[0] if len(options[0]) > 1 else options[0][0], why), read_times(cells, options[0])[0]
    except InputError as error:
        lead = "the dates read two ways" if isinstance(error, AmbiguousTime) else "this could not be read as time"
        return ("time", ..., f"{FILL_IN}: {lead}. {error}"), None


def _leaks(features: dict[str, Any], positive: np.ndarray, time: np.ndarray | None) -> dict[str, str]:
    """Features whose AUC alone suggests target leakage, each with its reason.

    Like the target-exclusion gate, this leaves out the last fifth of the rows.
    """
    rows = (np.arange(len(positive)) if time is None else np.argsort(time, kind="stable"))[: int(0.8 * len(positive))]
    if min(positive[rows].sum(), (~positive[rows]).sum()) < 4:
        return {}
    limit = policy_from({}).gates.leak_auc
    aucs = {
        name: single_feature_auc(pd.Series(values[rows]), positive[rows])
        for name, values in features.items()
        if values is not None
    }
    return {
        name: f"alone it reaches AUC {auc:.3f}, so it may give the label away"
        for name, auc in aucs.items()
        if auc >= limit
    }
