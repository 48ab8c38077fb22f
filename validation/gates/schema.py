"""The table's and the embeddings' schemas, in pandera."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import pandera.pandas as pa
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaErrorReason, SchemaErrors

from ...core.text import counted, listed
from ...evidence.record.judgements import Check
from ...tables.dataset import usable_weights
from ..rule import Rule
from .inputs import GateInputs

LARGEST = float(np.finfo(np.float32).max)
REAL_DATES = np.array(["1901", "2099"], "datetime64[s]").astype(float)
"""Databases mark an unknown date with 1900-01-01, 2099-12-31 or one further out."""
SHOWN_LABEL_ROWS = 5
"""A value in fewer rows may be a customer's own, slipped from another column."""

TIMES = Rule(
    "schema.times",
    "Every row has a time",
    "Some rows have no time, or a placeholder date",
    "Fill in or remove those rows: a row without a time, or with a placeholder such as 9999-12-31, belongs to no "
    "window.",
    engine="pandera",
)
LABELS = Rule(
    "schema.labels",
    "Every label is one of two values",
    "Some labels are blank or have a third value",
    "Settle or remove those rows, or list each value under `data.positive`, `data.negative` or `data.indeterminate`.",
    engine="pandera",
)
WEIGHTS = Rule(
    "schema.weights",
    "Every weight is a positive number, from 1e-12 to 1e12",
    "Some weights are blank, zero, negative or beyond any real count",
    "Give each row the number of real rows that it stands for.",
    engine="pandera",
)
FINITE = Rule(
    "schema.finite",
    "No feature or amount is infinite",
    "Some values are infinite",
    "Replace infinities, and values beyond 3e38, by blanks; or exclude the column.",
    engine="pandera",
)
SCORES = Rule(
    "schema.scores",
    "Supplied scores cover the calibration window and the holdout",
    "Supplied scores are blank or infinite where they are judged",
    "Score every row of those two windows, or set `windows` so that calibration starts where the scores do.",
    engine="pandera",
)
FILLED = Rule(
    "schema.empty-columns",
    "No feature is wholly blank in a window",
    "A feature is wholly blank in a window",
    "Find out whether its source began or ended there; exclude it if it will not be there in use.",
    "medium",
    "warning",
    "pandera",
)
EMBEDDINGS = Rule(
    "schema.embeddings",
    "Embeddings are finite and vary between rows",
    "A foundation model returned unusable embeddings",
    "Check the weights file, and use `compute.precision: float32`.",
    engine="pandera",
)
RULES = (TIMES, LABELS, WEIGHTS, FINITE, SCORES, FILLED)


def check_rows(rule: Rule, columns: Mapping[str, np.ndarray], test: Callable, rows: np.ndarray) -> Check:
    """`rows` has each one's position in the file."""
    schema = pa.DataFrameSchema(
        {name: pa.Column(checks=pa.Check(test, ignore_na=False), nullable=True) for name in columns}
    )
    failed = _failures(schema, pd.DataFrame(dict(columns), copy=False))
    breaches = [
        f"{name}: {counted(len(at), 'row')}, first at data row {rows[at].min() + 1:,}" for name, at in failed.items()
    ]
    return rule.judge(not failed, listed(breaches, 4) or f"{counted(len(rows), 'row')} conform", "no exception", failed)


def check(inputs: GateInputs) -> list[Check]:
    data = inputs.dataset
    windows = {name: rows for name, rows in inputs.split.windows.items() if rows.stop > rows.start}
    roles, judged = data.roles, inputs.split.judged

    def each_row(rule: Rule, columns: Mapping[str, np.ndarray], test: Callable, rows: np.ndarray = data.row) -> Check:
        return check_rows(rule, columns, test, rows)

    numbers = {str(name): each.to_numpy() for name, each in data.features.items() if each.dtype == np.float32}
    numbers |= {} if data.amount is None else {roles["amount"]: data.amount}
    scores = {inputs.config.supplied[name].column: values[judged] for name, values in data.scores.items()}
    filled = pa.Check(lambda column: all(column.iloc[rows].notna().any() for rows in windows.values()), ignore_na=False)
    empty = _failures(
        pa.DataFrameSchema({name: pa.Column(checks=filled, nullable=True) for name in data.features}), data.features
    )
    where = [
        f"{name} in "
        f"{listed([window for window, rows in windows.items() if data.features[name].iloc[rows].isna().all()])}"
        for name in empty
    ]
    earliest, latest = REAL_DATES if data.clock == "dates" else (-np.inf, np.inf)
    times = TIMES.skip("no time column: file order is taken as time order")
    if "time" in roles:
        times = each_row(TIMES, {roles["time"]: data.time}, lambda time: (time > earliest) & (time < latest))
    if data.clock == "dates" and len(far := data.time[(data.time <= earliest) | (data.time >= latest)]):
        day = far[0].astype("datetime64[s]").astype("datetime64[D]")
        times = times.replace(observed=f"{times.observed}; one is dated {day}")
    labels = each_row(LABELS, {roles["target"]: data.label}, lambda label: (label == 0) | (label == 1))
    shown = [f"'{value[:40]}'" for value, rows in data.unlisted_labels.items() if rows >= SHOWN_LABEL_ROWS]
    if shown and labels.blocks:
        labels = labels.replace(observed=f"{labels.observed}; no list has {listed(shown)}")
    return [
        times,
        labels,
        *([each_row(WEIGHTS, {roles["weight"]: data.weight}, usable_weights)] if "weight" in roles else []),
        each_row(FINITE, numbers, lambda values: ~(np.abs(values) > LARGEST))
        if numbers
        else FINITE.skip("no numeric features"),
        *([each_row(SCORES, scores, lambda values: np.abs(values) <= LARGEST, data.row[judged])] if scores else []),
        FILLED.judge(
            not empty, listed(where, 4) or f"{counted(data.features.shape[1], 'feature')} checked", "none", empty
        )
        if data.features.shape[1]
        else FILLED.skip("no features"),
    ]


def check_embeddings(extremes: Mapping[str, np.ndarray]) -> Check:
    """`extremes` has each model's least and greatest value in each dimension. NaN carries over to both."""
    finite = pa.Column(float, pa.Check(np.isfinite))
    varies = pa.Check(lambda frame: bool((frame["greatest"] > frame["least"]).any()))
    schema = pa.DataFrameSchema({"least": finite, "greatest": finite}, checks=varies)
    frames = {
        name: pd.DataFrame({"least": low, "greatest": high}, dtype=float) for name, (low, high) in extremes.items()
    }
    bad = [name for name, frame in frames.items() if _failures(schema, frame)]
    sizes = listed([f"{name}: {len(frame)} dimensions" for name, frame in frames.items()])
    return EMBEDDINGS.judge(
        not bad, f"blank, infinite or constant: {listed(bad)}" if bad else sizes, "every value", bad
    )


def _failures(schema: pa.DataFrameSchema, frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """Positions of the failing rows, by column. pandera's own messages hold cell values, and are dropped here."""
    try:
        with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
            schema.validate(frame, lazy=True, inplace=True)
    except SchemaErrors as errors:
        failed = {}
        for error in errors.schema_errors:
            if error.reason_code == SchemaErrorReason.CHECK_ERROR:
                raise RuntimeError("a pandera check crashed") from None
            failed[str(error.schema.name)] = np.flatnonzero(~np.atleast_1d(np.asarray(error.check_output, dtype=bool)))
        return failed
    return {}
