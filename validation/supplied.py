"""What a supplied score's column means. Only the config and the calibration window decide it, never the holdout."""

from dataclasses import dataclass

import numpy as np

from ..core.config import Config
from ..core.errors import InputError
from ..core.model_key import ModelKey
from ..core.periods import Clock
from ..tables.times import parse_moment
from .statistics.logistic import are_probabilities

FEW = 0.01
"""The share of rows, or of distinct values, that counts as a few."""
MOST_CODES = 3
ROUNDING = 1e-3
MANY_VALUES = 20
OVERSHOOT = 5
"""A probability that was multiplied and not capped may reach this. Per cent goes further."""
UNBOUNDED = float(np.finfo(np.float64).max)


@dataclass(frozen=True)
class SuppliedScale:
    probability: bool
    higher_is_safer: bool
    special: list[float]
    """Codes that stand for "no score"."""
    usual: tuple[float, float]
    """Other values outside this range are stray."""
    lowest: float
    """What a row with a special code is judged as having scored."""

    def is_special(self, values: np.ndarray) -> np.ndarray:
        return np.isin(values, self.special)

    def is_stray(self, values: np.ndarray) -> np.ndarray:
        return ((values < self.usual[0]) | (values > self.usual[1])) & ~self.is_special(values)

    def set_aside(self, values: np.ndarray) -> np.ndarray:
        """Rows that are ranked and may alert like any other, but say nothing about calibration."""
        return self.is_special(values) | self.is_stray(values)

    def judged(self, values: np.ndarray) -> np.ndarray:
        """Higher where the event is likelier. A stray probability counts as 0 or 1."""
        score = values.clip(0, 1) if self.probability else values
        if self.higher_is_safer:
            score = mirrored(score, probability=self.probability)
        return np.where(self.is_special(values), self.lowest, score) if self.special else score


def mirrored[Number: (float, np.ndarray)](score: Number, *, probability: bool) -> Number:
    return 1 - score if probability else -score


def fit_scale(config: Config, name: str, on_calibration: np.ndarray) -> SuppliedScale:
    settings, safer = config.supplied[name], name in config.higher_is_safer
    values = on_calibration[np.isfinite(on_calibration) & ~np.isin(on_calibration, settings.special)]
    probability = settings.scale == "probability" if settings.scale else _look_like_probabilities(name, values)
    if probability:
        return SuppliedScale(True, safer, list(settings.special), (0.0, 1.0), 0.0)
    low, high = _usual_range(values)
    riskiest_last = -values if safer else values
    lowest = float(riskiest_last.min()) - 1 if len(values) else 0.0
    return SuppliedScale(False, safer, list(settings.special), (low, high), lowest)


def _look_like_probabilities(name: str, values: np.ndarray) -> bool:
    """Within 0 to 1, but for rounding and a few codes such as -1."""
    inside = (values >= -ROUNDING) & (values <= 1 + ROUNDING)
    if inside.all():
        return True
    if inside.mean() < 0.5 or len(np.unique(values[inside])) <= 2:
        return False
    if len(np.unique(values[~inside])) <= MOST_CODES:
        return len(np.unique(values[inside])) >= MANY_VALUES
    far = (values < -ROUNDING) | (values > OVERSHOOT)
    if inside.mean() < 1 - FEW and len(np.unique(values[far])) >= MANY_VALUES:
        return False
    raise InputError(
        f"scores.{name}: all but {(~inside).sum():,} of {len(values):,} scores in the calibration window lie within 0 "
        "to 1. They could be probabilities with stray values, or another scale such as per cent. Set `scale` to "
        "`probability` or `other`."
    )


def _usual_range(values: np.ndarray) -> tuple[float, float]:
    """Out from the middle of the distinct values, up to the first gap that is half as wide as that middle."""
    distinct, counts = np.unique(values, return_counts=True)
    if not len(distinct):
        return -UNBOUNDED, UNBOUNDED
    ends = min(max(MOST_CODES, int(FEW * len(distinct))), len(distinct) // 4)
    reach = (distinct[-ends - 1] - distinct[ends]) / 2
    runs = np.r_[0, np.cumsum(np.diff(distinct) > reach)]
    usual = (runs >= runs[ends]) & (runs <= runs[-ends - 1])
    if len(distinct) < MANY_VALUES:  # one of a few grades is no stray, however far it lies, unless it is rare
        usual |= counts > FEW * len(values)
    return float(distinct[usual][0] - reach), float(distinct[usual][-1] + reach)


def rows_to_use(aside: np.ndarray, positive: np.ndarray) -> np.ndarray | slice:
    """For calibration: those that are not set aside, unless that leaves one class only."""
    return ~aside if aside.any() and 0 < positive[~aside].sum() < (~aside).sum() else slice(None)


def reads_as_probability(config: Config, key: ModelKey, on_calibration: np.ndarray) -> bool:
    """For a column of the score table, where stray probabilities are already 0 or 1."""
    supplied = config.supplied.get(key.name) if key.view == "headline" else None
    return (not supplied or supplied.scale in (None, "probability")) and are_probabilities(on_calibration)


def training_ends(config: Config, clock: Clock) -> dict[str, float]:
    keys = ("scores", "models")
    return {
        name: parse_moment(score.trained_until, clock, f"{keys[name in config.models]}.{name}.trained_until", end=True)
        for name, score in config.supplied.items()
        if score.trained_until is not None
    }
