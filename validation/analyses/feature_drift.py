"""Did each feature's distribution hold from the earlier rows to the holdout?"""

from collections.abc import Iterator

import numpy as np

from ...core.text import fixed
from ...evidence.record import Assessment
from ...evidence.record.inputs import FeatureDrift, MovedRange
from ...evidence.record.judgements import Check
from ..analysis import Analysis, AnalysisInputs, Unavailable
from ..descriptions import described_drift
from ..freezing import values_of
from ..rule import OFF, Rule
from ..statistics.drift import BLANK, stability
from ..statistics.intervals import ALPHA
from ._columns import bin_name
from ._slices import first_few

FEATURES = Rule(
    "drift.features",
    "The features held their distributions",
    "Features drifted",
    "Find the cause for each. Drop or replace those that only track the calendar.",
    "medium",
)


def compute(inputs: AnalysisInputs) -> list[FeatureDrift]:
    """The largest drift first."""
    dataset, holdout, references = inputs.run.dataset, inputs.run.split.holdout, inputs.run.feature_references
    drifts, weight = [], dataset.weight[holdout]
    for name, column in dataset.features.items():
        reference = references[str(name)]
        before, after = np.array(reference.weights), reference.fill(values_of(column)[holdout], weight)
        psi, beyond_noise = stability(reference, after, len(weight), ALPHA / len(references))
        before, after = before / before.sum(), after / after.sum()
        at = int(np.abs(after - before).argmax())
        moved = MovedRange(
            name=bin_name(reference, at, values_of(column), inputs), before=before[at], holdout=after[at]
        )
        drifts.append(
            FeatureDrift(
                name=str(name),
                psi=psi,
                beyond_noise=beyond_noise,
                blank_before=before[BLANK],
                blank_holdout=after[BLANK],
                moved=moved,
            )
        )
    return sorted(drifts, key=lambda each: -each.psi)


def read(record: Assessment) -> list[FeatureDrift]:
    if not record.drift:
        raise Unavailable
    return record.drift.features


def judge(found: list[FeatureDrift], inputs: AnalysisInputs) -> Iterator[Check]:
    most = inputs.limits.feature_psi
    if most is None or not found:
        yield FEATURES.skip(OFF if most is None else "no features")
        return
    moved = [each for each in found if each.psi > most and each.beyond_noise]
    shown = first_few([f"{described_drift(each)} (PSI {fixed(each.psi, 2)})" for each in moved or found[:1]], 4)
    observed = f"{len(moved)} of {len(found)} features: {shown}" if moved else f"the largest change: {shown}"
    yield FEATURES.judge(not moved, observed, f"PSI {most:g}, beyond noise", [each.name for each in moved])


ANALYSIS = Analysis(
    id="feature-drift", version=1, needs="run", compute=compute, rules=(FEATURES,), judge=judge, read=read
)
