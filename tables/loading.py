"""Reading the user's table into a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.config import Config
from ..core.errors import InputError
from .dataset import Dataset
from .features import Column, hash_rows, read_feature, read_segment
from .groups import read_grades, read_protected
from .joined import JoinedTable
from .labels import INDETERMINATE, read_labels
from .maturity import immature, labels_as_of
from .model_columns import find_inputs, read_rows
from .model_inputs import ModelInput
from .suite_view import View, view_of
from .times import parse_delay, read_times


def load_dataset(
    config: Config,
    suite_views: Sequence[View] = (),
    model_inputs: Mapping[str, Sequence[ModelInput]] | None = None,
    *,
    only_model_inputs: bool = False,
) -> Dataset:
    """`model_inputs` are those of the user's own models. One that names none reads every feature."""
    data = config.data
    table = JoinedTable(data, config.folder)
    name, digest, cells_of = table.main.name, table.sha256, table.cells_of

    def columns(key: str) -> list[str]:
        named = getattr(data, key)
        return [table.find(each, f"data.{key}") for each in ([named] if isinstance(named, str) else named or ())]

    keys = ("target", "time", "id", "entities", "weight", "amount", "segments", "exclude", "categorical")
    named = {key: columns(key) for key in (*keys, "grade", "protected")}
    named["segments"] = [each for each in named["segments"] if each not in named["grade"]]  # grades are meant to differ
    named["scores"] = [table.find(column, f"scores.{model}") for model, column in config.score_columns.items()]
    _require_one_role(named)
    target = named["target"][0]
    no_features = ("time", "id", "entities", "weight", "scores", "exclude", "grade", "protected")
    taken = {each for key in no_features for each in named[key]}
    taken |= {target} - {*named["amount"], *named["segments"]}  # as either of those it reaches the gate
    taken |= table.of_positives_only
    coded, wanted = named["categorical"], model_inputs or {}
    barred = _barred_from_models(named, table)
    found = {model: find_inputs(model, inputs, table, barred, coded) for model, inputs in wanted.items()}
    if only_model_inputs and all(found.values()):
        kinds = {each.column: each.kind for inputs in found.values() for each in inputs}
        taken |= set(table.names) - set(kinds)
        coded = [*coded, *(column for column, kind in kinds.items() if kind in ("text", "code"))]
    read = [read_feature(cells_of(each), each, categorical=each in coded) for each in table.names if each not in taken]
    features: dict[str, Column] = {feature.name: values for feature, values in read if values is not None}
    if config.train and not features:
        raise InputError(f"{name} has no feature left to train on. Check `data.exclude`, or set `train: false`.")
    every_feature = [ModelInput(name) for name in features]
    model_rows = {
        model: read_rows(model, inputs or find_inputs(model, every_feature, table, barred, coded), table)
        for model, inputs in found.items()
    }

    def numbers(column: str, role: str) -> np.ndarray:
        values = cells_of(column).numbers(column, required=role)
        assert values is not None
        return values

    times = read_times(cells_of(*named["time"]), named["time"])
    labels = read_labels(cells_of(target), target, table.outcomes)
    time, clock, rows = times.values, times.clock, len(times.values)
    label = np.where(table.indeterminate, INDETERMINATE, labels.values)
    weight = numbers(named["weight"][0], "weights") if data.weight else np.ones(rows)
    amount = numbers(named["amount"][0], "amounts") if data.amount else None
    ids = cells_of(*named["id"]).identities(*named["id"]) if data.id else None
    entities = {each: cells_of(each).identities(each) for each in named["entities"]}
    segments = {each: read_segment(cells_of(each), each, categorical=each in coded) for each in named["segments"]}
    protected = {
        given: read_protected(cells_of(column), column, settings, categorical=column in coded)
        for (given, settings), column in zip(data.protected.items(), named["protected"], strict=True)
    }
    grade = read_grades(cells_of(*named["grade"]), named["grade"][0], config) if data.grade else None
    scores = {model: numbers(column, "scores") for model, column in zip(config.scores, named["scores"], strict=True)}
    for_suite = tuple(view_of(table, view) for view in suite_views)
    notes, joins = tuple(table.main.notes), tuple(table.joins)
    table.close()

    fingerprint = hash_rows(list(features.values()), rows)
    others = (ids, amount, *entities.values(), *segments.values(), *scores.values(), *protected.values(), grade)
    rest = [each for each in others if each is not None]
    order = _time_order(time, fingerprint, rest, weight, label)
    delay, as_of = parse_delay(data.label_delay, clock, times.unit), labels_as_of(data, time, clock)
    order = order[~immature(time[order], as_of, delay, clock)]
    mature, indeterminate = len(order), order[label[order] == INDETERMINATE]
    if len(indeterminate) == mature:
        raise InputError(f"Every row of {name} is indeterminate, so none is left to judge. Check `data.indeterminate`.")
    order = order[label[order] != INDETERMINATE] if len(indeterminate) else order
    return Dataset(
        source=name,
        sha256=digest,
        reading=notes,
        joins=joins,
        clock=clock,
        time_unit=times.unit,
        roles={key: ", ".join(named[key]) for key in ("time", "target", "id", "weight", "amount") if named[key]},
        label_delay=delay,
        labels_as_of=as_of,
        immature_rows=rows - mature,
        indeterminate_times=time[indeterminate],
        unlisted_labels=labels.unlisted,
        row=order,
        time=time[order],
        label=label[order],
        weight=weight[order],
        amount=None if amount is None else amount[order],
        id=None if ids is None else ids[order],
        entities={key: values[order] for key, values in entities.items()},
        segments={key: values[order] for key, values in segments.items()},
        protected={key: values[order] for key, values in protected.items()},
        grade=None if grade is None else grade[order],
        scores={key: values[order] for key, values in scores.items()},
        features=pd.DataFrame(
            {key: values[order] for key, values in features.items()}, pd.RangeIndex(len(order)), copy=False
        ),
        treatments=tuple(feature for feature, _ in read),
        fingerprint=fingerprint[order],
        for_suite=for_suite,
        model_rows={
            model: replace(each, frame=each.frame.take(order).reset_index(drop=True))
            for model, each in model_rows.items()
        },
    )


