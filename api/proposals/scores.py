"""Columns that a model made: its scores, and the decisions or bands that were cut from them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.settings import FILL_IN
from ...core.text import listed
from ...validation.statistics.ranking import average_precision_and_auc
from .columns import Columns, Entry, has_word, words

OUTPUT = frozenset(
    {"pred", "preds", "predicted", "prediction", "predict", "yhat", "hat", "prob", "proba", "probability", "pd"}
    | {"logit", "odds", "propensity", "likelihood", "model", "xgb", "xgboost", "lgbm", "gbm", "ml", "flagged", "alert"}
)
SCORE = frozenset({"score", "scores", "scorecard"})
# Scores that are bought in, or given by people, and are usually a model's inputs.
INPUTS = frozenset(
    {"credit", "fico", "bureau", "vantage", "cibil", "ext", "external", "satisfaction", "review", "test", "device"}
    | {"email", "ip", "z"}
)
EARLIER = frozenset({"old", "current", "champion", "incumbent", "legacy", "prod", "production", "baseline", "existing"})
LATER = frozenset({"new", "challenger", "candidate", "proposed"})
SCORE_VALUES = 10
EXPORT_FEATURES = 5
"""A table with no more other columns than this was not made to train on."""


@dataclass(frozen=True)
class Outputs:
    entries: list[Entry]
    """For the top level of the config."""
    scores: list[str]
    excluded: dict[str, str]
    train: bool


def is_named_as_output(name: str) -> bool:
    return has_word(name, OUTPUT | SCORE) and not has_word(
        name, {"true", "actual", "target", "truth"} - _predicts(name)
    )


def _predicts(name: str) -> set[str]:
    """`predicted_target` is an output, and `model_target` is not."""
    return {"target", "true"} if any(word.startswith(("pred", "prob", "score")) for word in words(name)) else set()


def named_scores(columns: Columns, names: list[str]) -> list[str]:
    """`model` alone is too common a word to make a score of any number, such as `model_year`."""

    def is_score(name: str) -> bool:
        values = columns.numbers(name)
        if not len(values) or columns.distinct[name] < SCORE_VALUES or has_word(name, {"id", "year", "version"}):
            return False
        named = has_word(name, SCORE | OUTPUT - {"model", "alert", "flagged", "ml"})
        return named or (
            values.min() >= 0 and values.max() <= 1 and (is_named_as_output(name) or words(name)[0] == "p")
        )

    return [name for name in names if is_score(name)]


def is_cut_from(columns: Columns, name: str, score: str) -> bool:
    """Each of its values covers a range of the score that no other value enters."""
    if name == score or not 2 <= columns.kinds(name) <= 40 or name in columns.problems:
        return False
    values, groups = np.asarray(columns.values(score)), columns.cells.categories(name).codes
    known = (groups >= 0) & ~np.isnan(values)
    parts = (values[known & (groups == group)] for group in np.unique(groups[known]))
    ranges = sorted((part.min(), part.max()) for part in parts)
    return len(ranges) > 1 and all(lower[1] <= upper[0] for lower, upper in pairwise(ranges))


def propose_scores(columns: Columns, names: list[str], positive: np.ndarray | None, early: np.ndarray) -> Outputs:
    """`names` have no role yet. Only the `early` rows' labels are looked at, so the holdout decides nothing."""

    def auc(name: str) -> float:
        values = np.asarray(columns.values(name))
        rows = early[~np.isnan(values[early])]
        if positive is None or not 0 < positive[rows].sum() < len(rows):
            return np.nan
        return average_precision_and_auc(positive[rows], values[rows], np.ones(len(rows)))[1]

    named = named_scores(columns, names)
    found = [name for name in named if has_word(name, OUTPUT) or not has_word(name, INPUTS)]
    if positive is not None:
        found += [
            name
            for name in names
            if name not in named and _is_calibrated(columns, name, positive, early) and auc(name) > 0.65
        ]
    if not found and len(names) - len(named) <= 2:
        found = named
    excluded = {
        name: f"the complement of {other}"
        for at, first in enumerate(found)
        for second in found[at + 1 :]
        if np.allclose(
            np.asarray(columns.values(first)) + np.asarray(columns.values(second)), 1, atol=1e-3, equal_nan=True
        )
        for name, other in [(second, first) if auc(first) > auc(second) else (first, second)]
    }
    found = [name for name in found if name not in excluded]
    for name in (name for name in names if name not in found and name not in excluded):
        if source := next((score for score in found if is_cut_from(columns, name, score)), None):
            excluded[name] = f"it is cut from {source}"
        elif has_word(name, OUTPUT - {"model", "ml", "alert", "pd"}):
            excluded[name] = "named like a model's output"
    if not found:
        return Outputs([], [], excluded, True)
    features = len(names) - len(found) - len(excluded)
    lone_old_model = len(found) == 1 and has_word(found[0], EARLIER)
    predicts = any(has_word(name, OUTPUT) for name in found) and not lone_old_model
    train = features > EXPORT_FEATURES and len(found) == 1 and not predicts
    found.sort(key=lambda name: has_word(name, LATER) - has_word(name, EARLIER))
    entries = [
        Entry(
            "scores",
            {_model_name(name): name for name in found},
            "a model's output, so judged and never a feature. Remove one that is an input",
        )
    ]
    if safer := [_model_name(name) for name in found if auc(name) < 0.5 and columns.numbers(name).max() > 1]:
        entries.append(Entry("higher_is_safer", safer, "points that are lower where the event happened. Check that"))
    if train:
        entries.append(Entry("train", True, "our own models are compared with that score. false judges it alone"))
    else:
        entries.append(Entry("train", False, "this looks like an export of scores. true also trains our own models"))
    if len(found) > 1 and not (len(found) == 2 and _order_is_plain(*found)):
        roles = {"candidate": FILL_IN, "incumbent": FILL_IN}
        entries.append(
            Entry(
                "comparison",
                roles,
                f"the model under review, and its rival: {listed([_model_name(each) for each in found])}",
            )
        )
    return Outputs(entries, found, excluded, train)


def _model_name(column: str) -> str:
    """The dossier keeps some names for itself."""
    return (
        f"{column} score"
        if column in ("raw", "weight", "label", "stack")
        else column.replace(":", " ").replace("/", " ")[:120]
    )


def _order_is_plain(first: str, second: str) -> bool:
    numbered = first[:-1] == second[:-1] and first[-2:-1] in "vV" and first[-1].isdigit() and first < second
    return (
        numbered
        or has_word(first, EARLIER) != has_word(second, EARLIER)
        or has_word(first, LATER) != has_word(second, LATER)
    )


def _is_calibrated(columns: Columns, name: str, positive: np.ndarray, early: np.ndarray) -> bool:
    """An ordinary feature seldom equals the chance of the event, both where it is low and where it is high."""
    known = columns.numbers(name)
    if len(known) < columns.rows or columns.distinct[name] < 10 * SCORE_VALUES or known.min() < 0 or known.max() > 1:
        return False
    order = early[np.argsort(known[early])]
    halves = np.split(order, [int(np.searchsorted(np.cumsum(known[order]), known[order].sum() / 2))])
    return all(positive[rows].any() and 0.75 < known[rows].sum() / positive[rows].sum() < 1.33 for rows in halves)
