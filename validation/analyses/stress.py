"""What do noise and blanks in the raw features cost the candidate?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.seeds import random_stream
from ...evidence.record.judgements import Check
from ...evidence.record.results import Probe
from ..analysis import Analysis, AnalysisInputs
from ..freezing import values_of
from ..rule import Rule
from ._probes import changes, judge_fall

NOISE = 0.1
BLANKS = 0.1
STAGE = "Stress test"
STRESS = Rule(
    "robustness.stress",
    "The model withstands noise and blanks",
    "Noise or blanks in the features cost much of the model's precision",
    "Train with such faults in the data, and monitor the features' feeds.",
    "medium",
)


def compute(inputs: AnalysisInputs) -> list[Probe]:
    """The disturbed rows are scored from the start, so a model with embeddings embeds them again.

    A row that gets no score ranks lowest.
    """
    run = inputs.run
    if not (rescore := run.rescore[inputs.candidate]):
        return []
    features, holdout = run.features_of(inputs.candidate), run.holdout_of(inputs.candidate)
    random, own = random_stream(inputs.plan.config.seed, "stress"), inputs.candidate.name in run.dataset.model_rows
    shape = (len(holdout), features.shape[1])
    normal, blanked = random.standard_normal(shape, np.float32), random.random(shape, np.float32) < BLANKS
    noisy, with_blanks, any_noise = holdout.copy(), holdout.copy(), False
    for at, (name, column) in enumerate(features.items()):
        with_blanks[name] = holdout[name].mask(blanked[:, at])
        values = values_of(column)[run.split.drift_reference]
        if isinstance(values, np.ndarray) and values.dtype.kind == "f" and (scale := noise_scale(values)):
            noise = (np.float64(NOISE * scale) * normal[:, at]).astype(np.float32)
            # The user's own model may refuse a fraction where it had whole numbers, or a value beyond any it saw.
            noisy[name] = _like(values, holdout.loc[:, name], noise) if own else holdout[name] + noise
            any_noise = True
    disturbed = {f"noise of {NOISE:.0%} of each measurement's spread": noisy} if any_noise else {}
    outputs = {name: rescore(frame, STAGE) for name, frame in disturbed.items()}
    name = f"{BLANKS:.0%} of all cells blanked"
    try:
        outputs[name] = rescore(with_blanks, STAGE)
    except InputError:
        if not own:
            raise
        as_given = run.outputs[inputs.candidate][inputs.scores.first_holdout :]
        outputs[f"{name}, which the model refuses to score"] = np.where(blanked.any(1), np.nan, as_given)
    return changes(inputs, {name: np.nan_to_num(each, nan=-np.inf) for name, each in outputs.items()})


def _like(earlier: np.ndarray, values: pd.Series, noise: np.ndarray) -> pd.Series:
    whole = not np.nansum(earlier % 1)
    moved = values + (noise.round() if whole else noise)
    return moved.clip(values.clip(upper=np.nanmin(earlier)), values.clip(lower=np.nanmax(earlier)))


def noise_scale(column: np.ndarray) -> float:
    """The interquartile range as a standard deviation. Flags and small counts have no measurement noise."""
    known = np.sort(column[~np.isnan(column)])
    distinct = np.unique(known)
    if len(distinct) <= 20:
        return 0.0
    # A column that is mostly one value, such as a refund amount, has the spread of its distinct values.
    usual, otherwise = (float(each[3 * len(each) // 4] - each[len(each) // 4]) for each in (known, distinct))
    return (usual or otherwise) / 1.349


def judge(probes: list[Probe], inputs: AnalysisInputs) -> Iterator[Check]:
    yield judge_fall(STRESS, inputs.limits.stress_fall, probes, inputs)


ANALYSIS = Analysis(
    id="stress",
    version=1,
    needs="run",
    compute=compute,
    rules=(STRESS,),
    judge=judge,
    read=lambda record: record.stress,
)
