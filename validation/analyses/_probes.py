"""What the analyses that disturb the candidate's inputs share."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...core.text import fixed, interval, listed, percent
from ...evidence.record.judgements import Check
from ...evidence.record.results import Probe
from ..analysis import AnalysisInputs
from ..rule import OFF, Rule


def changes(inputs: AnalysisInputs, disturbed: Mapping[str, np.ndarray]) -> list[Probe]:
    """The paired change in the compared figure under each disturbance."""
    scores = inputs.scores
    before = scores.compared(scores.bootstrap.rank(inputs.run.outputs[inputs.candidate][scores.first_holdout :]))
    return [
        Probe(name=name, change=(scores.compared(scores.bootstrap.rank(output)) - before).spread.symmetric())
        for name, output in disturbed.items()
    ]


def is_feature(name: str, inputs: AnalysisInputs) -> bool:
    """A column of the table, and no embedding. The user's own model may also read a column that has another role."""
    own = inputs.plan.model_files.get(inputs.candidate.name)
    return name in (own.features if own else inputs.plan.features)


def judge_fall(
    rule: Rule, most: float | None, probes: Sequence[Probe], inputs: AnalysisInputs, done: str = ""
) -> Check:
    """No probe may cost more than the share `most` of the compared figure, beyond noise."""
    if most is None:
        return rule.skip(OFF)
    if not probes:
        supplied = inputs.candidate.name in inputs.plan.config.supplied
        return rule.skip("a supplied score cannot be run again" if supplied else "not done for this kind of model")
    whole = inputs.scores.compared(inputs.scores.ranking(inputs.candidate)).value
    over = [probe for probe in probes if -probe.change.value > most * whole and probe.change.high < 0]
    shown = over or [min(probes, key=lambda probe: probe.change.value)]
    observed = listed(
        [
            f"with {probe.name}{done}, {inputs.words('average precision')} is {fixed(whole + probe.change.value)} "
            f"against {fixed(whole)}, a change of {interval(probe.change, signed=True)}"
            for probe in shown
        ]
    )
    limit = f"a fall of over {percent(most)} whose interval excludes zero"
    columns = [probe.name for probe in over if is_feature(probe.name, inputs)]
    return rule.judge(not over, observed, limit, columns)
