"""Does the order of the arms hold when only the seed changes?"""

from ...validation.studies.seeds import SeedStability
from ..training.fitting import fit
from ..training.tuning import bag_size
from .inputs import StudyInputs

MORE_SEEDS = 3


def study(inputs: StudyInputs) -> SeedStability:
    training, first = inputs.training, inputs.training.config.seed
    seeds, log_odds = range(first + 1, first + 1 + MORE_SEEDS), {}
    with training.runner.stage("Seed stability"):
        size = bag_size(training.config.tuning.candidates)
        training.runner.plan(len(training.config.arms) * ((size + 2) * len(seeds) + 1))
        for name in training.config.arms:
            arm = inputs.trained[name]
            assert arm.recipe and arm.search
            span, rows = slice(arm.recipe.first_row, training.split.validation.stop), arm.recipe.history
            others = [fit(training, arm.recipe, f"Seed {seed}, {rows}", span, arm.search, seed, name) for seed in seeds]
            log_odds[name] = [inputs.on_holdout(each.scorer) for each in (arm.fit, *others)]
    return SeedStability([first, *seeds], log_odds)
