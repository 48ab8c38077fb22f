"""Was the bar moved? A limit loosened, a check removed, a waiver added."""

import math
from collections.abc import Iterator
from typing import Any

from ...core.text import fixed
from ...evidence.record import Assessment
from ...evidence.record.base import SEVERITIES
from ...evidence.record.judgements import Change
from ..claims import claims
from ..policy import Review, direction, recorded_policy
from .exam import easier_exam
from .inputs import differences, flatten, model_source, shown


def moved_bar(old: Assessment, new: Assessment) -> tuple[list[Change], list[Change]]:
    """The changes that lower the bar, and the policy's other changes."""
    policies = [recorded_policy(each.policy) for each in (old, new)]
    before, after = (flatten({k: v for k, v in r.policy.values.items() if k != "waivers"}) for r in (old, new))
    lowered, others = [], []
    built_in = {check.id: check.severity for check in (*new.checks, *new.criteria, *old.checks, *old.criteria)}
    for change in differences("policy", before, after):
        default = None
        if change.item.startswith("severities."):
            default = built_in.get(change.item.removeprefix("severities."), "high")
        looser = direction(change.item)
        if looser is None:  # a later release's limit: it may have been loosened, unless it is new
            loosened = change.item in before
        else:
            loosened = looser.between(before.get(change.item, default), after.get(change.item, default))
        if loosened:
            lowered.append(change.replace(topic="loosened limit"))
        else:
            others.append(change)

    waivers = [
        {w: f"{w.owner}, until {w.expires}: {w.reason}" for w in side}
        for side in (policy.waivers for policy in policies)
    ]
    lowered += [
        Change(topic="new waiver", item=w.finding, old=None, new=text)
        for w, text in waivers[1].items()
        if w not in waivers[0]
    ]
    others += [
        Change(topic="policy", item=f"waiver of {w.finding}", old=text, new=None)
        for w, text in waivers[0].items()
        if w not in waivers[1]
    ]

    was, now = ({c.id: c for c in (*each.checks, *each.criteria) if c.status != "not_assessed"} for each in (old, new))
    if not new.blocked:  # a stopped run skips checks without anyone's having removed them
        lowered += [
            Change(topic="removed check", item=n, old=c.status, new="not assessed")
            for n, c in was.items()
            if n not in now
        ]
    if not old.blocked:
        others += [Change(topic="added check", item=n, old=None, new=c.status) for n, c in now.items() if n not in was]
    for name in (name for name in was if name in now and name.startswith(("expectations.", "environment."))):
        terms = [f"{check.title}: {check.limit}, rated {check.severity}" for check in (was[name], now[name])]
        reworded_only = (was[name].limit, was[name].severity) == (now[name].limit, now[name].severity)
        if name != "environment.device" and not reworded_only:
            lowered += differences("changed check", {name: terms[0]}, {name: terms[1]})

    expected = [flatten(each.config.get("directions")) for each in (old, new)]
    lowered += [each for each in differences("changed check", *expected) if each.old]
    lowered += _wider_tolerances(old, new)
    lowered += _changed_terms(old, new)

    if not (old.blocked or new.blocked):
        by_method, neutral = _changed_methods(old, new)
        lowered, others = lowered + by_method, others + neutral

    if old.diagnostics and new.diagnostics:
        for what, used, kept in (
            ("intervals that allow for", old.diagnostics.resampled_by, new.diagnostics.resampled_by),
            ("results by", old.diagnostics.segments, new.diagnostics.segments),
        ):
            lost = (column for column in used if column not in kept)
            lowered += [Change(topic="removed check", item=f"{what} {each}", old="given", new=None) for each in lost]
    if old.comparison and new.comparison:
        rivals = model_source(old, old.comparison.incumbent), model_source(new, new.comparison.incumbent)
        lowered += differences("changed incumbent", {"incumbent": rivals[0]}, {"incumbent": rivals[1]})
        lowered += _weaker_incumbent(old, new, policies[0].review)
    lowered += easier_exam(old, new, policies[0].review)
    one, other = (each.threshold_plan for each in (old, new))
    if not (old.has_threshold and new.has_threshold):
        eased = old.has_threshold
    elif other.value is not None or one.value is not None:
        eased = (one.value is None) != (other.value is None)  # between two values, the alerts decide
    elif one.alert_rate and other.alert_rate:
        eased = other.alert_rate > one.alert_rate
    else:
        eased = one.alert_rate != other.alert_rate or other.recall_target < one.recall_target
    if eased:
        lowered.append(Change(topic="loosened limit", item="threshold", old=old.threshold_rule, new=new.threshold_rule))
    return lowered, others


def _changed_terms(old: Assessment, new: Assessment) -> Iterator[Change]:
    """What the model is held to: its kind and tier, and any groups, grades and costs that the older run had."""
    yield from differences("changed check", {"model.kind": old.model.kind}, {"model.kind": new.model.kind})
    if recorded_policy(old.policy).tiers:
        yield from differences("changed check", {"model.tier": old.model.tier}, {"model.tier": new.model.tier})
    terms: list[dict[str, Any]] = []
    for config in (old.config, new.config):
        data: Any = config.get("data")
        blocks = {key: config.get(key) for key in ("costs", "master_scale")} | {"data.grade": data.get("grade")}
        blocks |= {f"data.protected.{name}": each for name, each in data.get("protected", {}).items()}
        terms.append({key: _in_one_line(block) for key, block in blocks.items() if block})
    yield from (each for each in differences("changed check", *terms) if each.old)


def _in_one_line(block: Any) -> str:
    return ", ".join(f"{key} {shown(value)}".strip() for key, value in flatten(block).items()) or "given"


def _wider_tolerances(old: Assessment, new: Assessment) -> Iterator[Change]:
    before, after = (flatten(each.config.get("models"), "models") for each in (old, new))
    for change in differences("loosened limit", before, after):
        if change.item.endswith(".tolerance") and after.get(change.item, 0) > before.get(change.item, math.inf):
            yield change


def _weaker_incumbent(old: Assessment, new: Assessment, rules: Review) -> Iterator[Change]:
    """The same name over other scores, on the same holdout. A trained one may fall a little by luck."""
    assert old.comparison and new.comparison
    name = old.comparison.incumbent
    if name != new.comparison.incumbent or old.data.holdout_digest != new.data.holdout_digest:
        return
    before, after = (each.models[name].holdout.compared(old.model.kind).value for each in (old, new))
    allowed = rules.fall if name in new.tuning else old.comparison.minimum_gain
    if allowed is not None and before - after > allowed:
        item = old.model.words("incumbent's average precision")
        yield Change(topic="changed incumbent", item=item, old=fixed(before), new=fixed(after))


def _changed_methods(old: Assessment, new: Assessment) -> tuple[list[Change], list[Change]]:
    """Analyses in another version: those under which a finding closed or became milder, and the rest."""
    before, after = claims(old), claims(new)
    ratings = {finding.id: SEVERITIES.index(finding.severity) for finding in new.findings}
    milder = {
        each.id for each in old.findings if ratings.get(each.id, len(SEVERITIES)) > SEVERITIES.index(each.severity)
    }
    eased, others = [], []
    for name in (name for name in before if name in after and before[name].version != after[name].version):
        change = Change(
            topic="method", item=name, old=f"version {before[name].version}", new=f"version {after[name].version}"
        )
        (eased if milder & set(before[name].criteria) else others).append(change)
    return eased, others
