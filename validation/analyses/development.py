"""How much of the candidate's performance on the earlier rows is left in the holdout?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.seeds import random_stream
from ...core.text import interval, percent
from ...evidence.record.judgements import Check
from ...evidence.record.performance import Development, WindowPerformance
from ..analysis import Analysis, AnalysisInputs
from ..rule import OFF, Rule
from ..score_table import entity_codes
from ..statistics.intervals import clearly_below, share, subset
from ..statistics.ranking import auc_spread
from ..supplied import fit_scale
from . import queue, ranking

SAMPLE_ROWS, SLOW_SAMPLE_ROWS = 10_000, 1000
"""Of each class, where one of our own models must score them."""
FEWEST_POSITIVES = 5
DEVELOPMENT = Rule(
    "stability.development",
    "The model ranks the holdout about as well as the earlier rows",
    "The model ranks the holdout much worse than the earlier rows",
    "Look for overfitting, or for a change in the population. Do not quote the earlier figure.",
    "medium",
)


@dataclass(frozen=True)
class ScoredRows:
    rows: np.ndarray
    """Of the dataset."""
    score: np.ndarray
    weight: np.ndarray
    sampled: bool = False


def compute(inputs: AnalysisInputs) -> Development:
    split, weight, key = inputs.run.split, inputs.run.dataset.weight, inputs.candidate
    windows = {"development": _earlier(inputs)} | {
        name: ScoredRows(np.r_[rows], scored(key), weight[rows])
        for name, rows, scored in (
            ("calibration", split.calibration, inputs.scores.calibration),
            ("holdout", split.holdout, inputs.scores.holdout),
        )
    }
    return Development(windows=[each for pair in windows.items() if (each := _performance(*pair, inputs))])


def _earlier(inputs: AnalysisInputs) -> ScoredRows:
    """All the scored rows before calibration or, for one of our own models, a sample of those that it trained on."""
    run, key, config = inputs.run, inputs.candidate, inputs.plan.config
    data, split = run.dataset, run.split
    if key.name in config.supplied:
        given = data.scores[key.name]
        rows = np.flatnonzero(np.isfinite(given[: split.calibration.start]))
        return ScoredRows(
            rows, fit_scale(config, key.name, given[split.calibration]).judged(given[rows]), data.weight[rows]
        )
    window, random = slice(split.train.start, split.validation.stop), random_stream(config.seed, "development")
    most, scale = SLOW_SAMPLE_ROWS if key in run.slow else SAMPLE_ROWS, np.zeros(window.stop - window.start)
    for label in (True, False):
        among = np.flatnonzero(data.positive[window] == label)
        scale[random.permutation(among)[:most]] = max(len(among) / most, 1)
    taken, rescore = np.flatnonzero(scale), run.rescore[key]
    assert rescore
    frame = data.raw_rows(window, config.score_columns).take(taken).reset_index(drop=True)
    score = run.score_maps[key](rescore(frame, "Scoring the development rows"))
    return ScoredRows(taken + window.start, score, (data.weight[window] * scale)[taken], len(taken) < len(scale))


def _performance(name: str, scored: ScoredRows, inputs: AnalysisInputs) -> WindowPerformance | None:
    data, key = inputs.run.dataset, inputs.candidate
    positive, weight = data.positive[scored.rows], scored.weight
    if name != "holdout" and min(positive.sum(), (~positive).sum()) < FEWEST_POSITIVES:
        return None
    clusterings = [None, *(entity_codes(data.entities[each][scored.rows]) for each in inputs.scores.entities)]
    alert = scored.score >= inputs.result(queue.ANALYSIS)[key].threshold.value
    recall, false_alarms = (
        share(alert[rows], weight[rows], subset(clusterings, rows)) if inputs.plan.config.has_threshold else None
        for rows in (positive, ~positive)
    )
    return WindowPerformance(
        name=name,
        rows=len(positive),
        positives=int(positive.sum()),
        sampled=scored.sampled,
        in_sample=name == "development" and key.name not in inputs.plan.config.supplied,
        roc_auc=inputs.result(ranking.ANALYSIS)[key].roc_auc
        if name == "holdout"
        else auc_spread(positive, scored.score, weight, clusterings).share(),
        recall=recall,
        false_alarm_rate=false_alarms,
    )


def judge(found: Development, inputs: AnalysisInputs) -> Iterator[Check]:
    """Boosted trees fit their own training rows almost perfectly, so ours are held to the calibration window."""
    most, (*earlier, holdout) = inputs.limits.development_fall, found.windows
    before = next((each for each in earlier if not each.in_sample), None)
    if most is None or not before:
        yield DEVELOPMENT.skip(OFF if most is None else "the earlier rows have too few scored positives")
        return
    then, now = before.roc_auc, holdout.roc_auc
    fell = now.gini.value < (1 - most) * then.gini.value and clearly_below(now, then)
    observed = (
        f"{ranking.separation(now, inputs)} in the holdout, against "
        f"{interval(then.gini if inputs.is_credit else then)} in the {before.name} window"
    )
    lost = "Gini" if inputs.is_credit else "AUC's lead over chance"
    yield DEVELOPMENT.judge(not fell, observed, f"a loss of {percent(most)} of the {lost}, beyond noise")


ANALYSIS = Analysis(
    id="development",
    version=1,
    needs="run",
    compute=compute,
    rules=(DEVELOPMENT,),
    judge=judge,
    result_type=Development,
)
