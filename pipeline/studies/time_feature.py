"""How much does leaving time out of the features matter?"""

import numpy as np

from ...evidence.record.results import Study
from ..runtime.cache import digest
from .inputs import StudyInputs


def study(inputs: StudyInputs) -> Study:
    elapsed = inputs.training.time - inputs.training.time[0]
    return inputs.against_all_history(
        inputs.with_columns("raw+time", lambda rows: elapsed[rows, np.newaxis], digest(elapsed)),
        id="time-feature",
        title="Time as a feature",
        what="Giving the trees the time of each row",
        method=(
            "Every holdout time lies beyond those trained on, so a gain means that recent rows matter more than "
            "old ones."
        ),
    )
