"""The arms as the reference study built them: one model each, on every column of the mean of all members."""

from dataclasses import replace

from ...core.config import Family
from ...validation.studies.reference_recipe import ReferenceRecipe
from ..training.arms import EmbeddedWindows, arm_recipe, embed_windows, embedding_context
from ..training.fitting import fit
from ..training.tuning import search
from .inputs import StudyInputs


def study(inputs: StudyInputs) -> ReferenceRecipe:
    training, log_odds = inputs.training, {}
    embedded: dict[Family, EmbeddedWindows] = {
        family: embed_windows(
            training, replace(embedding_context(training, family), shuffle_classes=True), "Reference recipe"
        )
        for family in training.config.families
    }
    with training.runner.stage("Reference recipe"):
        for name in training.config.arms:
            ours = inputs.trained[name].recipe
            assert ours
            recipe = replace(arm_recipe(training, name, embedded, ours.first_row), bagged=False)
            purpose, span = (
                f"Reference recipe, {recipe.history}",
                slice(recipe.first_row, training.split.validation.stop),
            )
            single = fit(training, recipe, purpose, span, search(training, recipe), training.config.seed, name)
            log_odds[name] = inputs.on_holdout(single.scorer)
    return ReferenceRecipe(log_odds)
