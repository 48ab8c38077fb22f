"""Did each vintage of a credit model default as its PD foresaw?"""

from collections.abc import Iterator

import numpy as np

from ...evidence.record.credit import Vintage, Vintages
from ...evidence.record.judgements import Check
from ...evidence.record.results import is_off
from ..analysis import Analysis, AnalysisInputs
from ..calendar_periods import cut_periods
from ..descriptions import described_default_rate
from ..rule import Rule
from ..statistics.intervals import ALPHA, weighted_mean
from ._slices import first_few
from .calibration import probability_view

MOST_VINTAGES = 12
VINTAGES = Rule(
    "calibration.vintages",
    "Each vintage's default rate agrees with its PD",
    "Some vintages' default rates are far from their PD",
    "Find what set those vintages apart: the economy, the lending policy, or the model's inputs.",
    "medium",
)


def compute(inputs: AnalysisInputs) -> Vintages | None:
    """Over the calibration window and the holdout, which no vintage straddles."""
    if not inputs.is_credit:
        return None
    scores, frame, least = inputs.scores, inputs.scores.frame, inputs.plan.policy.min_group_rows
    time, label, weight, pd = (
        frame[name].to_numpy() for name in ("time", "label", "weight", str(probability_view(inputs)))
    )
    scored = np.flatnonzero(~scores.all_set_aside(inputs.candidate))
    members = (
        [
            (name, part)
            for name, span in cut_periods(time[scored], inputs.plan.clock, MOST_VINTAGES, min_rows=least).items()
            for part in np.split(scored[span], [np.searchsorted(scored[span], scores.first_holdout)])
            if len(part) >= least
        ]
        if len(scored)
        else []
    )
    vintages = []
    for name, rows in members:
        clusterings = [None, *(frame[f"entity/{each}"].to_numpy()[rows] for each in scores.entities)]
        rate, mean_pd = weighted_mean(label[rows], weight[rows], clusterings), np.average(pd[rows], None, weight[rows])
        assert rate
        vintages.append(
            Vintage(
                name=name,
                obligors=len(rows),
                defaults=int(label[rows].sum()),
                mean_pd=mean_pd,
                default_rate=rate.share(),
                holdout=int(rows[0]) >= scores.first_holdout,
                off=is_off(mean_pd, rate.share(ALPHA / len(members)), inputs.limits.calibration_tolerance),
            )
        )
    return Vintages(vintages=vintages)


def judge(found: Vintages | None, inputs: AnalysisInputs) -> Iterator[Check]:
    if not found:
        return
    judged = [each for each in found.vintages if each.holdout]
    if probability_view(inputs) != inputs.candidate:
        yield VINTAGES.skip("the score is no PD")
    elif len(judged) < 2:
        yield VINTAGES.skip("the holdout has only one vintage")
    else:
        off = [f"vintage {described_default_rate(each)}" for each in judged if each.off]
        observed = first_few(off) or f"none of the holdout's {len(judged)} vintages is clearly off"
        limit = f"a factor of {inputs.limits.calibration_tolerance:g} either way, beyond noise"
        yield VINTAGES.judge(not off, observed, limit)


ANALYSIS = Analysis(
    id="vintages", version=1, needs="scores", compute=compute, rules=(VINTAGES,), judge=judge, result_type=Vintages
)
