"""The criteria on a credit model's grades."""

from collections.abc import Iterator
from dataclasses import replace

from ...core.text import count, fixed, interval, percent
from ...evidence.record.credit import Grade, Grades
from ...evidence.record.judgements import Check
from ..analysis import AnalysisInputs
from ..descriptions import described_default_rate
from ..rule import OFF, Rule
from ..statistics.intervals import ALPHA
from ._slices import first_few

IN_PART = ", and one of the small grades in it fails by itself"
MOST_UNGRADED = 0.05
DEFAULT_RATE = Rule(
    "grades.default-rate",
    "Each grade's default rate agrees with its PD",
    "Some grades default more often than their PD says",
    "Recalibrate those grades. The test takes defaults as independent, so first ask whether one shock explains it.",
)
ORDER = Rule(
    "grades.order",
    "Default rates rise from the safest grade to the riskiest",
    "A safer grade defaults more often than a riskier one",
    "Review the boundaries of those grades, and any overrides into them.",
    "medium",
)
CONCENTRATION = Rule(
    "grades.concentration",
    "Obligors are spread over the grades",
    "Obligors are concentrated in a few grades",
    "Split the largest grades, or show that risk is even within them.",
    "medium",
)
MIX = Rule(
    "grades.mix",
    "The mix of grades held",
    "The mix of grades moved",
    "Find out whether the book or the model's inputs changed.",
    "medium",
)
COVERAGE = Rule(
    "grades.coverage",
    "Nearly every obligor has a grade",
    "Many obligors have no grade",
    "Grade them. The tests by grade say nothing about these obligors.",
    "medium",
)
RULES = (DEFAULT_RATE, ORDER, CONCENTRATION, MIX, COVERAGE)


def judge(found: Grades | None, inputs: AnalysisInputs) -> Iterator[Check]:
    if not inputs.is_credit:
        return
    if not found:
        yield DEFAULT_RATE.skip("neither `data.grade` nor `master_scale` is given")
        return
    rows = found.ungraded + sum(each.obligors for each in found.grades)
    observed = f"{count(found.ungraded)} of {count(rows)} obligors in the holdout have no grade, or no PD"
    yield COVERAGE.judge(found.ungraded <= MOST_UNGRADED * rows, observed, percent(MOST_UNGRADED))
    if found.grades:
        yield from (_default_rates(found, inputs), _order(found), _concentration(found, inputs), _mix(found, inputs))


def _default_rates(found: Grades, inputs: AnalysisInputs) -> Check:
    if found.pd_source == "calibrated here":
        return DEFAULT_RATE.skip("the score is no PD, and `master_scale` gives no `pd`")
    tolerance, rule = inputs.limits.calibration_tolerance, DEFAULT_RATE
    limit = (
        f"Jeffreys' test at {percent(ALPHA)}, adjusted for the number of grades; high beyond a factor of {tolerance:g}"
    )
    flagged = [each for each in found.grades if each.too_low]
    if flagged and all(
        each.default_rate.value <= tolerance * each.mean_pd and not each.part_too_low for each in flagged
    ):
        rule = replace(rule, severity="medium")
    if not flagged:
        flagged = [
            each for each in found.grades if each.too_high and each.mean_pd > tolerance * each.default_rate.value
        ]
        rule = replace(
            rule, breach="Some grades default less often than their PD says", severity="low", on_breach="warning"
        )
    shown = flagged or [min(found.grades, key=lambda each: each.jeffreys)]
    observed = first_few(
        [f"grade {described_default_rate(each)}{IN_PART if each.part_too_low else ''}" for each in shown]
    )
    return rule.judge(not flagged, observed if flagged else f"the closest to the limit: {observed}", limit)


def _order(found: Grades) -> Check:
    if len(found.grades) < 2:
        return ORDER.skip("only one grade has enough obligors")
    rates = {each.name: percent(each.default_rate.value) for each in found.grades}
    shown = [
        f"grade {each.safer} defaults at {rates[each.safer]}, against {rates[each.riskier]} in grade {each.riskier}"
        for each in found.reversals
    ]
    if not shown and found.gini and found.gini.low <= 0:
        flat = replace(ORDER, breach="The grades do not tell safe obligors from risky ones", severity="high")
        return flat.judge(False, f"the grades' own Gini is {interval(found.gini)}, where chance gives 0", "above 0")
    observed = first_few(shown) or f"no two of the {len(rates)} grades are clearly out of order"
    return ORDER.judge(not shown, observed, "no reversal beyond noise")


def _concentration(found: Grades, inputs: AnalysisInputs) -> Check:
    if (most := inputs.limits.grade_herfindahl) is None:
        return CONCENTRATION.skip(OFF)
    largest = max(found.grades, key=lambda each: each.share)
    observed = (
        f"grade {largest.name} holds {percent(largest.share)}; the Herfindahl index is {fixed(found.herfindahl, 2)}"
    )
    return CONCENTRATION.judge(found.herfindahl <= most, observed, f"an index of {most:g}")


def _mix(found: Grades, inputs: AnalysisInputs) -> Check:
    most = inputs.limits.grade_psi
    if most is None or not (found.mix_psi or any(each.share_before for each in found.grades)):
        return MIX.skip(OFF if most is None else "the calibration window has no grades")
    moved: Grade = max(found.grades, key=lambda each: abs(each.share - each.share_before))
    observed = (
        f"grade {moved.name} holds {percent(moved.share)} of the holdout, against {percent(moved.share_before)} of the "
        f"calibration window (PSI {fixed(found.mix_psi, 2)})"
    )
    return MIX.judge(not (found.mix_psi > most and found.mix_beyond_noise), observed, f"PSI {most:g}, beyond noise")
