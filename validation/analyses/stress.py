"""What do noise and blanks in the raw features cost the candidate?"""

from collections.abc import Iterator

import numpy as np

from ...core.seeds import random_stream
from ...evidence.record.judgements import Check
from ...evidence.record.results import Probe
from ..analysis import Analysis, AnalysisInputs
from ..freezing import values_of
from ..rule import Rule
from ._probes import changes, judge_fall

NOISE = 0.1
BLANKS = 0.1
STRESS = Rule(
    "robustness.stress",
    "The model withstands noise and blanks",
    "Noise or blanks in the features cost much of the model's precision",
    "Train with such faults in the data, and monitor the features' feeds.",
    "medium",
)


def compute(inputs: AnalysisInputs) -> list[Probe]:
    """The disturbed rows are scored from the start, so a model with embeddings embeds them again."""
    run = inputs.run
    if not (rescore := run.rescore[inputs.candidate]):
        return []
    features, random = run.dataset.features, random_stream(inputs.plan.config.seed, "stress")
    shape = (len(run.holdout), features.shape[1])
    normal, blanked = random.standard_normal(shape, np.float32), random.random(shape, np.float32) < BLANKS
    noisy, with_blanks, any_noise = run.holdout.copy(), run.holdout.copy(), False
    for at, (name, column) in enumerate(features.items()):
        with_blanks[name] = run.holdout[name].mask(blanked[:, at])
        values = values_of(column)[: run.split.validation.stop]
        if isinstance(values, np.ndarray) and (scale := noise_scale(values)):
            noisy[name] = run.holdout[name] + (np.float64(NOISE * scale) * normal[:, at]).astype(np.float32)
            any_noise = True
    disturbed = {f"noise of {NOISE:.0%} of each measurement's spread": noisy} if any_noise else {}
    disturbed[f"{BLANKS:.0%} of all cells blanked"] = with_blanks
    return changes(inputs, {name: rescore(frame, "Stress test") for name, frame in disturbed.items()})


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
