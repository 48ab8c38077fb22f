"""Gate: windows, folds and labels are in time order, so no fit sees the future."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ...core.text import counted, listed
from ...evidence.record.judgements import Check
from ..expectations import ENGINE, validate, worst
from ..rule import Rule
from .inputs import GateInputs

_REPORT = "The split is at fault, not the data: report this to the maintainers."
WINDOWS = Rule(
    "time-order.windows", "Each window starts after the one before ends", "Windows overlap", _REPORT, engine=ENGINE
)
FOLDS = Rule(
    "time-order.folds",
    "Each fold validates after its training rows, and before calibration",
    "A tuning fold overlaps its training rows or the calibration window",
    _REPORT,
    engine=ENGINE,
)
CONTEXT = Rule(
    "time-order.context",
    "No embedding arm trains on the context window",
    "An embedding arm trains on rows whose labels its embeddings have seen",
    _REPORT,
)
DELAY = Rule(
    "time-order.label-delay",
    "Labels used in fitting were known when the holdout began",
    "Fitting used labels that were not yet known",
    _REPORT,
)
RULES = (WINDOWS, FOLDS, CONTEXT, DELAY)


def check(inputs: GateInputs) -> list[Check]:
    split, time, config = inputs.split, inputs.dataset.time, inputs.config
    checks = [_in_order(WINDOWS, time, list(split.windows.values()))]
    if config.train:
        first = slice(0, split.folds[0].start if split.folds else split.validation.stop)
        checks.append(_in_order(FOLDS, time, [first, *split.folds, split.calibration]))
    if arms := [name for name, blocks in config.arms.items() if blocks]:
        early = [name for name in arms if inputs.first_rows[name] < split.context.stop]
        checks.append(CONTEXT.judge(not early, listed(early) or f"{counted(len(arms), 'arm')} checked", "no exception"))
    if config.data.label_delay is None:
        checks.append(DELAY.skip("no `label_delay` is given"))
    elif split.calibration.stop and split.holdout.start < len(time):
        gap = float(time[split.holdout.start] - time[split.calibration.stop - 1])
        observed = f"{counted(split.holdout.start - split.calibration.stop, 'row')} before the holdout are left out"
        checks.append(DELAY.judge(gap >= inputs.dataset.label_delay, observed, f"a gap of {config.data.label_delay}"))
    else:
        checks.append(DELAY.skip("no rows lie before the gap"))
    return checks


def _in_order(rule: Rule, time: np.ndarray, parts: Sequence[slice]) -> Check:
    times = [time[part] for part in parts if part.stop > part.start]
    if len(times) < 2:
        return rule.skip("fewer than two have rows")
    after = {"column": "time", "strict_min": True}
    suites = [
        (
            pd.DataFrame({"time": later}),
            [("expect_column_min_to_be_between", after | {"min_value": float(earlier.max())})],
        )
        for earlier, later in pairwise(times)
    ]
    outcomes = [each[0] for each in validate(suites)]
    overlaps = sum(outcome.status != "passed" for outcome in outcomes)
    return rule.result(worst(outcomes), f"{overlaps} of {len(outcomes)} boundaries overlap", "none, not even a tie")
