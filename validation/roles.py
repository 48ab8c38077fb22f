"""Which model is under review, and what it is compared with. No holdout figure is at hand here."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..core.config import ALL_HISTORY, Config
from ..core.model_key import ModelKey
from ..evidence.record.inputs import TuningResult


@dataclass(frozen=True)
class Roles:
    candidate: ModelKey
    """The model under review."""
    incumbent: ModelKey | None
    chosen: str
    """How the candidate was chosen, for the report."""


def choose_roles(config: Config, tuning: Mapping[str, TuningResult]) -> Roles:
    candidate, incumbent, supplied = config.comparison.candidate, config.comparison.incumbent, list(config.scores)
    if not incumbent and (config.train or len(supplied) > 1):
        rivals = [*supplied, ALL_HISTORY, "raw"] if config.train else supplied
        incumbent = next(name for name in rivals if name != candidate)
    if candidate:
        chosen = "declared in the config"
    elif config.train:
        candidate = max((name for name in config.arms if name != incumbent), key=lambda name: tuning[name].score)
        chosen = "chosen on the tuning folds, before the holdout was read"
    elif others := [name for name in supplied if name != incumbent]:
        candidate, chosen = others[-1], "the last of the supplied scores"
    else:
        candidate, incumbent, chosen = supplied[0], None, "the only score"
    return Roles(ModelKey(candidate), ModelKey(incumbent) if incumbent else None, chosen)
