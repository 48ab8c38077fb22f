"""Disturbing a model's inputs on the whole holdout: what drives its score, and what stress costs it."""

from collections.abc import Mapping

import numpy as np

from ..core.files import sha256
from ..evidence.record.results import Probe
from ..validation.statistics.ranking import Bootstrap, average_precision_and_auc
from .models.design import arrays, chunks
from .runtime.cache import Arrays, digest
from .training.data import TrainedModel, TrainingData
from .training.fitting import device_for, predictor

MAX_DRIVERS = 15
NOISE = 0.1
BLANKS = 0.1


def changes(holdout: Bootstrap, model: TrainedModel, disturbed: Mapping[str, np.ndarray]) -> list[Probe]:
    before = holdout.rank(model.margins[-len(holdout.positive) :])[0]
    return [Probe(name=name, change=(holdout.rank(s)[0] - before).spread.symmetric()) for name, s in disturbed.items()]


def drivers(training: TrainingData, holdout: Bootstrap, model: TrainedModel) -> list[Probe]:
    """Permutation importance. Each embedding block is shuffled as one."""
    if not model.design or not model.search:
        return []
    design, kind, first, stage = model.design, model.search.learner, training.split.holdout.start, "Finding drivers"
    names = [*training.codebook, *(f"{block.name} embedding ({block.width} columns)" for block in design.blocks)]
    groups = [*(slice(at, at + 1) for at in range(len(training.codebook))), *design.block_columns]
    device, random = device_for(training, kind), training.random("drivers")
    # Chunks are drawn at random, so a shuffle within each is a shuffle across the holdout.
    parts = [np.sort(part) for part in chunks(random.permutation(len(holdout.positive)))]
    margins = np.empty((len(groups), len(holdout.positive)), np.float32)
    training.runner.plan(stage, len(parts))

    def shuffled(rows: np.ndarray, donors: np.ndarray) -> Arrays:
        matrix, predict, found = design.take(rows + first, device), predictor(training, kind, model.model), []
        for columns in groups:
            kept = matrix[:, columns].copy()
            matrix[:, columns] = kept[arrays(device).asarray(donors)]
            found.append(predict(matrix))
            matrix[:, columns] = kept
        return {"margins": np.array(found)}

    for rows in parts:
        donors = random.permutation(len(rows))
        key = digest("drivers", sha256(model.model), design.identity, rows + first, donors, device)
        margins[:, rows] = training.runner.once(stage, key, lambda r=rows, d=donors: shuffled(r, d))["margins"]
    after = [average_precision_and_auc(holdout.positive, each, holdout.weight)[0] for each in margins]
    order = np.argsort(after, kind="stable")
    shown = [at for rank, at in enumerate(order) if rank < MAX_DRIVERS or at >= len(training.codebook)]
    return changes(holdout, model, {names[at]: margins[at] for at in shown})


def stress(training: TrainingData, holdout: Bootstrap, model: TrainedModel) -> list[Probe]:
    """The raw features are disturbed, and then embedded again where the model uses embeddings."""
    if not model.rescore:
        return []
    raw, random, stage = training.raw.raw[training.split.holdout], training.random("stress"), "Stress test"
    scales = (
        np.array([_noise_scale(column) for column in training.raw.raw[: training.split.validation.stop].T])
        * ~training.categorical
    )
    noisy = raw + (NOISE * scales * random.standard_normal(raw.shape, np.float32)).astype(np.float32)
    blank_codes = [np.nan if c is None else c.index(None) if None in c else len(c) for c in training.codebook.values()]
    blanked = np.where(random.random(raw.shape, np.float32) < BLANKS, np.array(blank_codes, np.float32), raw)
    disturbed = {f"{BLANKS:.0%} of all cells blanked": blanked}
    if scales.any():
        disturbed = {f"noise of {NOISE:.0%} of each measurement's spread": noisy} | disturbed
    return changes(holdout, model, {name: model.rescore(rows, stage) for name, rows in disturbed.items()})


def _noise_scale(column: np.ndarray) -> float:
    """The interquartile range as a standard deviation. Flags and small counts have no measurement noise."""
    known = np.sort(column[~np.isnan(column)])
    distinct = np.unique(known)
    if len(distinct) <= 20:
        return 0.0
    # A column that is mostly one value, such as a refund amount, has the spread of its distinct values.
    usual, otherwise = (float(each[3 * len(each) // 4] - each[len(each) // 4]) for each in (known, distinct))
    return (usual or otherwise) / 1.349
