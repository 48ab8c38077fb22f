"""What the scores showed."""

from typing import Literal

from ...core.model_key import View
from ...core.model_kind import ModelKind
from .base import Estimate, RecordPart, Series

Verdict = Literal["better", "worse", "inconclusive"]
Reading = Literal["yes", "no", "unproven"]


def below_chance(roc_auc: Estimate) -> bool:
    return roc_auc.high < 0.5


def is_off(expected: float, observed: Estimate, tolerance: float) -> bool:
    """Beyond the interval, and beyond the factor `tolerance`."""
    close = expected / tolerance <= observed.value <= expected * tolerance
    return not (close or observed.low <= expected <= observed.high)


class Metrics(RecordPart):
    average_precision: Estimate
    roc_auc: Estimate
    brier: Estimate | None
    log_loss: Estimate | None
    gini: Estimate | None = None
    ks: Estimate | None = None

    def compared(self, kind: ModelKind) -> Estimate:
        """The figure that models of this kind are compared by."""
        return self.roc_auc.gini if kind == "credit" else self.average_precision


class Threshold(RecordPart):
    """Frozen on the calibration window; the other fields are what it delivered on the holdout."""

    value: float
    in_sample: bool
    """The model was trained on the rows that set its threshold, as `:refit` views are."""
    alerts: float
    alerts_per_day: float | None
    caught: int
    """Actual rows, unweighted."""
    alert_rate: Estimate
    precision: Estimate | None
    recall: Estimate
    value_caught: Estimate | None
    value_at_stake: float | None = None
    """The amount of all positives, to three digits."""


class HindsightCut(RecordPart):
    """A cut placed with the holdout's own labels."""

    rule: str
    alerts: float
    caught: float
    precision: float
    recall: float


class Bin(RecordPart):
    rows: int
    positives: int
    predicted: float
    observed: Estimate
    lowest: float | None = None
    """Of its scores, to three digits."""
    highest: float | None = None
    expected_rows: float | None = None
    """Its weighted expectation, over the mean weight of a positive."""
    off: bool = False
    """Beyond the policy's tolerance, and beyond noise with an allowance for the number of bins."""

    @property
    def expected(self) -> float:
        """The positives that its scores foresaw, on the scale of `positives`."""
        if self.expected_rows is not None:
            return self.expected_rows
        return self.predicted * (self.positives / self.observed.value if self.positives else self.rows)


class Calibration(RecordPart):
    observed: float
    expected: float
    observed_over_expected: Estimate | None
    slope: Estimate | None
    intercept: Estimate | None
    ece: float
    miscalibration: float
    discrimination: float
    uncertainty: float
    skill: float
    bins: list[Bin]
    reading: Reading
    reason: str


class ModelResult(RecordPart):
    view: View
    supplied: bool
    skilled: bool
    """Its ranking clears the policy's floor above chance."""
    holdout: Metrics
    threshold: Threshold
    calibration: Calibration | None
    hindsight: list[HindsightCut]
    curve: Series | None

    @property
    def backwards(self) -> bool:
        """A supplied score that is clearly higher for negatives: most likely, higher means safer."""
        return self.supplied and below_chance(self.holdout.roc_auc)


class Pair(RecordPart):
    candidate: str
    incumbent: str
    difference: Estimate
    verdict: Verdict
    training_error: float | None = None
    """The standard error that the luck of training adds to the interval. Null where neither model is a bag of ours."""


class Comparison(Pair):
    chosen: str
    """How the candidate was chosen."""
    minimum_gain: float
    detectable_gain: float
    """The true gain that this holdout would detect four times in five."""


class EmbeddingGain(RecordPart):
    """Did the embeddings help?"""

    over_best_raw: Pair
    """The embedding arm against the raw arm that did best on the tuning folds."""
    over_other_raw: Pair


class BacktestPeriod(RecordPart):
    """Its figures are null if it has too few positives to be judged."""

    start: float
    end: float
    trained_until: float
    """The time of the last row that a fit or a choice of settings used."""
    holdout: bool
    rows: int
    positives: int
    candidate: float | None = None
    """Average precision or, for a credit model, Gini."""
    incumbent: float | None = None
    difference: Estimate | None = None


class PooledGain(RecordPart):
    """The mean of some periods' differences, weighted by their positives."""

    periods: int
    positives: int
    difference: Estimate
    training_error: float
    detectable_gain: float


class Backtest(RecordPart):
    """The candidate against the incumbent, fitted again at each origin. With no earlier period, it has no figures."""

    periods: list[BacktestPeriod] = []
    pooled: PooledGain | None = None
    earlier: PooledGain | None = None
    """Without the holdout."""
    verdict: Verdict | None = None
    agrees: bool | None = None
    """With the holdout's verdict."""


class Slice(RecordPart):
    """A period or a segment of the holdout. A figure that needs a class which the slice lacks is null."""

    name: str
    rows: int
    positives: int
    average_precision: Estimate | None
    roc_auc: Estimate | None
    recall: Estimate | None
    alert_rate: Estimate | None
    """Null, like recall and the false-alarm rate, for a credit model with no cut-off."""
    false_alarm_rate: Estimate | None
    observed_over_expected: Estimate | None
    comparable: bool
    """It and the other slices have enough positives for it to be called weak."""
    weak: bool
    """Ranks or catches worse than the other slices, beyond noise and the policy's gap, and unforeseen by its scores."""
    burdened: bool
    """Has more false alarms than the other slices, beyond noise and beyond the policy's ratio."""
    lower: bool = False
    """Its recall or AUC is that far below the others', even if its own scores foresaw it. So is every weak slice."""
    others_recall: Estimate | None = None
    others_false_alarm_rate: Estimate | None = None
    others_roc_auc: float | None = None
    pooled_groups: int = 0
    """How many groups it pools under no name of their own."""
    merged_rows: int = 0
    """Rows of other groups that were too few to make a pool, and so are counted here."""


class Diagnostics(RecordPart):
    """The closer look at the model under review."""

    model: str
    probabilities: str
    """The view of it whose calibration the slices show."""
    resampled_by: list[str]
    score_psi: float
    score_drift_beyond_noise: bool
    periods: list[Slice]
    segments: dict[str, list[Slice]]
    entities: dict[str, list[Slice]]


class Probe(RecordPart):
    """What disturbing the model's inputs did to its holdout average precision, or Gini."""

    name: str
    change: Estimate


class Density(RecordPart):
    """Shares of each class on a coarse grid. Cells with few rows are zero."""

    name: str
    explained: float
    negatives: list[list[float]]
    positives: list[list[float]]


class Study(RecordPart):
    id: str
    title: str
    summary: str
    method: str
    columns: list[str]
    rows: list[list[str | int | float | Estimate | None]]
    curves: list[Series] = []
    densities: list[Density] = []
