"""Putting the incumbent in the candidate's place."""

from dataclasses import replace

from ..analysis import Analysis, AnalysisInputs
from ..roles import Roles
from . import calibration, comparison, queue, ranking

OF_EVERY_MODEL: tuple[Analysis, ...] = (ranking.ANALYSIS, calibration.ANALYSIS, queue.ANALYSIS)


def with_incumbent_under_review(inputs: AnalysisInputs) -> AnalysisInputs | None:
    """None unless the incumbent is the model that would be used, because the candidate did not win."""
    planned, incumbent = inputs.result(comparison.ANALYSIS).planned, inputs.plan.roles.incumbent
    if not (planned and incumbent) or planned.verdict == "better":
        return None
    known = {each.id: inputs.result(each) for each in OF_EVERY_MODEL}
    return replace(inputs, plan=replace(inputs.plan, roles=Roles(incumbent, None, "")), results=known)
