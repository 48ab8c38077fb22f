"""What a model did at its threshold, as the four counts of a confusion matrix."""

from dataclasses import dataclass

from ..evidence.record import Record


@dataclass(frozen=True)
class Confusion:
    """By weight."""

    caught: float
    missed: float
    false_alarms: float
    cleared: float

    @property
    def alerts(self) -> float:
        return self.caught + self.false_alarms

    @property
    def positives(self) -> float:
        return self.caught + self.missed

    @property
    def negatives(self) -> float:
        return self.false_alarms + self.cleared


def confusion(record: Record, name: str) -> Confusion:
    model = record.models[name]
    positives = model.hindsight[0].caught / model.hindsight[0].recall
    rows, caught = positives / (record.windows["holdout"].prevalence or 1), positives * model.threshold.recall.value
    alerts = model.threshold.alerts
    return Confusion(caught, positives - caught, alerts - caught, rows - alerts - positives + caught)
