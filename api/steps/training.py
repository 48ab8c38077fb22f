"""Training every model that the config names, with the gates that need the embeddings."""

from dataclasses import dataclass, field

from ...core.config import Family
from ...evidence.record.judgements import Check
from ...pipeline.runtime.runner import TaskRunner
from ...pipeline.studies import run_studies
from ...pipeline.training.arms import EmbeddedWindows, embed_windows, embedding_context, measure_fast_path, train_arms
from ...pipeline.training.challengers import CHALLENGERS
from ...pipeline.training.data import TrainingData
from ...pipeline.training.fitting import TrainedModel
from ...validation.analysis import StudyScores
from ...validation.gates.environment import check_fast_path
from ...validation.gates.schema import check_embeddings
from ...validation.recording import TrainingFacts
from .inputs import RunInputs


@dataclass(frozen=True)
class Training:
    facts: TrainingFacts
    checks: list[Check] = field(default_factory=list)
    """If one of them blocks, there are no models."""
    models: dict[str, TrainedModel] = field(default_factory=dict)
    studies: list[StudyScores] = field(default_factory=list)


def no_training(inputs: RunInputs) -> Training:
    return Training(TrainingFacts(inputs.checkpoints, [], {}))


def train_models(inputs: RunInputs, runner: TaskRunner) -> Training:
    data = TrainingData(inputs.config, inputs.dataset, inputs.split, inputs.checkpoint_files, runner)
    embedded, checks = _embed(data)
    checkpoints = inputs.checkpoints | {
        family: inputs.checkpoints[family].replace(members=each.members) for family, each in embedded.items()
    }
    if any(check.blocks for check in checks):
        return Training(TrainingFacts(checkpoints, [], {}), checks)
    models = train_arms(data, embedded, inputs.first_rows)
    for name, challenger in CHALLENGERS.items():
        if name in inputs.config.challengers:
            models[name] = challenger(data, models)
    studies, from_studies = run_studies(data, models)
    models |= from_studies
    tuning = {name: model.tuning for name, model in models.items() if model.tuning}
    return Training(TrainingFacts(checkpoints, list(data.samples.values()), tuning), checks, models, studies)


def _embed(data: TrainingData) -> tuple[dict[Family, EmbeddedWindows], list[Check]]:
    contexts = [embedding_context(data, family) for family in data.config.families]
    if not contexts:
        return {}, []
    gaps = {str(each.family): measure_fast_path(data, each) for each in contexts}
    agreement = check_fast_path(gaps, contexts[0].float_type)
    if agreement.blocks:
        return {}, [agreement]
    embedded: dict[Family, EmbeddedWindows] = {each.family: embed_windows(data, each) for each in contexts}
    return embedded, [agreement, check_embeddings({family: each.extremes for family, each in embedded.items()})]
