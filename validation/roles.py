"""Which model is under review, and what it is compared with. No holdout figure is at hand here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..core.config import RAW_ARMS, Config
from ..core.model_key import ModelKey
from ..evidence.record.inputs import TuningResult


@dataclass(frozen=True)
class Roles:
    candidate: ModelKey
    """The model under review."""
    incumbent: ModelKey | None
    chosen: str
    """How the candidate was chosen, for the report."""


def embedding_arms(config: Config) -> list[str]:
    return [name for name, families in config.arms.items() if families]


def best_on_folds(names: Iterable[str], tuning: Mapping[str, TuningResult]) -> str:
    return max(names, key=lambda name: tuning[name].score)


def choose_roles(config: Config, tuning: Mapping[str, TuningResult]) -> Roles:
    candidate, incumbent, supplied = config.comparison.candidate, config.comparison.incumbent, list(config.supplied)
    if not incumbent and (config.train or len(supplied) > 1):
        incumbent = next((name for name in supplied if name != candidate), None)
    if candidate:
        chosen = "declared in the config"
    elif config.train:
        arms = [name for name in embedding_arms(config) if name != incumbent]
        candidate = best_on_folds(arms or [name for name in RAW_ARMS if name != incumbent], tuning)
        chosen = "chosen on the tuning folds, before the holdout was read"
    elif others := [name for name in supplied if name != incumbent]:
        candidate, chosen = (
            others[-1],
            f"the last of the supplied {'models' if config.models else 'scores'}",
        )
    else:
        candidate, incumbent, chosen = supplied[0], None, f"the only {'model' if config.models else 'score'}"
    # One raw arm is no incumbent for the other: they are one learner, on more or fewer rows.
    if not incumbent and config.train and candidate not in RAW_ARMS:
        incumbent = best_on_folds(RAW_ARMS, tuning)
    return Roles(ModelKey(candidate), ModelKey(incumbent) if incumbent else None, chosen)
