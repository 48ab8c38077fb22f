"""A credit model by rating grade: back-tests, order, concentration and mix."""

from itertools import combinations

import numpy as np

from ...evidence.record.credit import Grade, Grades, Reversal
from ..analysis import Analysis, AnalysisInputs
from ..statistics.credit import binomial, effective_counts, holm, jeffreys
from ..statistics.drift import DriftReference, stability
from ..statistics.intervals import ALPHA, clearly_below, design_effect, subset, weighted_mean
from ..statistics.ranking import auc_spread
from ._grade_criteria import RULES, judge
from ._grading import UNGRADED, grading, merge_small, name_of
from .calibration import probability_view


def compute(inputs: AnalysisInputs) -> Grades | None:
    if not inputs.is_credit:
        return None
    scores, holdout, view = inputs.scores, inputs.scores.bootstrap, probability_view(inputs)
    if not (graded := grading(inputs, scores.frame[str(view)].to_numpy())):
        return None
    earlier, codes = np.split(graded.codes, [scores.first_holdout])
    stated = [each.pd for each in inputs.plan.config.master_scale.values() if each.pd]
    pd = np.array(stated)[codes] if stated else scores.holdout(view)
    if not stated:
        # No grade may claim more than its bound, and a special code is no PD.
        bounds = [each.up_to or 1 for each in inputs.plan.config.master_scale.values()][:-1]
        pd = np.minimum(pd, np.r_[bounds, 1][codes.clip(max=len(bounds))])
        codes = np.where(scores.set_aside(inputs.candidate), UNGRADED, codes)
    before, after = (
        np.bincount(each + 1, weight, len(graded.names) + 1)[1:]
        for each, weight in ((earlier, scores.calibration("weight")), (codes, holdout.weight))
    )
    runs = merge_small(np.bincount(codes + 1, minlength=len(after) + 1)[1:], inputs.plan.policy.min_group_rows)
    members = [np.flatnonzero(np.isin(codes, run)) for run in runs]
    rates = [
        rate
        for rows in members
        if (rate := weighted_mean(holdout.positive[rows], holdout.weight[rows], subset(holdout.clusterings, rows)))
    ]
    residuals = np.zeros(len(codes))
    for rows, rate in zip(members, rates, strict=True):
        residuals[rows] = holdout.weight[rows] * (holdout.positive[rows] - rate.value)
    effect = design_effect(residuals, scores.entity_columns)

    mean_pds = [float(np.average(pd[rows], weights=holdout.weight[rows])) for rows in members]
    counts = [np.array(effective_counts(holdout.positive[rows], holdout.weight[rows])) / effect for rows in members]
    by_jeffreys, by_binomial = (
        np.array([test(defaults, size, mean) for (defaults, size), mean in zip(counts, mean_pds, strict=True)])
        for test in (jeffreys, binomial)
    )

    def fails_alone(code: int) -> bool:
        rows = np.flatnonzero(codes == code)
        defaults, size = np.array(effective_counts(holdout.positive[rows], holdout.weight[rows])) / effect
        mean = float(np.average(pd[rows], weights=holdout.weight[rows]))
        return binomial(defaults, size, mean) < ALPHA / np.count_nonzero(after)

    grades = [
        Grade(
            name=name_of(run, graded, inputs),
            obligors=len(members[at]),
            defaults=int(holdout.positive[members[at]].sum()),
            mean_pd=mean_pds[at],
            default_rate=rates[at].share(),
            share=after[run].sum() / after.sum(),
            share_before=before[run[0] : run[-1] + 1].sum() / (before.sum() or 1),
            jeffreys=by_jeffreys[at],
            binomial=by_binomial[at],
            jeffreys_adjusted=holm(by_jeffreys)[at],
            binomial_adjusted=holm(by_binomial)[at],
            too_high=holm(1 - by_jeffreys)[at] < ALPHA,
            part_too_low=len(run) > 1 and any(map(fails_alone, run)),
        )
        for at, run in enumerate(runs)
    ]
    pairs = list(combinations(range(len(grades)), 2))
    strict = [rate.share(2 * ALPHA / max(len(pairs), 2)) for rate in rates]  # one-sided
    mix = 0.0, False
    if before.any() and after.any():
        reference = DriftReference([], [], None, before.tolist(), int((earlier != UNGRADED).sum()))
        mix = stability(reference, after, int((codes != UNGRADED).sum()), ALPHA)
    rated, auc = np.flatnonzero(codes != UNGRADED), None
    if 0 < holdout.positive[rated].sum() < len(rated):
        auc = auc_spread(
            holdout.positive[rated], codes[rated], holdout.weight[rated], subset(holdout.clusterings, rated)
        )
    return Grades(
        gini=auc.share().gini if auc else None,
        source="column" if inputs.plan.config.data.grade else "master scale",
        pd_source="master scale" if stated else "model" if view == inputs.candidate else "calibrated here",
        grades=grades,
        ungraded=int((codes == UNGRADED).sum()),
        design_effect=effect,
        reversals=[
            Reversal(safer=grades[one].name, riskier=grades[other].name)
            for one, other in pairs
            if clearly_below(strict[other], strict[one])
        ],
        herfindahl=float(((after / (after.sum() or 1)) ** 2).sum()),
        mix_psi=mix[0],
        mix_beyond_noise=mix[1],
    )


ANALYSIS = Analysis(
    id="grades", version=1, needs="scores", compute=compute, rules=RULES, judge=judge, result_type=Grades
)
