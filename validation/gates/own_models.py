"""Gate: the user's own models were run as they are meant to be, and made the scores that are said to be theirs."""

from dataclasses import replace

import numpy as np

from ...core.text import counted, listed, percent, significant
from ...evidence.record.judgements import Check
from ..implementation.gaps import decimals_of, differ, gaps_between
from ..rule import Rule
from .inputs import GateInputs, ModelTrial

AGREEMENT = Rule(
    "models.agreement",
    "Each model gives the scores in its column",
    "A model does not give the scores in its column",
    "Find out which model made the column. Validate the file alone, and `score --against` shows where they differ.",
)
REPEATABLE = Rule(
    "models.repeatable",
    "A row gets the same score alone as among others",
    "A model's score for a row depends on the other rows, or on chance",
    "Fit every step on the training rows, and fix any seed.",
)
CATEGORIES = Rule(
    "models.categories",
    "Each model knows the table's categories",
    "A model does not know many of the table's categories",
    "Check that the table spells and codes them as the model's training data did.",
    "low",
    "warning",
)
RULES = (REPEATABLE, CATEGORIES)
LEAST_DECIMALS = 3
UNKNOWN_SHARE = 0.05


def check(inputs: GateInputs) -> list[Check]:
    trials = inputs.model_trials
    if not trials:
        return []
    return [_repeatable(trials), *_categories(trials), *_agreement(inputs)]


def _repeatable(trials: dict[str, ModelTrial]) -> Check:
    varying = [name for name, trial in trials.items() if trial.repeatable is False]
    if not varying and (untried := [name for name, trial in trials.items() if trial.repeatable is None]):
        return REPEATABLE.skip(f"no row has a score from {listed(untried)}")
    observed = f"not so for {listed(varying)}" if varying else f"{counted(len(trials), 'model')} checked"
    return REPEATABLE.judge(not varying, observed, "no exception")


def _categories(trials: dict[str, ModelTrial]) -> list[Check]:
    shares = {(name, column): share for name, each in trials.items() for column, share in each.unknown.items()}
    ignored = [(name, column) for name, each in trials.items() for column in each.without_effect]
    if not any(trial.reads_text for trial in trials.values()):
        return []
    many = {place: share for place, share in shares.items() if share > UNKNOWN_SHARE}
    faults = [
        f"{name} does not know the {column} of {percent(share)} of rows" for (name, column), share in many.items()
    ]
    faults += [f"{name} scores every {column} as it does an unknown one" for name, column in ignored]
    severity = "high" if max(many.values(), default=0) > 0.5 else "medium" if many else "low"
    observed = "; ".join(faults) or _all_known(shares)
    columns = dict.fromkeys(column for _, column in (*many, *ignored))
    return [
        replace(CATEGORIES, severity=severity).judge(not faults, observed, f"{percent(UNKNOWN_SHARE)} of rows", columns)
    ]


def _all_known(shares: dict[tuple[str, str], float]) -> str:
    if not shares:
        return "no model lists its categories, but each tells the table's from a made-up one"
    return f"where a model lists them, at most {percent(max(shares.values()))} of rows have an unknown one"


def _agreement(inputs: GateInputs) -> list[Check]:
    """On the rows that are judged. A row that production gave a code for `no score` has nothing to compare."""
    config, rows = inputs.config, inputs.split.judged
    agreed, rounded, faults, limits = [], {}, {}, []
    for name, trial in inputs.model_trials.items():
        if trial.column is None:
            continue
        settings, tolerance = config.scores[name], config.models[name].tolerance
        scored = rows[~np.isin(trial.column[rows], settings.special)]
        ours, theirs = inputs.dataset.scores[name][scored], trial.column[scored]
        differing, decimals = differ(ours, theirs, tolerance), decimals_of(ours, theirs)
        limits.append(f"{tolerance:g}")
        if not len(scored):
            faults[settings.column] = f"{settings.column} has only special codes"
        elif not differing.any():
            agreed.append(f"{name} agrees in {counted(len(scored), 'row')}")
        elif decimals is not None and decimals >= LEAST_DECIMALS:
            rounded[settings.column] = f"{settings.column} is the score of {name}, rounded to {decimals} decimals"
        else:
            largest = significant(float(np.nan_to_num(gaps_between(ours, theirs), posinf=0).max()), 2)
            faults[settings.column] = (
                f"{name} and {settings.column} differ in {differing.sum():,} of {counted(len(scored), 'row')}, by "
                f"up to {largest}, first at data row {inputs.dataset.row[scored][differing].min() + 1:,}"
            )
    if not limits:
        return []
    limit, observed = f"within {listed(list(dict.fromkeys(limits)))}", [*faults.values(), *rounded.values(), *agreed]
    rule = AGREEMENT
    if rounded and not faults:
        rule = replace(rule, breach="A model's column has rounded scores", severity="low", on_breach="warning")
        rule = replace(rule, remedy="The model's own scores are judged. Check that production does not round them.")
    return [rule.judge(not (faults or rounded), "; ".join(observed), limit, faults or rounded)]
