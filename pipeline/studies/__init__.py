"""The scores that the studies need. Each is a module with `study(inputs)`, and a line in STUDIES."""

from collections.abc import Callable, Mapping

from ...core.config import StudyName
from ...validation.analysis import StudyScores
from ..training.data import TrainingData
from ..training.fitting import TrainedModel
from . import disagreement, embedding_map, engineered, learning_curve, reference_recipe, seeds, stacking, time_feature
from .inputs import StudyInputs

STUDIES: dict[StudyName, Callable[[StudyInputs], StudyScores]] = {
    "stacking": stacking.study,
    "disagreement": disagreement.study,
    "engineered-features": engineered.study,
    "learning-curve": learning_curve.study,
    "time-feature": time_feature.study,
    "seeds": seeds.study,
    "embedding-map": embedding_map.study,
    "reference-recipe": reference_recipe.study,
}


def run_studies(
    training: TrainingData, trained: Mapping[str, TrainedModel]
) -> tuple[list[StudyScores], dict[str, TrainedModel]]:
    """The studies that the config names, and the models that they added."""
    inputs = StudyInputs(training, trained)
    with training.runner.stage("Scoring the holdout"):
        studies = [study(inputs) for name, study in STUDIES.items() if name in training.config.studies]
    return studies, inputs.added
