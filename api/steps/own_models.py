"""Opening the user's own models, and running them on the table before the gates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...core import machine
from ...core.config import Config
from ...core.errors import InputError
from ...core.model_config import TOLERANCE
from ...core.model_digest import model_digest
from ...core.text import suggestion
from ...evidence.record.inputs import ModelFile
from ...pipeline.own.forms import rows_known, with_own_forms
from ...pipeline.own.opening import OpenModel
from ...pipeline.own.running import BoundModel
from ...tables.dataset import Dataset, Split
from ...tables.sheet import name_key
from ...validation.gates.inputs import ModelTrial
from ...validation.implementation.gaps import differ

TRIAL_ROWS, SINGLE_ROWS = 2000, 4


@dataclass(frozen=True)
class OwnModel:
    opened: OpenModel
    bound: BoundModel


def bind_models(config: Config, opened: dict[str, OpenModel], dataset: Dataset) -> dict[str, OwnModel]:
    bound = {}
    for name, model in opened.items():
        if not (inputs := dataset.model_rows[name].inputs):
            raise InputError(f"models.{name}: the table has no feature to give it. List its columns under `features`.")
        as_read = BoundModel(name, model.runnable, inputs, model.event_class, config.data.read)
        bound[name] = OwnModel(model, with_own_forms(as_read, dataset.model_rows[name]))
    return bound


def run_models(models: dict[str, OwnModel], dataset: Dataset, split: Split) -> tuple[Dataset, dict[str, ModelTrial]]:
    """A model's own output takes the place of any column that is said to hold it."""
    outputs = {name: each.bound.output(dataset.model_rows[name].frame) for name, each in models.items()}
    trials = {name: _trial(each.bound, dataset, split.judged, outputs[name]) for name, each in models.items()}
    return replace(dataset, scores=dataset.scores | outputs), trials


def _trial(model: BoundModel, dataset: Dataset, judged: np.ndarray, output: np.ndarray) -> ModelTrial:
    frame = dataset.model_rows[model.name].frame
    scored = judged[np.isfinite(output[judged])]
    rows = scored[np.unique(np.linspace(len(scored) - 1, 0, min(len(scored), TRIAL_ROWS)).astype(int))][::-1]
    highest = rows[np.argsort(-np.abs(output[rows] - np.median(output[rows] if len(rows) else 0)))[:SINGLE_ROWS]]
    parts = [rows, *highest[:, np.newaxis]] if len(rows) else []
    text = [each for each in model.inputs if each.kind in ("text", "code")]

    def same(part: np.ndarray) -> bool:
        return not differ(output[part], model.output(frame.take(part).reset_index(drop=True)), TOLERANCE).any()

    def without_effect(column: str) -> bool:
        filled = frame.take(rows).dropna(subset=column).reset_index(drop=True)
        return bool(len(filled)) and rows_known(model, filled, column) == 0

    return ModelTrial(
        column=dataset.scores.get(model.name),
        repeatable=all(map(same, parts)) if parts else None,
        reads_text=bool(text),
        unknown={
            each.column: float((each.positions(pd.Categorical(frame[each.column]))[judged] == -2).mean())
            for each in text
            if each.categories is not None and len(judged)
        },
        without_effect=[each.column for each in text if each.categories is None and without_effect(each.column)],
    )


def artifact_files(config: Config) -> dict[str, ModelFile]:
    """The files of models that came as scores only. They are digested, and never opened."""
    paths = {name: config.locate(score.artifact) for name, score in config.scores.items() if score.artifact}
    return {name: ModelFile(source=path.name, sha256=model_digest(path), was_run=False) for name, path in paths.items()}


def model_files(models: dict[str, OwnModel]) -> dict[str, ModelFile]:
    facts = {}
    for name, model in models.items():
        file, library = model.opened.file, model.opened.runnable.library
        version = machine.version_of(library) or machine.version_of(f"{library}-skinny")
        facts[name] = ModelFile(
            source=model.opened.source,
            sha256=file and file.sha256,
            was_run=True,
            format=file and file.format,
            library=version and f"{library} {version}",
            features=[each.column for each in model.bound.inputs],
        )
    return facts


def require_known_directions(config: Config, dataset: Dataset) -> None:
    frames = [dataset.features, *(each.frame for each in dataset.model_rows.values())]
    columns = {name_key(name): column for frame in frames for name, column in frame.items()}
    for name in config.directions:
        if name_key(name) not in columns:
            known = [str(each.name) for each in columns.values()]
            raise InputError(f"directions: there is no feature '{name}'. {suggestion(name, known)}")
        if columns[name_key(name)].dtype.kind != "f":
            raise InputError(f"directions: '{name}' is not a number, so it has no direction. Remove it.")
