"""What the embeddings see: two principal components, as densities by class, so that no row is exposed."""

from dataclasses import dataclass

import numpy as np

from ...core.text import listed, percent
from ...evidence.record.results import Density, Study
from ..models.design import DesignMatrix
from ..runtime.blocks import chunks
from .inputs import StudyInputs

GRID = 12
MIN_CELL_ROWS = 5
FIT_ROWS = 10_000
SHUFFLES = 20


@dataclass(frozen=True)
class EmbeddingMap:
    """It is of earlier rows only, so nothing is left to judge."""

    finished: Study

    def report(self, inputs: object) -> Study:
        return self.finished


def study(inputs: StudyInputs) -> EmbeddingMap:
    training, widest = inputs.training, inputs.trained[list(inputs.training.config.arms)[-1]].recipe
    assert widest
    design = widest.design
    names = ["raw features", *(block.name for block in design.blocks)]
    parts = [slice(0, training.raw.width), *design.block_columns]
    span = slice(training.split.train.start, training.split.calibration.stop)
    fitted, rows = training.class_capped_sample("Principal components", span, FIT_ROWS), np.r_[span]
    drawn = [
        _density(name, design, part, fitted, rows, training.positive[span], training.random("overlap"))
        for name, part in zip(names, parts, strict=True)
    ]
    overlaps = [
        f"{percent(found)} for {each.name} ({percent(by_chance)} by chance)" for each, found, by_chance in drawn
    ]
    finished = Study(
        id="embedding-map",
        title="What the embeddings see",
        summary=f"In two principal components, the {training.positive[span].sum():,} positives overlap the other "
        f"rows by {listed(overlaps)}.",
        method=f"The {len(rows):,} rows from train through calibration, on a {GRID} by {GRID} grid. Cells with under "
        f"{MIN_CELL_ROWS} rows of a class are drawn empty, but count in the overlap. Few positives overlap "
        "little even by chance, which is the mean with shuffled labels. Two components are a picture, not a test.",
        columns=["Space", "Share of variance", "Overlap", "By chance", "Share of positives drawn"],
        rows=[[each.name, each.explained, *figures, float(np.sum(each.positives))] for each, *figures in drawn],
        densities=[each for each, *_ in drawn],
    )
    return EmbeddingMap(finished)


def _density(
    name: str,
    design: DesignMatrix,
    part: slice,
    fitted: np.ndarray,
    rows: np.ndarray,
    positive: np.ndarray,
    random: np.random.Generator,
) -> tuple[Density, float, float]:
    """The picture, and the share of the two classes' densities that coincides: as labelled, and by chance."""
    sample = np.ma.masked_invalid(design.take(fitted)[:, part].astype(np.float64))
    centre, scale = sample.mean(0).filled(0), np.maximum(sample.std(0).filled(1), 1e-12)

    def standard(matrix: np.ndarray) -> np.ndarray:
        return np.pad(np.nan_to_num((matrix - centre) / scale).clip(-5, 5), ((0, 0), (0, 1)))  # at least two columns

    variances, axes = np.linalg.eigh(np.cov(standard(sample.filled(np.nan)).T))
    points = np.concatenate([standard(design.take(each)[:, part]) @ axes[:, :-3:-1] for each in chunks(rows)])
    limits = [np.quantile(points[members], [0.02, 0.98], axis=0) for members in (positive, ~positive)]
    low, high = np.min(limits, axis=(0, 1)), np.max(limits, axis=(0, 1))
    cells = ((points - low) / np.maximum(high - low, 1e-12) * GRID).clip(0, GRID - 1).astype(int) @ [1, GRID]

    def tallied(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        counts = np.bincount(cells + GRID**2 * labels, minlength=2 * GRID**2).reshape(2, GRID, GRID)
        return counts, counts / counts.sum((1, 2), keepdims=True)

    counts, shares = tallied(positive)
    by_chance = np.mean([tallied(random.permutation(positive))[1].min(0).sum() for _ in range(SHUFFLES)])
    negatives, positives = (shares * (counts >= MIN_CELL_ROWS)).round(5).tolist()
    explained = variances[-2:].sum() / max(variances.sum(), 1e-12)
    density = Density(name=name, explained=explained, negatives=negatives, positives=positives)
    return density, float(shares.min(0).sum()), float(by_chance)