def _barred_from_models(named: dict[str, list[str]], table: JoinedTable) -> dict[str, str]:
    unchecked = "which `data.exclude` hides from the gates. Take it out of that list, so that it is checked for leaks."
    return (
        dict.fromkeys(named["exclude"], unchecked)
        | dict.fromkeys(named["grade"], "which `data.grade` hides from the gates. Name it under `segments` instead.")
        | dict.fromkeys(named["weight"], "the sampling weight, which gives the outcome away. Train it without.")
        | dict.fromkeys(table.of_positives_only, "which only positives have. Train it without.")
        | dict.fromkeys(named["target"], "the outcome itself. Train it without.")
    )


def _require_one_role(named: dict[str, list[str]]) -> None:
    apart = [("target", key) for key in ("time", "id", "entities", "weight", "scores", "grade", "protected")]
    printed = [(one, other) for one in ("id", "entities") for other in ("segments", "grade", "protected")]
    for one, other in [*apart, *printed]:
        for column in set(named[one]) & set(named[other]):
            why = " The report prints groups' names, and never an id or an entity." if one != "target" else ""
            raise InputError(f"The column '{column}' is named under both `{one}` and `{other}`. Keep one.{why}")


def _time_order(
    time: np.ndarray, fingerprint: np.ndarray, rest: Sequence[Column], weight: np.ndarray, label: np.ndarray
) -> np.ndarray:
    """Rows of one time go by their content, so the file's order never matters.

    Weight and label come last. They order only rows that are the same in all else, which get the same scores.
    """
    order = np.argsort(time, kind="stable")
    same = np.diff(time[order]) == 0
    places = np.flatnonzero(np.r_[same, False] | np.r_[False, same])
    tied = order[places]
    others = hash_rows([column[tied] for column in rest], len(tied))
    order[places] = tied[np.lexsort((label[tied], weight[tied], others, fingerprint[tied], time[tied]))]
    return order
