"""The search: the folds run in time order, and each tries the leaders so far against settings not yet tried."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.seeds import random_stream
from ...evidence.record.inputs import TuningResult
from ...validation.statistics.ranking import average_precision_and_auc
from ..models.learners import Parameters, learner
from .data import TrainingData
from .members import Member, Recipe, fit_members
from .surrogate import Trial, best_first

DRAWN_A_CANDIDATE = 16
BAG_SIZES = (2, 8)
NEGATIVE_SHARE = 0.05
NEGATIVES_A_POSITIVE = 4
NEGATIVES = (1000, 30_000)


@dataclass(frozen=True)
class Search:
    settings: list[Parameters]
    rankings: dict[int, list[int]]
    """The numbers of the settings tried, the best first, as they stood once this many rows were known."""
    size: int
    """Of the bag."""
    result: TuningResult

    def bag(self, seed: int, known_rows: float = math.inf) -> list[Member]:
        """The best settings by the folds that lie within `known_rows`. Before any fold, those drawn first."""
        best = self.rankings[max(end for end in self.rankings if end <= known_rows)]
        return [_member(self.settings, number, seed) for number in best[: self.size]]


def bag_size(settings: int) -> int:
    """The better half of a small search, and the best quarter of a large one."""
    return max(BAG_SIZES[0], min(settings // 2, BAG_SIZES[1]), settings // 4)


def trials_by_fold(settings: int, folds: int) -> list[int]:
    """After the first fold: a bag's worth of leaders, and as many new settings."""
    return [settings if at == 0 else min(settings, 2 * bag_size(settings)) for at in range(folds)]


def trial_negatives(rows: int, positives: int) -> int:
    return int(np.clip(max(NEGATIVE_SHARE * rows, NEGATIVES_A_POSITIVE * positives), *NEGATIVES))


def search(training: TrainingData, recipe: Recipe) -> Search:
    """Every arm gets the same settings to choose from, the same validation slices, whole, and as many fits."""
    random, seed, split = training.random("candidates"), training.config.seed, training.split
    candidates = training.config.tuning.candidates
    settings = [learner(recipe.learner).draw(random) for _ in range(DRAWN_A_CANDIDATE * candidates)]
    valid = [at for at, fold in enumerate(split.describe_folds(training.positive)) if fold.valid]
    sizes, size = trials_by_fold(candidates, len(valid)), bag_size(candidates) if recipe.bagged else 1
    training.runner.plan(sum(sizes))
    ranking = list(range(len(settings)))
    rankings, trials, fold_scores, tried = {0: ranking}, [], [], set()

    for fold, count in zip(valid, sizes, strict=True):
        leaders, rows = ranking[: bag_size(candidates)], split.folds[fold]
        # Without new settings from all over the space, no later fold could overturn a misleading first one.
        new = [number for number in range(len(settings)) if number not in tried and number not in leaders]
        running = [*leaders, *new][:count]
        span, positive, weight = slice(recipe.first_row, rows.start), training.positive[rows], training.weight[rows]
        negatives = trial_negatives(span.stop - span.start, int(training.positive[span].sum()))
        samples = training.importance_samples(f"Tuning fold {fold + 1}, {recipe.history}", span, negatives, seed, 1)
        members = [_member(settings, number, seed) for number in running]
        log_odds = [each["log_odds"] for each in fit_members(training, recipe, span, samples, members, rows)]
        # This bag was chosen before the fold was seen, so its score is not flattered by the choice.
        fold_scores.append(average_precision_and_auc(positive, np.stack(log_odds[:size]).mean(0), weight)[0])
        for number, each in zip(running, log_odds, strict=True):
            trials.append(Trial(number, fold, average_precision_and_auc(positive, each, weight)[0]))
        ranking, tried = best_first(settings, trials), {each.number for each in trials}
        # Only a search of one candidate has tried too few to fill a bag.
        rankings[rows.stop] = sorted(ranking, key=lambda number: number not in tried)

    best = [settings[number] for number in rankings[max(rankings)][:size]]
    result = TuningResult(
        learner=recipe.learner,
        features=recipe.design.width,
        train_rows=split.validation.stop - recipe.first_row,
        candidates=candidates,
        fits=sum(sizes),
        fold_scores=fold_scores,
        parameters=best[0],
        bag=best if recipe.bagged else [],
    )
    return Search(settings, rankings, size, result)


def _member(settings: list[Parameters], number: int, seed: int) -> Member:
    """Settings keep their seed, and so their columns, from the first trial to the final fit."""
    return Member(settings[number], int(random_stream(seed, f"member {number}").integers(2**31)))
