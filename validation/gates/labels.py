"""Gate: every window in use has enough rows of both classes."""

import numpy as np
import pandas as pd

from ...core.text import listed, percent
from ...evidence.record.judgements import Check
from ...tables.dataset import FOLD_TRAIN_POSITIVES, FOLD_VALIDATION_POSITIVES
from ..expectations import ENGINE, validate, worst
from ..rule import Rule
from .inputs import GateInputs

POSITIVES = Rule(
    "labels.positives",
    "Each window has enough positives, and some negatives",
    "A window has too few positives to fit or judge on",
    "Use a longer period, or move `windows` so that each holds enough. Check `data.positive`.",
    engine=ENGINE,
)
FOLDS = Rule(
    "labels.folds",
    "At least one tuning fold is valid",
    "No tuning fold has enough positives",
    "Lower `tuning.folds`, or give the train and validation windows more positives.",
)
RARE = Rule(
    "labels.rare",
    "The positive label is the rarer one",
    "Most rows are positive",
    "Set `data.positive` to the event's label: precision and alerts mean little for the common outcome.",
    on_breach="warning",
)
RULES = (POSITIVES, RARE, FOLDS)


def check(inputs: GateInputs) -> list[Check]:
    config, positive, limits = inputs.config, inputs.dataset.positive, inputs.policy.rules.gates.min_positives
    used = ["context"] if config.families else []
    if config.train:
        used += ["train", "validation"]
    used += ["calibration", "holdout"]
    labels = {name: positive[inputs.split.windows[name]] for name in used}
    suites = [
        (
            pd.DataFrame({"positive": label, "negative": ~label}, dtype="int64"),
            [
                ("expect_column_sum_to_be_between", {"column": "positive", "min_value": getattr(limits, name)}),
                ("expect_column_sum_to_be_between", {"column": "negative", "min_value": 1}),
            ],
        )
        for name, label in labels.items()
    ]
    outcomes = dict(zip(used, validate(suites), strict=True))
    short = [name for name in used if worst(outcomes[name]) != "passed"]
    checks = [
        POSITIVES.result(
            worst([outcome for window in outcomes.values() for outcome in window]),
            listed([f"{name} {labels[name].sum():,} of {len(labels[name]):,}" for name in short or used]),
            "at least " + listed([f"{getattr(limits, name)} in {name}" for name in short or used]),
            [inputs.dataset.roles["target"]] if short else [],
        )
    ]
    rate = float(np.average(positive, weights=inputs.dataset.weight))
    checks.append(RARE.judge(rate <= 0.5, f"{percent(rate)} of rows are positive", "at most 50%"))
    if config.train:
        valid = sum(fold.valid for fold in inputs.split.describe_folds(positive))
        limit = f"{FOLD_TRAIN_POSITIVES} training and {FOLD_VALIDATION_POSITIVES} validation positives a fold"
        checks.append(FOLDS.judge(valid > 0, f"{valid} of {config.tuning.folds} are valid", limit))
    return checks
