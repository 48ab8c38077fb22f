"""How much does leaving time out of the features matter?"""

from ...validation.studies.added_columns import AddedColumns
from ..models.derived import ElapsedTime
from .inputs import StudyInputs


def study(inputs: StudyInputs) -> AddedColumns:
    training = inputs.training
    elapsed = ElapsedTime(training.schema, list(training.config.data.time), training.first_time)
    return AddedColumns(
        *inputs.add_columns("raw+time", elapsed),
        id="time-feature",
        title="Time as a feature",
        what="Giving the trees the time of each row",
        method=(
            "Every holdout time lies beyond those trained on, so a gain means that recent rows matter more than "
            "old ones."
        ),
    )
