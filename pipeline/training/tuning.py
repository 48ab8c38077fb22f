"""Random search with successive halving: the folds run in time order, and after each only the best settings go on."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.seeds import random_stream
from ...evidence.record.inputs import TuningResult
from ...validation.statistics.ranking import average_precision_and_auc
from ..models.learners import Parameters, learner
from .data import TrainingData
from .members import Member, Recipe, fit_members

BAG_SIZES = (2, 8)
FINALISTS_A_MEMBER = 1.5
NEGATIVE_SHARE = 0.05
NEGATIVES_A_POSITIVE = 4
NEGATIVES = (1000, 30_000)


@dataclass(frozen=True)
class Search:
    settings: list[Parameters]
    rankings: dict[int, list[int]]
    """The settings' numbers, the best first, as they stood once this many rows were known."""
    size: int
    """Of the bag."""
    result: TuningResult

    def bag(self, seed: int, known_rows: float = math.inf) -> list[Member]:
        """The best settings by the folds that lie within `known_rows`. Before any fold, those drawn first."""
        best = self.rankings[max(end for end in self.rankings if end <= known_rows)]
        numbers = best[: self.size] if len(best) >= self.size else range(self.size)
        return [_member(self.settings, number, seed) for number in numbers]


def bag_size(settings: int) -> int:
    """The better half of a small search, and the best quarter of a large one."""
    return max(BAG_SIZES[0], min(settings // 2, BAG_SIZES[1]), settings // 4)


def halving_schedule(settings: int, folds: int) -> list[int]:
    """How many of the settings are tried on each fold."""
    finalists = math.ceil(FINALISTS_A_MEMBER * bag_size(settings))
    return [min(settings, max(finalists, math.ceil(settings / 2**at))) for at in range(folds)]


def trial_negatives(rows: int, positives: int) -> int:
    return int(np.clip(max(NEGATIVE_SHARE * rows, NEGATIVES_A_POSITIVE * positives), *NEGATIVES))


def search(training: TrainingData, recipe: Recipe) -> Search:
    """Every arm gets the same random settings, the same validation slices, whole, and the same number of fits."""
    random, seed, split = training.random("candidates"), training.config.seed, training.split
    settings = [learner(recipe.learner).draw(random) for _ in range(training.config.tuning.candidates)]
    valid = [at for at, fold in enumerate(split.describe_folds(training.positive)) if fold.valid]
    sizes = halving_schedule(len(settings), len(valid))
    training.runner.plan(sum(sizes))
    ranking, totals, log_odds = list(range(len(settings))), np.zeros(len(settings)), {}
    rankings = {0: ranking}

    def average_precision(fold: int, numbers: list[int]) -> float:
        rows, mean = split.folds[fold], np.mean([log_odds[fold][number] for number in numbers], axis=0)
        return average_precision_and_auc(training.positive[rows], mean, training.weight[rows])[0]

    for fold, size in zip(valid, sizes, strict=True):
        running, span = ranking[:size], slice(recipe.first_row, split.folds[fold].start)
        negatives = trial_negatives(span.stop - span.start, int(training.positive[span].sum()))
        samples = training.importance_samples(f"Tuning fold {fold + 1}, {recipe.history}", span, negatives, seed, 1)
        trials = [_member(settings, number, seed) for number in running]
        results = fit_members(training, recipe, span, samples, trials, split.folds[fold])
        log_odds[fold] = {number: each["log_odds"] for number, each in zip(running, results, strict=True)}
        totals[running] += [average_precision(fold, [number]) for number in running]
        ranking = rankings[split.folds[fold].stop] = sorted(running, key=lambda number: -totals[number])

    size = bag_size(len(settings)) if recipe.bagged else 1
    result = TuningResult(
        learner=recipe.learner,
        features=recipe.design.width,
        train_rows=split.validation.stop - recipe.first_row,
        candidates=len(settings),
        fits=sum(sizes),
        fold_scores=[average_precision(fold, ranking[:size]) for fold in valid],
        parameters=settings[ranking[0]],
        bag=[settings[ranking[at % len(ranking)]] for at in range(size)] if recipe.bagged else [],
    )
    return Search(settings, rankings, size, result)


def _member(settings: list[Parameters], number: int, seed: int) -> Member:
    """Settings keep their seed, and so their columns, from the first trial to the final fit."""
    return Member(settings[number % len(settings)], int(random_stream(seed, f"member {number}").integers(2**31)))
