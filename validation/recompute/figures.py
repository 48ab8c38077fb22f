"""A record's figures from its scores, and its criteria from its figures."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from ...core.config import Config
from ...core.model_key import ModelKey
from ...core.settings import read_stored
from ...core.text import listed
from ...evidence.record import Record
from ...evidence.record.judgements import AnalysisUsed, Check
from ...evidence.record.results import Diagnostics
from ..analyses import ANALYSES
from ..analysis import Analysis, AnalysisInputs, EvaluationPlan, Unavailable
from ..claims import ROLES, TRAINING_LUCK
from ..evaluation import Evaluation, evaluate
from ..freezing import OperatingPoint, operating_points
from ..policy import recorded_policy
from ..roles import Roles, choose_roles
from ..score_table import ScoreTable, holdout_digest
from .bags import bags_hold
from .result import Recomputation


def recompute_figures(
    record: Record, scores: bytes, backtest: bytes | None, claimed: Mapping[str, AnalysisUsed], result: Recomputation
) -> None:
    config = read_stored(Config, record.config, "the dossier's config")
    table = ScoreTable.from_bytes(scores, config.seed, config.model.kind)
    if not (record.diagnostics and record.drift and set(table.models) == set(record.models_by_key)):
        result.faults.append("the record lacks results, or it and the stored scores name different models")
        return
    plan = _plan(record, config, record.diagnostics)
    if not _roles_hold(record, plan, claimed[ROLES.id].version == ROLES.version, result):
        return
    _compare_rows(record, table, result)
    result.compare("model.kind", record.model.kind, config.model.kind, "in the config")
    result.compare("data.protected", sorted(config.data.protected), sorted(table.under("protected/")))
    earlier = None if backtest is None else ScoreTable.from_bytes(backtest, config.seed, config.model.kind)
    if not bags_hold(record, plan, table, earlier, result):
        return
    result.compare(
        "drift.features", sorted(each.name for each in record.drift.features), sorted(plan.features), "listed"
    )
    for family in {*config.families, *record.weights}:
        asked = config.embeddings[family].weights if family in config.families else None
        kind = asked if asked in (None, "published", "compact") else "file"
        found = record.weights.get(family)
        result.compare(f"weights.{family}.kind", found and found.kind, kind, "in the config")

    with_files = [name for name in config.supplied if name in config.models or config.scores[name].artifact]
    result.compare("model_files", sorted(record.model_files), sorted(with_files), "in the config")

    stored = {}
    for analysis in (each for each in ANALYSES if each.id in claimed):
        with suppress(Unavailable):
            stored[analysis.id] = analysis.stored(record)
    points = _operating_points(record, table, plan)
    as_stored = AnalysisInputs(plan, table, points, earlier, results=dict(stored))

    derivable = [each for each in ANALYSES if _can_derive(each, claimed, record, result)]
    need_the_run = [each.id for each in ANALYSES if each.needs == "run" and each.id in stored]
    result.not_derived.append(f"{listed(need_the_run, len(need_the_run))}: their figures need the table or the models")
    # The others keep their stored results, so a change in one method leaves those that build on it derivable.
    kept = {name: value for name, value in stored.items() if name not in {each.id for each in derivable}}
    again = replace(as_stored, results=kept)
    for analysis in derivable:
        try:
            derived = again.result(analysis)
        except Unavailable:
            result.faults.append(f"the record lacks a result that {analysis.id} is derived from")
            continue
        result.figures += _count_figures(derived)
        if analysis.result_type:
            result.compare(f"results.{analysis.id}", stored.get(analysis.id), derived)
    evaluation = evaluate(again, analyses=())
    for name in (each.name for each in fields(Evaluation) if each.name not in ("results", "criteria", "analyses")):
        result.compare(name, getattr(record, name), getattr(evaluation, name))
    _compare_criteria(record, as_stored, claimed, result)


def _plan(record: Record, config: Config, diagnostics: Diagnostics) -> EvaluationPlan:
    incumbent = ModelKey(record.comparison.incumbent) if record.comparison else None
    return EvaluationPlan(
        config=config,
        policy=recorded_policy(record.policy),
        roles=Roles(ModelKey(diagnostics.model), incumbent, ""),
        clock=record.data.clock,
        features=[feature.name for feature in record.data.features if feature.kind != "left out"],
        checkpoints=record.weights,
        tuning=record.tuning,
        model_files=record.model_files,
    )


def _roles_hold(record: Record, plan: EvaluationPlan, same_version: bool, result: Recomputation) -> bool:
    """The candidate and the incumbent are among the models, and follow from the config and the tuning folds."""
    stored, faults_before = plan.roles, len(result.faults)
    if {stored.candidate, stored.incumbent} - {None, *record.models_by_key} or plan.config.arms.keys() - record.tuning:
        result.faults.append("the record compares or tunes other models than it has")
    elif same_version:
        derived = choose_roles(plan.config, record.tuning)
        result.compare("diagnostics.model", stored.candidate, derived.candidate, "from the config")
        result.compare("comparison.incumbent", stored.incumbent, derived.incumbent, "from the config")
    else:
        result.not_derived.append("roles: the candidate and the incumbent were chosen by a rule since replaced")
    return len(result.faults) == faults_before


def _operating_points(record: Record, table: ScoreTable, plan: EvaluationPlan) -> dict[ModelKey, OperatingPoint]:
    """Frozen again. A record may have the lowest alerting score itself in place of the round number below it."""
    scores = {key: table.calibration(key) for key in table.models}
    labels = table.calibration("label") == 1, table.calibration("weight")
    points = operating_points(scores, *labels, plan.config, plan.roles.candidate)
    for key, model in record.models_by_key.items():
        stated = key == plan.roles.candidate and plan.config.threshold.value is not None
        alerting = scores[key][scores[key] >= points[key].threshold]
        own_cut = alerting.min() if len(alerting) else np.nextafter(scores[key].max(), np.inf)
        if not stated and model.threshold.value == own_cut:
            points[key] = replace(points[key], threshold=model.threshold.value)
    return points


def _compare_rows(record: Record, table: ScoreTable, result: Recomputation) -> None:
    digest = holdout_digest(table.holdout("time"), table.holdout("label") == 1, table.holdout("weight"))
    result.compare("data.holdout_digest", record.data.holdout_digest, digest)
    for name, labels in (("calibration", table.calibration("label")), ("holdout", table.holdout("label"))):
        window = record.windows.get(name)
        result.compare(f"windows.{name}.rows", window and window.rows, len(labels))
        result.compare(f"windows.{name}.positives", window and window.positives, int(labels.sum()))
    holdout = record.windows.get("holdout")
    result.compare("windows.holdout.prevalence", holdout and holdout.prevalence, table.prevalence)


def _can_derive(analysis: Analysis, claimed: Mapping[str, AnalysisUsed], record: Record, result: Recomputation) -> bool:
    if (used := claimed.get(analysis.id)) is None:
        if analysis.id in record.results:
            result.faults.append(f"results.{analysis.id} is in the record, which does not list that analysis")
        result.not_derived.append(f"{analysis.id}: this release has it, and the record does not")
        return False
    unclaimed = (rule.id for rule in analysis.rules if rule.id not in used.criteria)
    result.not_derived += [f"{name}: this release judges it, and the record does not" for name in unclaimed]
    if used.version < (analysis.same_figures_since or analysis.version):
        result.not_derived.append(f"{analysis.id}: its figures are by version {used.version}, since replaced")
        return False
    has_bags = any(each.bag for each in record.tuning.values())
    if analysis.counts_training_luck and has_bags and claimed.get(TRAINING_LUCK.id) != TRAINING_LUCK:
        result.not_derived.append(f"{analysis.id}: its luck of training is by a method since replaced")
        return False
    return analysis.needs == "scores"


def _count_figures(value: Any) -> int:
    def numbers(plain: Any) -> int:
        if isinstance(plain, dict | list):
            return sum(map(numbers, plain.values() if isinstance(plain, dict) else plain))
        return type(plain) in (int, float)

    return numbers(to_jsonable_python(list(value.values()) if isinstance(value, dict) else value))


def _compare_criteria(
    record: Record, as_stored: AnalysisInputs, claimed: Mapping[str, AnalysisUsed], result: Recomputation
) -> None:
    """From the stored figures, so that float noise cannot tip a figure that lies on its limit."""
    judged: set[str] = set()
    for analysis in ANALYSES:
        used = claimed.get(analysis.id)
        if not used or used.version != analysis.version or analysis.id not in as_stored.results:
            continue
        today = analysis.criteria(as_stored)
        for name in (rule.id for rule in analysis.rules if rule.id in used.criteria):
            judged.add(name)
            recorded, derived = ([check for check in each if check.id == name] for each in (record.criteria, today))
            if recorded or any(check.status != "not_assessed" for check in derived):
                result.compare(f"criteria.{name}", _standing(recorded), _standing(derived), "from its figures")
    result.not_derived += [
        f"{check.id}: its rule has changed since, or the record lacks its figures"
        for check in record.criteria
        if check.id not in judged
    ]


def _standing(checks: list[Check]) -> str | None:
    """All but the wording."""
    return "; ".join(" ".join([check.status, f"({check.severity})", *check.columns]) for check in checks) or None
