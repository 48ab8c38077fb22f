"""If the candidate did not win, is the incumbent itself fit to use?"""

from datetime import date

from ...evidence.record.judgements import IncumbentReview
from ..analysis import Analysis, AnalysisInputs
from ..claims import FINDINGS
from ..findings import findings
from . import (
    calibration,
    drivers,
    entities,
    fairness,
    floors,
    incumbent_probes,
    periods,
    queue,
    ranking,
    score_drift,
    segments,
    stress,
)
from ._as_incumbent import with_incumbent_under_review
from ._diagnostics import diagnostics

OF_ONE_MODEL = [
    each.ANALYSIS
    for each in (
        ranking,
        calibration,
        floors,
        queue,
        fairness,
        score_drift,
        periods,
        segments,
        entities,
        drivers,
        stress,
    )
]
OWN_CHANGES = 0


def compute(inputs: AnalysisInputs) -> IncumbentReview | None:
    if not (swapped := with_incumbent_under_review(inputs)):
        return None
    probes = inputs.result(incumbent_probes.ANALYSIS)
    assert probes
    swapped.results.update({drivers.ANALYSIS.id: probes.drivers, stress.ANALYSIS.id: probes.stress})
    checks = (check for each in OF_ONE_MODEL for check in each.criteria(swapped))
    criteria = [check for check in checks if check.id != ranking.DIRECTION.id]  # that one covers all models already
    # A waiver was granted for the model under review.
    raised = [each.replace(waiver=None) for each in findings([], criteria, inputs.plan.policy, date.max)]
    return IncumbentReview(diagnostics=diagnostics(swapped), criteria=criteria, findings=raised)


ANALYSIS = Analysis(
    id="incumbent",
    version=OWN_CHANGES + sum(each.version for each in (FINDINGS, *OF_ONE_MODEL)),  # it rises with any of theirs
    needs="scores",
    compute=compute,
    result_type=IncumbentReview,
)
