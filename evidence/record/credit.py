"""A credit model by grade and by vintage."""

from typing import Literal

from .base import Estimate, RecordPart


class DefaultRate(RecordPart):
    """Of some obligors, against their mean probability of default."""

    name: str
    obligors: int
    defaults: int
    mean_pd: float
    default_rate: Estimate


class Grade(DefaultRate):
    share: float
    share_before: float
    """In the calibration window."""
    jeffreys: float
    """A p-value, like the next three. A small one means that the PD is too low."""
    binomial: float
    jeffreys_adjusted: float
    """By Holm's method, for the number of grades."""
    binomial_adjusted: float
    too_high: bool
    """The PD is too high: the same test on the other side."""
    part_too_low: bool = False
    """It joins several grades, and one of them fails the test by itself."""

    @property
    def too_low(self) -> bool:
        return self.jeffreys_adjusted < 0.05 or self.part_too_low


class Reversal(RecordPart):
    safer: str
    riskier: str


class Grades(RecordPart):
    """From the safest down. A grade with few obligors joins its neighbour."""

    source: Literal["column", "master scale"]
    pd_source: Literal["master scale", "model", "calibrated here"]
    grades: list[Grade]
    ungraded: int
    design_effect: float
    """The tests divide their counts by this, for obligors that stand on several rows."""
    reversals: list[Reversal]
    """Pairs in which the safer grade defaults more often, beyond noise."""
    gini: Estimate | None = None
    """Of the grades themselves."""
    herfindahl: float
    mix_psi: float
    mix_beyond_noise: bool


class Vintage(DefaultRate):
    holdout: bool
    off: bool
    """Beyond the policy's tolerance, and beyond noise with an allowance for the number of vintages."""


class Vintages(RecordPart):
    vintages: list[Vintage]
