"""Average precision against training size, for trees and for the foundation models."""

from ...core.config import ALL_HISTORY
from ...core.text import interval
from ...evidence.record.base import Estimate, Series
from ...evidence.record.results import Study
from ...tables.dataset import FOLD_TRAIN_POSITIVES
from ..training.embedding import direct_margins, sample_context
from ..training.fitting import fit
from .inputs import StudyInputs

SHARES = (1 / 27, 1 / 9, 1 / 3, 1)
STAGE = "Learning curve"


def study(inputs: StudyInputs) -> Study:
    training, search, end = inputs.training, inputs.trained[ALL_HISTORY].search, inputs.training.split.validation.stop
    assert search
    names, rows = ["XGBoost", *training.config.families], []
    for share in SHARES:
        span = slice(end - int(end * share), end)
        size, positives = span.stop - span.start, int(training.positive[span].sum())
        found: list[Estimate | None] = [None] * len(names)
        shown: list[int | None] = [None] * len(training.config.families)
        if FOLD_TRAIN_POSITIVES <= positives < size:
            purpose = f"Learning curve, {size:,} rows"
            margins = [
                fit(training, STAGE, purpose, "xgboost", training.raw, span, search.parameters, training.config.seed)[1]
            ]
            for at, family in enumerate(training.config.families):
                context = sample_context(training, family, f"{purpose}, context of {family}", span)
                shown[at] = len(context.positive)
                margins.append(direct_margins(training, context, training.raw.raw[training.split.holdout], STAGE))
            found = [inputs.average_precision(each).spread.share() for each in margins]
        rows.append([size, positives, *found, *shown])
    defined = [row for row in rows if row[2]]
    first, last = defined[0], defined[-1]
    return Study(
        id="learning-curve",
        title="Learning curve",
        summary=f"With {first[1]:,} positives to learn from, the trees reach an average precision of "
        f"{interval(first[2])}; "
        f"with all {last[1]:,}, "
        f"{interval(last[2])}.",
        method="Each size is the latest rows before calibration, judged on the whole holdout. The trees keep the "
        "settings of "
        f"{ALL_HISTORY}. A foundation model scores directly, and is shown at most context_rows of each class, so "
        f"its curve says nothing of sizes beyond that. Under {FOLD_TRAIN_POSITIVES} positives a size is undefined.",
        columns=["Training rows", "Positives", *names, *(f"Rows shown to {family}" for family in names[1:])],
        rows=rows,
        curves=[
            Series(name=name, x=[row[0] for row in defined], y=[row[2 + at].value for row in defined])
            for at, name in enumerate(names)
        ],
    )
