"""Gate: windows, folds and labels are in time order, so no fit sees the future."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ...core.periods import moment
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
SUPPLIED_DELAY = replace(
    DELAY,
    breach="A supplied model was trained on the holdout, or on labels not yet known when it began",
    remedy="Move `windows.holdout_from`, or the last of `windows.cuts`, to after `trained_until` and the label delay.",
)
UNSTATED = replace(DELAY, remedy="Give `data.label_delay`, and each supplied score's `trained_until`.")
CALIBRATION = Rule(
    "time-order.calibration",
    "Supplied models were trained before the calibration window",
    "A supplied model was trained on the rows that set its threshold and calibration",
    "Move `windows.calibration_from`, or the third of `windows.cuts`, to after `trained_until`: "
    "a model flatters itself on its own training rows.",
    "medium",
    "warning",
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
    return [*checks, *_training_ends(inputs)]


def _training_ends(inputs: GateInputs) -> list[Check]:
    """Our own models end with the calibration window. A supplied one ends where the author says, if anywhere."""
    config, split, data, time = inputs.config, inputs.split, inputs.dataset, inputs.dataset.time
    if not split.calibration.stop or split.holdout.start >= len(time):
        return [DELAY.skip("no rows lie on both sides of the gap")]
    holdout_start, limit = float(time[split.holdout.start]), f"a gap of {config.data.label_delay or 'any length'}"
    ends = inputs.trained_until
    late = [name for name, end in ends.items() if end >= holdout_start - data.label_delay]
    unknown = [name for name in config.supplied if name not in ends]
    if late:
        observed = listed([f"{name} was trained until {config.supplied[name].trained_until}" for name in late])
        observed += f", and the holdout starts at {moment(holdout_start, data.clock)}"
        delay = SUPPLIED_DELAY.judge(False, observed, limit, [config.supplied[name].column for name in late])
    elif holdout_start - float(time[split.calibration.stop - 1]) < data.label_delay:
        delay = DELAY.judge(False, "the calibration window ends within the delay", limit)
    elif unknown:
        delay = UNSTATED.skip(f"no `trained_until` is given for {listed(unknown)}")
    elif config.data.label_delay is None:
        delay = UNSTATED.skip("no `label_delay` is given")
    else:
        observed = f"{counted(split.holdout.start - split.calibration.stop, 'row')} before the holdout are left out"
        observed += f"; outcomes are taken as known by {moment(data.labels_as_of, data.clock)}"
        if ends:
            observed += f"; the training of {listed(list(ends))} ended before them, as the author states"
        delay = DELAY.judge(True, observed, limit)
    if not ends or split.calibration.stop == split.calibration.start:
        return [delay]
    inside = [name for name, end in ends.items() if end >= time[split.calibration.start]]
    if unknown and not inside:
        return [delay, CALIBRATION.skip(f"no `trained_until` is given for {listed(unknown)}")]
    observed = f"as the author states for {listed(list(ends))}"
    if inside:
        observed = listed([f"{name} was trained until {config.supplied[name].trained_until}" for name in inside])
        observed += f", and calibration starts at {moment(float(time[split.calibration.start]), data.clock)}"
    return [delay, CALIBRATION.judge(not inside, observed, "", [config.supplied[name].column for name in inside])]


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
