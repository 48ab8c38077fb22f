"""Training every model that the config names, with the gates that need the embeddings."""

from dataclasses import dataclass, field

from ...core.config import Family
from ...evidence.record.judgements import Check
from ...pipeline.runtime.runner import TaskRunner
from ...pipeline.studies import run_studies
from ...pipeline.training.arms import EmbeddedWindows, check_embedding, embed_windows, embedding_context, train_arms
from ...pipeline.training.challengers import CHALLENGERS
from ...pipeline.training.data import TrainingData
from ...pipeline.training.fitting import TrainedModel
from ...validation.analysis import StudyScores
from ...validation.backtest_table import ScoredPeriod
from ...validation.gates.environment import check_fast_path, check_members
from ...validation.gates.schema import check_embeddings
from ...validation.recording import TrainingFacts
from ...validation.roles import Roles, choose_roles
from .backtest import earlier_periods
from .inputs import RunInputs


@dataclass(frozen=True)
class Training:
    facts: TrainingFacts
    roles: Roles | None = None
    checks: list[Check] = field(default_factory=list)
    """If one of them blocks, there are no roles and no models."""
    models: dict[str, TrainedModel] = field(default_factory=dict)
    studies: list[StudyScores] = field(default_factory=list)
    backtest: list[ScoredPeriod] = field(default_factory=list)


def no_training(inputs: RunInputs) -> Training:
    return Training(TrainingFacts(inputs.checkpoints, [], {}), choose_roles(inputs.config, {}))


def train_models(inputs: RunInputs, runner: TaskRunner) -> Training:
    data = TrainingData(inputs.config, inputs.dataset, inputs.split, inputs.checkpoint_files, runner)
    embedded, checks = _embed(data)
    checkpoints = inputs.checkpoints | {
        family: inputs.checkpoints[family].replace(members=each.members) for family, each in embedded.items()
    }
    if any(check.blocks for check in checks):
        return Training(TrainingFacts(checkpoints, [], {}), None, checks)
    models = train_arms(data, embedded, inputs.first_rows)
    for name, challenger in CHALLENGERS.items():
        if name in inputs.config.challengers:
            models[name] = challenger(data, models)
    studies, from_studies = run_studies(data, models)
    models |= from_studies
    tuning = {name: model.search.result for name, model in models.items() if model.search}
    roles = choose_roles(inputs.config, tuning)
    backtest = earlier_periods(inputs, data, models, roles)
    facts = TrainingFacts(checkpoints, list(data.samples.values()), tuning)
    return Training(facts, roles, checks, models, studies, backtest)


def _embed(data: TrainingData) -> tuple[dict[Family, EmbeddedWindows], list[Check]]:
    contexts = [embedding_context(data, family) for family in data.config.families]
    if not contexts:
        return {}, []
    found = {str(each.family): check_embedding(data, each) for each in contexts}
    fast_path = check_fast_path({family: each.gap for family, each in found.items()}, contexts[0].float_type)
    if fast_path.blocks:
        return {}, [fast_path]
    members = check_members({family: each.agreement for family, each in found.items()})
    embedded: dict[Family, EmbeddedWindows] = {each.family: embed_windows(data, each) for each in contexts}
    return embedded, [
        fast_path,
        *members,
        check_embeddings({family: each.extremes for family, each in embedded.items()}),
    ]
