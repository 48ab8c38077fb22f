"""What changed between two records, and whether the older one's policy calls for review again."""

from collections.abc import Callable, Iterator

from ...core.text import fixed, listed
from ...evidence.record import Assessment
from ...evidence.record.base import SEVERITIES
from ...evidence.record.judgements import Change, Changes, Finding, Trigger
from ..policy import Review, recorded_policy
from .bar import moved_bar
from .inputs import CAUSES, CHOSEN, changed_inputs
from .results import moved_results
from .threshold import earlier_threshold, queue_triggers

Scores = Callable[[], bytes] | None
"""Reads a dossier's restricted scores, if it has them."""


def compare(old: Assessment, new: Assessment, old_scores: Scores, new_scores: Scores) -> Changes:
    comparable, comparability = _comparability(old, new)
    bar, tightened = moved_bar(old, new)
    inputs = [*changed_inputs(old, new), *tightened]
    results, turnover = moved_results(old, new), None
    if comparable and results and old.subject and new.subject:
        if old_scores and new_scores:
            from .pairing import paired

            results, turnover, note = paired(old, new, old_scores(), new_scores(), results)
            comparability += note
        else:
            comparability += " Paired intervals need `restricted/` on both sides."
    findings = list(_findings(old, new))
    with_thresholds = old.has_threshold and new.has_threshold
    earlier, review = earlier_threshold(old, new, new_scores) if with_thresholds else None, []
    if bar or inputs or results or findings:
        rules = recorded_policy(old.policy).review
        review = list(_triggers(rules, old, new, bar, inputs))
        for trigger in queue_triggers(rules, old, new, earlier) if with_thresholds else ():
            review.append(trigger.replace(reason=new.model.words(trigger.reason)))
    return Changes(
        comparable=comparable,
        comparability=comparability,
        review=review,
        bar=bar,
        inputs=inputs,
        cause=_cause(old, new, inputs) if results else "",
        results=results,
        turnover=turnover,
        findings=findings,
        earlier_threshold=earlier,
    )


def _comparability(old: Assessment, new: Assessment) -> tuple[bool, str]:
    ids = {old.data.holdout_ids_digest, new.data.holdout_ids_digest} - {None}
    if old.data.holdout_digest == new.data.holdout_digest and len(ids) < 2:
        return True, "Both were judged on the same holdout rows and labels."
    sizes = [
        f"{each.rows:,} rows with {each.positives:,} positives"
        for each in (old.windows["holdout"], new.windows["holdout"])
    ]
    how = (
        f"{sizes[0]}, then {sizes[1]}"
        if sizes[0] != sizes[1]
        else "as many rows, but other ids, times, labels or weights"
    )
    return (
        False,
        f"The holdouts differ ({how}), so no paired claim is made: a change in a figure may come from the rows alone.",
    )


def _cause(old: Assessment, new: Assessment, inputs: list[Change]) -> str:
    if old.blocked or new.blocked:
        return f"A gate stopped the {'older' if old.blocked else 'newer'} run, which so has no results."
    topics = list(dict.fromkeys(change.topic for change in inputs if change.topic in CAUSES))
    if len(topics) > 1:
        return f"Several inputs changed ({listed(topics, 10)}), so no cause is named."
    return (
        f"Of the inputs that bear on results, only this changed: {topics[0]}."
        if topics
        else "No recorded input explains the change."
    )


def _standing(finding: Finding | None) -> str | None:
    if not finding:
        return None
    waived = ", waived" if finding.waived else ""
    columns = f" ({listed(finding.columns, 50)})" if finding.columns else ""
    return f"{finding.severity}{waived}: {finding.title}{columns}"


def _findings(old: Assessment, new: Assessment) -> Iterator[Change]:
    before, after = ({finding.id: finding for finding in each.findings} for each in (old, new))
    passed = {check.id for check in (*new.checks, *new.criteria) if check.status == "passed"}
    for name in before | after:
        one, other = before.get(name), after.get(name)
        if (
            one
            and other
            and (one.severity, one.waived, {*one.columns}) == (other.severity, other.waived, {*other.columns})
        ):
            continue
        topic = "new" if not one else "re-rated" if other else "closed" if name in passed else "no longer assessed"
        yield Change(topic=topic, item=name, old=_standing(one), new=_standing(other))


def _triggers(
    rules: Review, old: Assessment, new: Assessment, bar: list[Change], inputs: list[Change]
) -> Iterator[Trigger]:
    if rules.failed_gate and new.blocked:
        yield Trigger(rule="failed_gate", reason=f"{listed([check.id for check in new.blocked])} failed")
    if rules.moved_bar and bar:
        yield Trigger(rule="moved_bar", reason=f"the bar was moved: {listed([change.item for change in bar], 4)}")
    if rules.new_finding:
        severe = SEVERITIES[: SEVERITIES.index(rules.new_finding) + 1]
        known = {finding.id: finding for finding in old.findings if finding.severity in severe}
        fresh = [
            finding.id
            for finding in new.findings
            if finding.severity in severe and (finding.id not in known or known[finding.id].waived > finding.waived)
        ]
        if fresh:
            yield Trigger(rule="new_finding", reason=f"new severe findings: {listed(fresh)}")
    if rules.fall is not None and old.subject and new.subject:
        before, after = (each.holdout.compared(old.model.kind).value for each in (old.subject, new.subject))
        if before - after > rules.fall:
            fell = f"went from {fixed(before)} to {fixed(after)}, by over {rules.fall:g}"
            yield Trigger(rule="fall", reason=f"{old.model.words('average precision')} {fell}")
    for topic in rules.changes:
        if items := [
            f"from {change.old or 'none declared'} to {change.new or 'none declared'}"
            if topic == "candidate"
            else change.item
            for change in inputs
            if CHOSEN.get(change.topic, change.topic) == topic and (topic != "candidate" or new.models)
        ]:
            yield Trigger(rule="changes", reason=f"a change of {topic}: {listed(items, 4)}")
