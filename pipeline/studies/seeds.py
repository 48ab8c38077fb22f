"""Does the order of the arms hold when only the seed changes?"""

import numpy as np

from ...core.config import ALL_HISTORY
from ...core.text import counted, fixed
from ...evidence.record.results import Study
from ..training.fitting import fit
from .inputs import StudyInputs

MORE_SEEDS = 3
STAGE = "Seed stability"


def study(inputs: StudyInputs) -> Study:
    training, first, results = inputs.training, inputs.training.config.seed, {}
    seeds = range(first + 1, first + 1 + MORE_SEEDS)
    training.runner.plan(STAGE, len(seeds) * len(training.config.arms))
    for name in training.config.arms:
        arm = inputs.trained[name]
        assert arm.design and arm.search
        span = slice(training.split.validation.stop - arm.search.train_rows, training.split.validation.stop)
        history = "all history" if name == ALL_HISTORY else "after the context"
        others = [
            fit(training, STAGE, f"Seed {seed}, {history}", "xgboost", arm.design, span, arm.search.parameters, seed)[1]
            for seed in seeds
        ]
        results[name] = [inputs.average_precision(margins).value for margins in (arm.margins, *others)]
    table = np.array(list(results.values()))
    orders = {tuple(np.argsort(-column, kind="stable")) for column in table.T}
    leaders = {order[0] for order in orders}
    return Study(
        id="seeds",
        title="Seed stability",
        summary=f"Over {MORE_SEEDS + 1} seeds the arms fell into {counted(len(orders), 'order')}, with "
        f"{counted(len(leaders), 'leader')}. The seed alone moved an arm's average precision by up to "
        f"{fixed(float(np.ptp(table, axis=1).max()))}.",
        method="Holdout average precision with each arm's final fit repeated. Hyperparameters and embeddings are "
        "held, so "
        "a whole new run would vary "
        "more.",
        columns=["Arm", *(f"Seed {seed}" for seed in (first, *seeds))],
        rows=[[name, *values] for name, values in results.items()],
    )
