"""The criteria on protected groups."""

from collections.abc import Iterator

from ...core.text import listed
from ...evidence.record.fairness import Fairness, Measure
from ...evidence.record.judgements import Check
from ...tables.sheet import name_key
from ..analysis import AnalysisInputs
from ..descriptions import described_gap
from ..rule import Rule
from ._slices import first_few

JUSTIFY = "Show that risk justifies the gap, and look for a model that does as well with a smaller one."
IMPACT = Rule(
    "fairness.adverse-impact",
    "Protected groups get favourable outcomes at similar rates",
    "A protected group gets fewer favourable outcomes",
    JUSTIFY,
)
FALSE_ALARMS = Rule(
    "fairness.false-alarms",
    "False alarms fall evenly on protected groups",
    "False alarms fall unevenly on protected groups",
    JUSTIFY,
    "medium",
)
MISSES = Rule(
    "fairness.misses",
    "Positives are missed evenly across protected groups",
    "Positives are missed unevenly across protected groups",
    JUSTIFY,
    "medium",
)
CALIBRATION = Rule(
    "fairness.calibration",
    "A score means the same risk in each protected group",
    "The same score means another risk in a protected group",
    "Find what the model lacks for that group. Its risk is overstated or understated.",
    "medium",
)
RANKING = Rule(
    "fairness.ranking",
    "The model ranks each protected group about as well",
    "The model ranks a protected group much worse",
    "Find what the model lacks for that group. Its scores say less there.",
    "medium",
)
MOST_UNSCORED_GAP = 0.02
BY_MEASURE: dict[Measure, Rule] = {
    "adverse-impact": IMPACT,
    "false-alarms": FALSE_ALARMS,
    "misses": MISSES,
    "calibration": CALIBRATION,
    "ranking": RANKING,
}
INPUTS = Rule(
    "fairness.inputs",
    "The model reads no protected attribute",
    "The model reads a protected attribute",
    "Train it without, or record the legal ground for its use as a waiver.",
)
RULES = (*BY_MEASURE.values(), INPUTS)


def limit_of(measure: Measure, inputs: AnalysisInputs) -> float:
    """The factor by which a group may differ from its reference or, for the AUC, the difference."""
    limits = inputs.limits
    own = {"adverse-impact": 1 / limits.min_adverse_impact, "calibration": limits.calibration_tolerance}
    own["ranking"] = limits.slice_gap
    return own.get(measure, limits.group_error_ratio)


def judge(found: Fairness | None, inputs: AnalysisInputs) -> Iterator[Check]:
    if found:
        yield _inputs(inputs)
        yield from (_by_measure(measure, found, inputs) for measure in BY_MEASURE)


def _inputs(inputs: AnalysisInputs) -> Check:
    config, file = inputs.plan.config, inputs.plan.model_files.get(inputs.candidate.name)
    if inputs.candidate.name in config.scores and not (file and file.was_run):
        return INPUTS.skip("only the model's scores were given, so its inputs are unknown")
    protected = set(map(name_key, config.data.protected))
    read = [each for each in (file.features if file else inputs.plan.features) if name_key(each) in protected]
    return INPUTS.judge(not read, f"it reads {listed(read) or 'none of them'}", "", read)


def _by_measure(measure: Measure, found: Fairness, inputs: AnalysisInputs) -> Check:
    rule, config, factor = BY_MEASURE[measure], inputs.plan.config, limit_of(measure, inputs)
    if measure not in ("calibration", "ranking") and not config.has_threshold:
        return rule.skip("no cut-off is given")
    pairs = [(each, group) for each in found.attributes for group in each.groups if group.name != each.reference]
    beyond, unsettled = (
        [pair for pair in pairs if pair[1].gaps.get(measure) == gap] for gap in ("beyond", "unsettled")
    )
    limit = f"a ratio from {1 / factor:.3g} to {factor:.3g} against the reference group, beyond noise"
    if measure == "ranking":
        gap = f"{2 * factor:g} in Gini" if inputs.is_credit else f"{factor:g} in AUC"
        limit = f"a gap of {gap} from the reference group, beyond noise"
    hidden = [each.name for each in found.attributes if measure in each.hidden_gaps]
    if beyond or hidden:
        places = [f"a group by {name} that is too small to be named is beyond the limit" for name in hidden]
        places += [described_gap(measure, *pair, config.model.kind) for pair in beyond]
        return rule.judge(False, first_few(places), limit, dict.fromkeys([*(each.name for each, _ in beyond), *hidden]))
    shown = first_few([described_gap(measure, *pair, config.model.kind) for pair in unsettled])
    if unsettled:
        return rule.skip(f"over the limit, but with too few rows to tell it from chance: {shown}")
    unseen = [
        each.name
        for each in found.attributes
        if len(each.groups) < 2 or any(measure not in group.gaps for owner, group in pairs if owner is each)
    ]
    if unseen:
        return rule.skip(f"some groups of {listed(unseen)} have too few rows to be compared")
    shares = {each.name: [group.unscored for group in each.groups] for each in found.attributes}
    if uneven := [name for name, each in shares.items() if max(each) - min(each) > MOST_UNSCORED_GAP]:
        return rule.skip(f"the groups by {listed(uneven)} differ in how many of their rows have no score")
    return rule.judge(True, f"each of {len(pairs)} comparisons is within the limit", limit)
