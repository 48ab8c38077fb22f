"""Would stacking help? Only if the models look at different things."""

from ...core.config import ALL_HISTORY
from ...validation.studies.stacking import Stacking
from ..training.challengers import stack, stack_members
from .inputs import StudyInputs


def study(inputs: StudyInputs) -> Stacking:
    members = stack_members(inputs.trained)
    stacked = inputs.trained.get("stack") or stack(inputs.training, inputs.trained)
    return Stacking(
        {name: inputs.importance(model.fit.scorer, "calibration") for name, model in members.items()},
        inputs.on_holdout(stacked.fit.scorer),
        inputs.on_holdout(members[ALL_HISTORY].fit.scorer),
    )
