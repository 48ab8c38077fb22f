"""How the model under review uses its features. These are means over many rows, and show none."""

from ...core.model_config import Direction
from .base import RecordPart


class Importance(RecordPart):
    name: str
    mean_absolute: float


class Reversal(RecordPart):
    """The largest move of a feature's effect against the direction that the config expects."""

    expected: Direction
    start: float
    end: float
    size: float
    beyond_noise: bool
    rows_against: float
    """The share of rows whose own score ends on the wrong side of where it began."""


class Effect(RecordPart):
    """Partial dependence: the mean score when every row is given each value in turn, less the mean of those."""

    feature: str
    values: list[float] | list[str]
    effects: list[float]
    reversal: Reversal | None = None


class Explanations(RecordPart):
    rows: int
    """Of the holdout, drawn at random by weight."""
    in_log_odds: bool
    """Otherwise effects are in the score's own units."""
    importance: list[Importance]
    """By SHAP values, the largest first. Empty unless it is a tree model."""
    effects: list[Effect]
