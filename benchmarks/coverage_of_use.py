"""Coverage of Gini, KS, the fairness ratios and net benefit: `python benchmarks/coverage_of_use.py`.

Scores are binormal at 4% prevalence, so every true value has a closed form. A third of the entities are a group whose
scores are higher. With clusters, an entity has four rows and half of a score's variance, and a third of the entities
have all the positives. Amounts are log-normal.
"""

import numpy as np
from scipy.special import ndtr

from riskdossier.evidence.record.base import Estimate
from riskdossier.validation.statistics.intervals import ratio_of, share, subset
from riskdossier.validation.statistics.ranking import Bootstrap, auc_spread
from riskdossier.validation.statistics.totals import total

PREVALENCE, SEPARATION, CUT = 0.04, 1.2, 1.0
GROUP_SHARE, GROUP_SHIFT = 1 / 3, 0.3
ROWS_AN_ENTITY, AMOUNT_SIGMA, REVIEW = 4, 1.0, 0.05


def truths(rows: int) -> dict[str, float]:
    def alerted(positive: bool, shift: float) -> float:
        return float(ndtr(SEPARATION * positive + shift - CUT))

    def favourable(shift: float) -> float:
        return 1 - PREVALENCE * alerted(True, shift) - (1 - PREVALENCE) * alerted(False, shift)

    auc = float(ndtr(SEPARATION / 2**0.5))
    avoided = PREVALENCE * alerted(True, 0) * np.exp(AMOUNT_SIGMA**2 / 2)
    return {
        "Gini": 2 * auc - 1,
        "KS": float(2 * ndtr(SEPARATION / 2) - 1),
        "DeLong's AUC": auc,
        "adverse impact": favourable(GROUP_SHIFT) / favourable(0),
        "false-alarm ratio": alerted(False, GROUP_SHIFT) / alerted(False, 0),
        "miss ratio": (1 - alerted(True, GROUP_SHIFT)) / (1 - alerted(True, 0)),
        "net benefit": rows * (avoided - REVIEW * (1 - favourable(0))),
    }


def estimates(rows: int, clustered: bool, random: np.random.Generator) -> dict[str, Estimate | None]:
    entity = np.arange(rows) // (ROWS_AN_ENTITY if clustered else 1)
    entities, weight = entity.max() + 1, np.ones(rows)
    prone = 3 * (random.random(entities) < 1 / 3)[entity] if clustered else 1
    positive, member = random.random(rows) < PREVALENCE * prone, (random.random(entities) < GROUP_SHARE)[entity]
    score = SEPARATION * positive + (random.normal(size=rows) + random.normal(size=entities)[entity]) / 2**0.5
    clusterings = [None, entity] if clustered else [None]
    _, auc, ks = Bootstrap(positive, weight, clusterings, int(random.integers(2**31)), 250).rank_with_ks(score)
    alert = score + GROUP_SHIFT * member >= CUT

    def ratio(hit: np.ndarray, among: np.ndarray) -> Estimate | None:
        sides = (among & member, among & ~member)
        top, bottom = (share(hit[each], weight[each], subset(clusterings, each)) for each in sides)
        return ratio_of(top, bottom) if top and bottom else None

    acted = np.flatnonzero(score >= CUT)
    benefit = (positive * random.lognormal(0, AMOUNT_SIGMA, rows) - REVIEW)[acted]
    return {
        "Gini": auc.spread.share().gini,
        "KS": ks.share_of_a_maximum,
        "DeLong's AUC": auc_spread(positive, score, weight, clusterings).share(),
        "adverse impact": ratio(~alert, weight > 0),
        "false-alarm ratio": ratio(alert, ~positive),
        "miss ratio": ratio(~alert, positive),
        "net benefit": total(benefit, subset(clusterings, acted), [rows, entities][: len(clusterings)]),
    }


def coverage(positives: int, clustered: bool, *, repeats: int) -> dict[str, float]:
    """Among the holdouts in which a figure is defined."""
    rows, random = round(positives / PREVALENCE), np.random.default_rng([positives, clustered])
    drawn = [estimates(rows, clustered, random) for _ in range(repeats)]
    return {
        name: float(np.mean([found.low <= truth <= found.high for each in drawn if (found := each[name])]))
        for name, truth in truths(rows).items()
    }


if __name__ == "__main__":
    for size in (30, 75, 500):
        for in_clusters in (False, True):
            shown = ", ".join(f"{name} {each:.1%}" for name, each in coverage(size, in_clusters, repeats=1000).items())
            print(f"{size:3} positives, {'clustered' if in_clusters else 'independent'}: {shown}", flush=True)
