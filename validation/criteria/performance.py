"""Is the model under review good enough?"""

from collections.abc import Iterator
from dataclasses import replace

from ...core.config import ThresholdPlan
from ...core.text import fixed, interval, listed, percent, significant
from ...evidence.record import Record
from ...evidence.record.judgements import Check
from ..policy import Criteria
from ..rule import Rule

OFF = "switched off in the policy"
SKILL = Rule(
    "performance.skill",
    "The model ranks usefully better than chance",
    "The model is little or no better than chance",
    "Do not use it. Find features that hold over time, or train on a period more like the holdout.",
)
DIRECTION = Rule(
    "performance.direction",
    "Supplied scores are higher for positives",
    "A supplied score ranks backwards",
    "If a higher score means safer, list the model under `higher_is_safer` and run again.",
)
CALIBRATION = Rule(
    "calibration.probabilities",
    "Scores may be read as probabilities",
    "Scores are miscalibrated",
    "Use the scores only to rank, or calibrate on more recent rows and check again.",
)
COMPARISON = Rule(
    "performance.comparison",
    "The candidate beats the incumbent",
    "The candidate is worse than the incumbent",
    "Keep the incumbent, unless the candidate has other merits that outweigh this.",
)
FLOOR = Rule(
    "performance.average-precision",
    "Average precision reaches the policy's floor",
    "Average precision is below the policy's floor",
    "Improve the model, or seek a waiver.",
)
PRECISION = Rule(
    "threshold.precision",
    "Precision at the frozen threshold reaches the policy's floor",
    "Too few alerts are true",
    "Lower the recall target or the alert budget, or improve the model.",
    "medium",
)
THRESHOLD = Rule(
    "threshold.target",
    "The frozen threshold delivered what it was set for",
    "The frozen threshold missed its target",
    "Set it on more positives, leave a margin, and monitor it in use.",
    "medium",
)
DRIVER = Rule(
    "robustness.one-driver",
    "The model does not rest on one feature",
    "The model rests on one feature",
    "Confirm that this feature is known at scoring time, and plan for its outage.",
    "medium",
)
STRESS = Rule(
    "robustness.stress",
    "The model withstands noise and blanks",
    "Noise or blanks in the features cost much of the model's precision",
    "Train with such faults in the data, and monitor the features' feeds.",
    "medium",
)


def direction(record: Record, _: Criteria) -> Iterator[Check]:
    if supplied := {
        name: model for name, model in record.models.items() if model.supplied and model.view == "headline"
    }:
        backwards = [name for name, model in supplied.items() if model.backwards]
        told = listed([f"{name} has AUC {interval(supplied[name].holdout.roc_auc)}" for name in backwards or supplied])
        yield DIRECTION.judge(not backwards, told, "AUC not clearly below 0.5")


