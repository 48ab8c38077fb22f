"""Does disagreement between a direct scorer's members find the cases to send to a person?"""

from ...validation.studies.disagreement import Disagreement, MemberScores
from ..models.scorers import FoundationScorer
from .inputs import StudyInputs


def study(inputs: StudyInputs) -> Disagreement:
    scorers = [
        MemberScores(name, model.fit.on_calibration, model.fit.scorer.by_member(inputs.training.holdout))
        for name, model in inputs.trained.items()
        if isinstance(model.fit.scorer, FoundationScorer)
    ]
    return Disagreement(scorers)
