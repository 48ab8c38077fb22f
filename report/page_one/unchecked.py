"""What was not checked, in words. The annexes give each reason."""

from ...core.text import listed, lower_first
from ...evidence.record import Record

# These follow "whether". A check that is missing here has a title that will do.
QUESTIONS = {
    "calibration.probabilities": "its scores are accurate probabilities",
    "calibration.vintages": "its forecasts held in each period",
    "drift.base-rate": "the outcome stayed as common",
    "drift.features": "the inputs changed over time",
    "drift.score": "its scores shifted over time",
    "duplicates.ids": "an id appears twice",
    "duplicates.repeats": "a record appears twice",
    "duplicates.twins": "rows are copies of earlier rows",
    "entities.overlap": "it does as well on new customers",
    "environment.weights": "the third-party model files are the approved ones",
    "explanation.direction": "inputs move the score the expected way",
    "fairness.adverse-impact": "protected groups get favourable outcomes equally often",
    "fairness.calibration": "a score means the same risk in each protected group",
    "fairness.false-alarms": "its errors fall evenly on protected groups",
    "fairness.inputs": "it reads a protected attribute",
    "fairness.misses": "its errors fall evenly on protected groups",
    "fairness.ranking": "it ranks each protected group as well",
    "fairness.proxies": "an input stands in for a protected attribute",
    "grades.default-rate": "each grade defaults as forecast",
    "performance.backtest": "the comparison holds in earlier periods",
    "performance.comparison": "it beats an incumbent",
    "robustness.one-driver": "it rests on one input",
    "robustness.stress": "it withstands faulty inputs",
    "schema.empty-columns": "the inputs are complete",
    "schema.finite": "the inputs are complete",
    "schema.times": "the rows are in time order",
    "segments.false-alarms": "false alarms fall evenly on segments",
    "segments.weak": "it does as well in every segment",
    "stability.development": "it has weakened since development",
    "stability.periods": "it held up through the test period",
    "target-exclusion.combination": "inputs give the answer away together",
    "target-exclusion.later-outcomes": "an input uses hindsight about a customer",
    "target-exclusion.pure-pocket": "part of an input gives the answer away",
    "target-exclusion.scores": "a score was set after the outcome",
    "target-exclusion.single-feature": "an input gives the answer away",
    "threshold.target": "the threshold met a target",
    "threshold.workload": "the workload held steady",
    "time-order.calibration": "the threshold was set on cases that it had learnt from",
    "time-order.label-delay": "it learnt only from outcomes that were known in time",
}


def unchecked(record: Record) -> str:
    if record.blocked:
        return "Everything about the model itself, since the run was stopped."
    skipped = (each for each in (*record.checks, *record.criteria) if each.status == "not_assessed")
    questions = [
        record.model.words(QUESTIONS[each.id]) if each.id in QUESTIONS else lower_first(each.title) for each in skipped
    ]
    if unknown := record.training_unknown:
        questions.insert(0, f"{listed(unknown, 3)} had learnt from the very cases of this test")
    if not record.fairness:
        questions.append("it treats protected groups alike")
    return f"Whether {'; whether '.join(dict.fromkeys(questions))}." if questions else "Every check was made."