def skill(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.subject
    figures, prevalence = record.subject.holdout, record.windows["holdout"].prevalence
    observed = (
        f"ROC AUC {interval(figures.roc_auc)}, where chance gives 0.5; average precision "
        f"{interval(figures.average_precision)}, where chance gives {significant(prevalence)}"
    )
    limit = (
        f"a lower bound above {limits.min_roc_auc:g} in AUC, or {limits.min_lift:g} times chance in average precision"
    )
    rule = SKILL
    if figures.roc_auc.high > limits.min_roc_auc:
        rule = replace(SKILL, breach="The model is not shown to be usefully better than chance")
    elif figures.roc_auc.low <= 0.5 and figures.average_precision.low <= (prevalence or 0):
        rule = replace(SKILL, breach="The model is no better than chance")
    yield rule.judge(record.subject.skilled, observed, limit)


def calibration(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.subject
    found, tolerance = record.subject.calibration, limits.calibration_tolerance
    limit = f"within a factor of {tolerance:g} of 1, and the intervals within {tolerance**2:.3g}"
    if not found:
        yield CALIBRATION.skip("the scores are not probabilities")
    elif found.reading == "unproven":
        remedy = "Use the scores to rank, and check calibration again when there are more positives."
        yield replace(CALIBRATION, breach="Calibration is unproven", remedy=remedy, severity="low").result(
            "warning", found.reason, limit
        )
    else:
        figures = (found.observed_over_expected, found.slope)
        marginal = all(each and each.low <= tolerance and each.high >= 1 / tolerance for each in figures)
        yield replace(CALIBRATION, severity="medium" if marginal else "high").judge(
            found.reading == "yes", found.reason, limit
        )


def comparison(record: Record, limits: Criteria) -> Iterator[Check]:
    if not (found := record.comparison):
        yield COMPARISON.skip("there is only one model")
        return
    observed = (
        f"{found.candidate} against {found.incumbent}: {interval(found.difference, signed=True)} in average precision"
    )
    limit = f"above {limits.min_gain:g}, with an interval above zero"
    if found.verdict != "inconclusive":
        yield COMPARISON.judge(found.verdict == "better", observed, limit)
    elif record.models[found.incumbent].backwards:
        yield COMPARISON.skip("the incumbent ranks backwards")
    elif not any(record.models[name].skilled for name in (found.candidate, found.incumbent)):
        yield COMPARISON.skip("neither model has useful skill")
    else:
        remedy = (
            "Decide on cost and simplicity, or gather more positives: this holdout detects gains from "
            f"{fixed(found.detectable_gain)}."
        )
        unproven = replace(
            COMPARISON, breach="The candidate is not shown to beat the incumbent", remedy=remedy, severity="medium"
        )
        yield unproven.result("warning", observed, limit)


def floors(record: Record, limits: Criteria) -> Iterator[Check]:
    """Only a bank can say how much is enough, so these exist only where its policy sets them."""
    assert record.subject
    for rule, floor, figure in (
        (FLOOR, limits.min_average_precision, record.subject.holdout.average_precision),
        (PRECISION, limits.min_precision, record.subject.threshold.precision),
    ):
        if floor is not None:
            yield rule.judge(bool(figure and figure.value >= floor), interval(figure), f"at least {floor:g}")


def threshold(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.subject
    plan, found, slack = (
        ThresholdPlan.model_validate(record.config["threshold"]),
        record.subject.threshold,
        limits.threshold_shortfall,
    )
    if slack is None:
        yield THRESHOLD.skip(OFF)
        return
    if plan.alert_rate:
        name, target, figure, most = "alert rate", plan.alert_rate, found.alert_rate, plan.alert_rate * (1 + slack)
        off, certain, limit = figure.value > most, figure.low > target, f"at most {percent(most)}"
    else:
        name, target, figure, least = "recall", plan.recall_target, found.recall, plan.recall_target * (1 - slack)
        off, certain, limit = figure.value < least, figure.high < target, f"at least {percent(least)}"
    observed = f"{name} {interval(figure, form=percent)} for a target of {percent(target)}"
    yield (THRESHOLD if certain else replace(THRESHOLD, severity="low", on_breach="warning")).judge(
        not off, observed, limit
    )


def robustness(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.subject
    whole, names = record.subject.holdout.average_precision.value, {feature.name for feature in record.data.features}
    raw = [probe for probe in record.drivers if probe.name in names]
    for rule, most, probes, verb in (
        (DRIVER, limits.driver_share, raw, "shuffling "),
        (STRESS, limits.stress_fall, record.stress, ""),
    ):
        if most is None or not probes:
            why = (
                "a supplied score cannot be run again" if record.subject.supplied else "not done for this kind of model"
            )
            yield rule.skip(OFF if most is None else why)
            continue
        over = [probe for probe in probes if -probe.change.value > most * whole and probe.change.high < 0]
        shown = over or [min(probes, key=lambda probe: probe.change.value)]
        told = listed([f"{verb}{probe.name}: {interval(probe.change, signed=True)}" for probe in shown])
        columns = [probe.name for probe in over if probe.name in names]
        yield rule.judge(
            not over,
            f"{told}, from {fixed(whole)}",
            f"a fall of over {percent(most)} whose interval excludes zero",
            columns,
        )
