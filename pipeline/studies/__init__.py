"""Studies. Each is a module with `study(lab)`, and a line in STUDIES; the report shows any result the same way."""

from collections.abc import Callable, Mapping

from ...core.config import StudyName
from ...evidence.record.results import Study
from ...validation.statistics.ranking import Bootstrap
from ..training.data import TrainedModel, TrainingData
from . import disagreement, embedding_map, engineered, learning_curve, seeds, stacking, time_feature
from .inputs import StudyInputs

STUDIES: dict[StudyName, Callable[[StudyInputs], Study]] = {
    "stacking": stacking.study,
    "disagreement": disagreement.study,
    "engineered-features": engineered.study,
    "learning-curve": learning_curve.study,
    "time-feature": time_feature.study,
    "seeds": seeds.study,
    "embedding-map": embedding_map.study,
}


def run_studies(
    training: TrainingData, holdout: Bootstrap, trained: Mapping[str, TrainedModel]
) -> tuple[list[Study], dict[str, TrainedModel]]:
    """The studies that the config names, and the models that they added."""
    inputs = StudyInputs(training, holdout, trained)
    return [study(inputs) for name, study in STUDIES.items() if name in training.config.studies], inputs.added
