"""What the embeddings see: two principal components, as densities by class, so that no row is exposed."""

import numpy as np

from ...evidence.record.results import Density, Study
from ...evidence.text import listed, percent
from ..design import Design, chunks
from .lab import Lab

GRID = 12
MIN_CELL_ROWS = 5
FIT_ROWS = 10_000


def study(lab: Lab) -> Study:
    bench, design = lab.bench, lab.trained[list(lab.bench.config.arms)[-1]].design
    assert design
    names = ["raw features", *(block.name for block in design.blocks)]
    parts = [slice(0, bench.raw.width), *design.block_columns]
    span = slice(bench.split.train.start, bench.split.calibration.stop)
    fitted, rows = bench.enriched("Principal components", span, FIT_ROWS), np.r_[span]
    drawn = [
        _density(name, design, part, fitted, rows, bench.positive[span])
        for name, part in zip(names, parts, strict=True)
    ]
    densities, overlaps = [density for density, _ in drawn], [overlap for _, overlap in drawn]
    shown = [float(np.sum(each.positives)) for each in densities]
    return Study(
        id="embedding-map",
        title="What the embeddings see",
        summary="In two principal components the classes overlap by "
        + listed([f"{percent(overlap)} for {name}" for name, overlap in zip(names, overlaps, strict=True)])
        + ".",
        method=f"The {len(rows):,} rows from train through calibration, on a {GRID} by {GRID} grid. Cells with under "
        f"{MIN_CELL_ROWS} rows of a class are drawn empty, but count in the overlap. Two components are a "
        "picture, not a test.",
        columns=["Space", "Share of variance", "Overlap", "Share of positives drawn"],
        rows=[[each.name, each.explained, *figures] for each, *figures in zip(densities, overlaps, shown, strict=True)],
        densities=densities,
    )


def _density(
    name: str, design: Design, part: slice, fitted: np.ndarray, rows: np.ndarray, positive: np.ndarray
) -> tuple[Density, float]:
    """The picture, and the share of the two classes' densities that coincides."""
    sample = np.ma.masked_invalid(design.take(fitted)[:, part].astype(np.float64))
    centre, scale = sample.mean(0).filled(0), np.maximum(sample.std(0).filled(1), 1e-12)

    def standard(matrix: np.ndarray) -> np.ndarray:
        return np.pad(np.nan_to_num((matrix - centre) / scale).clip(-5, 5), ((0, 0), (0, 1)))  # at least two columns

    variances, axes = np.linalg.eigh(np.cov(standard(sample.filled(np.nan)).T))
    points = np.concatenate([standard(design.take(each)[:, part]) @ axes[:, :-3:-1] for each in chunks(rows)])
    limits = [np.quantile(points[members], [0.02, 0.98], axis=0) for members in (positive, ~positive)]
    low, high = np.min(limits, axis=(0, 1)), np.max(limits, axis=(0, 1))
    cells = ((points - low) / np.maximum(high - low, 1e-12) * GRID).clip(0, GRID - 1).astype(int) @ [1, GRID]

    counts = np.array(
        [np.bincount(cells[each], minlength=GRID**2).reshape(GRID, GRID) for each in (~positive, positive)]
    )
    shares = counts / counts.sum((1, 2), keepdims=True)
    negatives, positives = (shares * (counts >= MIN_CELL_ROWS)).round(5).tolist()
    explained = variances[-2:].sum() / max(variances.sum(), 1e-12)
    return Density(name=name, explained=explained, negatives=negatives, positives=positives), float(shares.min(0).sum())
