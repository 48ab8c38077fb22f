"""Scoring the holdout through the saved models, and judging the scores."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from ...core.model_key import ModelKey
from ...pipeline.models.artifact import ModelArtifact
from ...pipeline.models.files import ModelReader
from ...pipeline.models.learner_scorer import LearnerScorer
from ...pipeline.models.own_scorer import OwnScorer
from ...pipeline.models.scorers import Scorer, SuppliedScorer
from ...pipeline.runtime.runner import TaskRunner
from ...validation.analysis import AnalysisInputs, EvaluationPlan, RunContext, Shuffles
from ...validation.backtest_table import ScoredPeriod, backtest_table
from ...validation.evaluation import Evaluation, evaluate
from ...validation.roles import Roles
from ...validation.score_table import ScoreTable
from .artifacts import FrozenModels
from .inputs import RunInputs
from .training import Training


def judge_models(
    inputs: RunInputs, training: Training, frozen: FrozenModels, roles: Roles, runner: TaskRunner
) -> tuple[AnalysisInputs, Evaluation]:
    """The models are loaded from the bytes that the dossier will hold, so what is judged is what was saved."""
    config, dataset, split = inputs.config, inputs.dataset, inputs.split
    objects = {name: each.bound.runnable for name, each in inputs.own_models.items()}
    # Every file here has been loaded once already, a pickle only with the config's permission.
    reader = ModelReader(frozen.files.__getitem__, runner, inputs.checkpoint_files, True, objects)
    artifacts = {key: ModelArtifact.load(reader, key) for key in frozen.on_calibration}
    holdout = dataset.raw_rows(split.holdout, config.score_columns)
    given = {key: dataset.given_to(key.name, split.holdout, holdout) for key in artifacts}
    outputs = _outputs(artifacts, frozen, given, runner)
    scores = ScoreTable.blank(dataset, split, config.seed, config.model.kind).with_scores(
        {key: artifacts[key].score_map(output) for key, output in outputs.items()},
        {name: scale.set_aside(dataset.scores[name][split.judged]) for name, scale in inputs.scales.items()},
    )
    with runner.stage("Scoring the holdout"):
        bags = {name: model.fit.by_member(holdout) for name, model in training.models.items() if model.fit.members}
    scores = scores.with_members(bags)

    plan = EvaluationPlan(
        config=config,
        policy=inputs.policy.rules,
        roles=roles,
        clock=dataset.clock,
        features=[str(name) for name in dataset.features],
        checkpoints=training.facts.checkpoints,
        tuning=training.facts.tuning,
        model_files=inputs.model_files,
    )
    candidate = artifacts[roles.candidate]
    context = RunContext(
        dataset=dataset,
        split=split,
        feature_references=candidate.drift_reference,
        outputs=outputs,
        score_maps={key: each.score_map for key, each in artifacts.items()},
        holdout=holdout,
        rescore={key: _rescoring(each.scorer, runner) for key, each in artifacts.items()},
        score_shuffled={key: _shuffling(each.scorer, given[key], runner) for key, each in artifacts.items()},
        contributions={key: _explaining(each.scorer, runner) for key, each in artifacts.items()},
        slow=[key for key, each in artifacts.items() if each.runs_foundation_model],
        studies=training.studies,
    )
    points = {key: each.operating_point for key, each in artifacts.items()}
    runner.progress("Judging the scores", 0, 1)
    judged = AnalysisInputs(plan, scores, points, _backtest(inputs, training.backtest, scores), context)
    evaluation = evaluate(judged)
    runner.progress("Judging the scores", 1, 1)
    return judged, evaluation


def _backtest(inputs: RunInputs, earlier: list[ScoredPeriod], scores: ScoreTable) -> ScoreTable | None:
    if not earlier:
        return None
    by_member = {key: scores.members(key) for key in earlier[0].by_member}
    by_member |= {key: scores.holdout(key)[np.newaxis] for key, each in by_member.items() if not len(each)}
    holdout = ScoredPeriod(inputs.split.holdout, inputs.split.validation.stop, by_member)
    return backtest_table(inputs.dataset, [*earlier, holdout], scores.seed, scores.kind)


def _outputs(
    artifacts: Mapping[ModelKey, ModelArtifact],
    frozen: FrozenModels,
    holdout: Mapping[ModelKey, pd.DataFrame],
    runner: TaskRunner,
) -> dict[ModelKey, np.ndarray]:
    """On the calibration window, then the holdout. Views that share a scorer share its output."""
    by_scorer: dict[int, np.ndarray] = {}
    with runner.stage("Scoring the holdout"):
        for key, artifact in artifacts.items():
            if id(artifact.scorer) not in by_scorer:
                output = np.concatenate([frozen.on_calibration[key], artifact.scorer.score(holdout[key])])
                by_scorer[id(artifact.scorer)] = output
    return {key: by_scorer[id(artifact.scorer)] for key, artifact in artifacts.items()}


def _rescoring(scorer: Scorer, runner: TaskRunner) -> Callable[[pd.DataFrame, str], np.ndarray] | None:
    if isinstance(scorer, SuppliedScorer):
        return None

    def rescore(frame: pd.DataFrame, label: str) -> np.ndarray:
        with runner.stage(label):
            return scorer.score(frame)

    return rescore


def _explaining(scorer: Scorer, runner: TaskRunner) -> Callable[[pd.DataFrame, str], Mapping[str, np.ndarray]] | None:
    if not (isinstance(scorer, LearnerScorer | OwnScorer) and scorer.explains):
        return None

    def explain(frame: pd.DataFrame, label: str) -> Mapping[str, np.ndarray]:
        with runner.stage(label):
            return scorer.contributions(frame)

    return explain


def _shuffling(
    scorer: Scorer, holdout: pd.DataFrame, runner: TaskRunner
) -> Callable[[Shuffles, str], Mapping[str, np.ndarray]] | None:
    """A foundation model would have to read the whole holdout again for every feature, so it gets no drivers."""
    if not isinstance(scorer, LearnerScorer | OwnScorer):
        return None

    def score_shuffled(shuffles: Shuffles, label: str) -> Mapping[str, np.ndarray]:
        with runner.stage(label):
            return scorer.score_shuffled(holdout, shuffles)

    return score_shuffled
