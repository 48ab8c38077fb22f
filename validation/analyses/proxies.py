"""Does a feature stand in for a protected attribute?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.text import interval, listed
from ...evidence.record.fairness import Attribute, Proxies, Proxy
from ...evidence.record.judgements import Check
from ...tables.sheet import name_key
from ..analysis import Analysis, AnalysisInputs
from ..freezing import values_of
from ..rule import Rule
from ..statistics.intervals import ALPHA, subset
from ..statistics.ranking import auc_spread, average_precision_and_auc
from . import fairness
from ._slices import first_few

STRONGEST = 3
PRIOR_ROWS = 10
"""Each bin's share is drawn toward the overall one by so many rows."""
PROXIES = Rule(
    "fairness.proxies",
    "No feature stands in for a protected attribute",
    "A feature stands in for a protected attribute",
    "Show that the model needs it for the risk itself, or train without it.",
    "medium",
)


@dataclass(frozen=True)
class Separation:
    """How well one feature tells one group from the reference."""

    auc: float
    group: str
    member: np.ndarray
    score: np.ndarray
    rows: np.ndarray
    """Of the holdout: those in the group or in the reference."""


def compute(inputs: AnalysisInputs) -> Proxies | None:
    if not (found := inputs.result(fairness.ANALYSIS)):
        return None
    return Proxies(features=[each for attribute in found.attributes for each in _proxies(attribute, inputs)])


def _proxies(attribute: Attribute, inputs: AnalysisInputs) -> Iterator[Proxy]:
    run, holdout = inputs.run, inputs.scores.bootstrap
    values = run.dataset.protected[attribute.name]
    groups = [
        each.name for each in attribute.groups if each.name != attribute.reference and each.name in values.categories
    ]
    if not (attribute.reference and groups):
        return
    # A user's own model is asked only about the columns that it reads.
    own = inputs.plan.model_files.get(inputs.candidate.name)
    names = [str(name) for name in run.dataset.features if not (own and own.was_run) or name in own.features]
    masks = {name: np.asarray(values == name) for name in (attribute.reference, *groups)}
    strongest = {
        name: max(_tell_apart(name, attribute.reference, masks, inputs), key=lambda each: each.auc) for name in names
    }
    for rank, (name, each) in enumerate(sorted(strongest.items(), key=lambda pair: -pair[1].auc)):
        if rank < STRONGEST or each.auc > inputs.limits.proxy_auc:
            auc = auc_spread(each.member, each.score, holdout.weight[each.rows], subset(holdout.clusterings, each.rows))
            yield Proxy(
                attribute=attribute.name,
                group=each.group,
                reference=attribute.reference,
                feature=name,
                auc=auc.share(),
                beyond_noise=auc.share(ALPHA / (len(names) * len(groups))).low > 0.5,
            )


def _tell_apart(
    name: str, reference: str, masks: dict[str, np.ndarray], inputs: AnalysisInputs
) -> Iterator[Separation]:
    """By each group's share of the feature's bins before the holdout. Every category is a bin: postcodes are many."""
    data, earlier, holdout = inputs.run.dataset, slice(inputs.run.split.calibration.stop), inputs.run.split.holdout
    values = values_of(data.features.loc[:, name])
    is_text = isinstance(values, pd.Categorical)
    bins = values.codes.astype(np.int64) + 1 if is_text else inputs.run.feature_references[name].bins(values)
    sizes = {
        group: np.bincount(bins[earlier], data.weight[earlier] * mask[earlier], int(bins.max()) + 1)
        for group, mask in masks.items()
    }
    for group in (each for each in masks if each != reference):
        both = sizes[group] + sizes[reference]
        shares = (sizes[group] + PRIOR_ROWS * sizes[group].sum() / max(both.sum(), 1e-300)) / (both + PRIOR_ROWS)
        rows = np.flatnonzero((masks[group] | masks[reference])[holdout])
        member, score = masks[group][holdout][rows], shares[bins[holdout][rows]]
        yield Separation(
            average_precision_and_auc(member, score, data.weight[holdout][rows])[1], group, member, score, rows
        )


def judge(found: Proxies | None, inputs: AnalysisInputs) -> Iterator[Check]:
    if not found:
        return
    if not found.features:
        yield PROXIES.skip("there are no features, or no groups large enough to compare")
        return
    most, ranked = inputs.limits.proxy_auc, sorted(found.features, key=lambda each: -each.auc.value)
    flagged = [each for each in ranked if each.auc.value > most and each.beyond_noise]
    compared = {name_key(each.attribute) for each in found.features}
    unseen = [name for name in inputs.plan.config.data.protected if name_key(name) not in compared]
    if unseen and not flagged:
        yield PROXIES.skip(f"the groups of {listed(unseen)} are too small to compare")
        return
    shown = first_few(
        [
            f"{each.feature} tells {each.attribute} '{each.group}' from '{each.reference}' with AUC "
            f"{interval(each.auc)}"
            for each in flagged or ranked[:1]
        ]
    )
    observed = f"{'' if flagged else 'the strongest: '}{shown}, where chance gives 0.5"
    yield PROXIES.judge(
        not flagged, observed, f"AUC {most:g}, beyond noise", dict.fromkeys(each.feature for each in flagged)
    )


ANALYSIS = Analysis(
    id="proxies", version=1, needs="run", compute=compute, rules=(PROXIES,), judge=judge, result_type=Proxies
)
