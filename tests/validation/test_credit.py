"""Credit models. The oracles are scipy, scikit-learn and pandas; the faults are planted."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score, roc_curve

import riskdossier
from riskdossier import InputError
from riskdossier.api.steps import follow_up
from riskdossier.core.natural_order import natural_order
from riskdossier.validation.statistics.credit import effective_counts, holm
from riskdossier.validation.statistics.ranking import Bootstrap, auc_spread
from support import BOTH_CLASSES, RATINGS, checks_of, cli, gather, lending, loans, quick_run, rewrite

BOOK = loans()
HOLDOUT = BOOK[BOOK.start >= "2023-01-01"]


@pytest.fixture(scope="module")
def record():
    return gather(lending(BOOK, data={"grade": "rating", "segments": ["rating"]}))[0]


def statuses(record, prefix):
    return {name: each.status for name, each in checks_of(record).items() if name.startswith(prefix)}


def findings(table, **more):
    return {each.id: each for each in gather(lending(table, **more))[0].findings}


@given(BOTH_CLASSES)
def test_ks_and_delongs_auc_equal_scikit_learns_with_ties_and_weights(rows):
    positive, score, weight = rows
    false_alarms, recall, _ = roc_curve(positive, score, sample_weight=weight)
    ks = Bootstrap(positive, weight, size=2).rank_with_ks(score)[2].value
    assert ks == pytest.approx(np.abs(recall - false_alarms).max(), abs=1e-9)
    auc = auc_spread(positive, score, weight, [None]).value
    assert auc == pytest.approx(roc_auc_score(positive, score, sample_weight=weight), abs=1e-9)


def test_delongs_error_by_hand():
    rows = HOLDOUT[:1500]
    bad, good = (rows.points[rows.bad == label].to_numpy() for label in (1, 0))
    wins = (bad[:, None] > good) + (bad[:, None] == good) / 2
    expected = np.sqrt(wins.mean(1).var() / len(bad) + wins.mean(0).var() / len(good))
    found = auc_spread(rows.bad.to_numpy() == 1, rows.points.to_numpy(), np.ones(len(rows)), [None])
    assert found.errors[0] == pytest.approx(expected)


def test_gini_is_the_compared_figure(record):
    gini = {
        name: 2 * roc_auc_score(HOLDOUT.bad, each) - 1 for name, each in (("new", HOLDOUT.pd), ("old", -HOLDOUT.points))
    }
    figures = record.models["new"].holdout
    assert figures.gini.value == pytest.approx(gini["new"]) and figures.gini.low < gini["new"] < figures.gini.high
    assert figures.ks.value == pytest.approx(stats.ks_2samp(*(each.pd for _, each in HOLDOUT.groupby("bad"))).statistic)
    assert record.comparison.difference.value == pytest.approx(gini["new"] - gini["old"])
    assert record.comparison.verdict == "better" and record.findings == []
    earlier = BOOK[BOOK.start < "2022-01-01"]
    assert record.development.windows[0].roc_auc.value == pytest.approx(roc_auc_score(earlier.bad, earlier.pd))


def test_each_grade_equals_scipys_tests(record):
    assert [each.name for each in record.grades.grades] == list(RATINGS)
    for grade in record.grades.grades:
        rows = HOLDOUT[HOLDOUT.rating == grade.name]
        size, defaults, mean = len(rows), rows.bad.sum(), rows.pd.mean()
        assert (grade.obligors, grade.defaults, grade.mean_pd) == (size, defaults, pytest.approx(mean))
        assert grade.jeffreys == pytest.approx(stats.beta.cdf(mean, defaults + 0.5, size - defaults + 0.5))
        assert grade.binomial == pytest.approx(stats.binomtest(defaults, size, mean, alternative="greater").pvalue)
    mixes = [
        each.rating.value_counts(normalize=True).sort_index() for each in (HOLDOUT, BOOK[BOOK.start.dt.year == 2022])
    ]
    assert record.grades.herfindahl == pytest.approx((mixes[0] ** 2).sum())
    assert record.grades.mix_psi == pytest.approx(stats.entropy(*mixes) + stats.entropy(*mixes[::-1]), rel=0.02)
    assert set(statuses(record, "grades.").values()) == {"passed"} and record.diagnostics.segments == {}


@given(st.lists(st.floats(0, 1), min_size=1, max_size=9), st.floats(0.001, 0.99))
def test_holm_rejects_what_the_step_down_test_does(p_values, level):
    rejected = 0
    while rejected < len(p_values) and sorted(p_values)[rejected] * (len(p_values) - rejected) <= level:
        rejected += 1
    assert (holm(np.array(p_values)) <= level).sum() == rejected


def test_a_down_sampled_grade_counts_for_about_its_real_defaults():
    positive = np.arange(1020) < 20
    defaults, obligors = effective_counts(positive, np.where(positive, 1.0, 10.0))
    assert 19 < defaults < 20 and defaults / obligors == pytest.approx(20 / 10_020)


def test_rows_that_repeat_an_obligor_do_not_count_as_more_evidence(record):
    copies = pd.concat([BOOK.assign(noise=np.random.default_rng(at).normal(size=len(BOOK))) for at in range(3)])
    config = lending(
        copies.assign(obligor=copies.loan, loan=np.arange(len(copies))), data={"grade": "rating", "entities": "obligor"}
    )
    found = gather(config)[0].grades
    assert found.design_effect == pytest.approx(3)
    assert [each.jeffreys for each in found.grades] == pytest.approx([each.jeffreys for each in record.grades.grades])


def test_information_values_and_vintages_equal_those_by_hand(record):
    counts = pd.crosstab(HOLDOUT.home, HOLDOUT.bad)
    home = next(each for each in record.profiles.features if each.name == "home")
    assert home.holdout_information_value == pytest.approx(
        stats.entropy(counts[0], counts[1]) + stats.entropy(counts[1], counts[0])
    )
    later = BOOK[BOOK.start >= "2022-01-01"]
    expected = later.groupby(later.start.dt.to_period("Q").dt.strftime("%Y Q%q"))[["bad", "pd"]].mean()
    found = {each.name: [each.default_rate.value, each.mean_pd] for each in record.vintages.vintages}
    assert list(found) == list(expected.index) and np.allclose(list(found.values()), expected)
    assert [each.name for each in record.diagnostics.periods] == ["2023 Q1", "2023 Q2", "2023 Q3", "2023 Q4"]


def with_more_defaults(rows, share):
    return BOOK.assign(bad=BOOK.bad | (rows & (np.random.default_rng(1).random(len(BOOK)) < share)))


def test_one_grade_whose_pd_is_too_low_is_found_and_placed():
    found = findings(with_more_defaults(BOOK.rating == "AA", 0.05), data={"grade": "rating"})
    assert found["grades.default-rate"].severity == "high" and found["grades.default-rate"].evidence.startswith(
        "grade AA defaults at"
    )
    assert found["grades.order"].evidence.startswith("grade AA defaults at")


def test_a_bad_vintage_is_found():
    found = findings(with_more_defaults(BOOK.start >= "2023-10-01", 0.04))
    assert found["calibration.vintages"].evidence.startswith("vintage 2023 Q4 defaults at")


def test_a_crowded_a_shifted_and_a_patchy_scale_are_found():
    later = BOOK.start >= "2023-01-01"
    rating = BOOK.rating.mask(later & BOOK.rating.isin(["A", "BBB", "BB"]), "BBB").mask(BOOK.index % 10 == 0)
    found = findings(BOOK.assign(rating=rating), data={"grade": "rating"})
    assert {"grades.concentration", "grades.mix", "grades.coverage"} <= set(found)


def test_a_master_scale_cuts_the_pd_and_its_own_pds_are_what_is_tested(record):
    scale = {name: {"up_to": bound} for name, bound in RATINGS.items()}
    cut = gather(lending(BOOK, master_scale=scale))[0].grades.grades
    assert [each.default_rate for each in cut] == [each.default_rate for each in record.grades.grades]
    halved = {each.name: scale[each.name] | {"pd": each.mean_pd / 2} for each in record.grades.grades}
    assert set(findings(BOOK, master_scale=halved)) == {"grades.default-rate"}


def test_a_small_grade_joins_its_neighbour():
    table = BOOK.assign(rating=BOOK.rating.mask(BOOK.pd > 0.6, "CCC"))
    found = gather(lending(table, data={"grade": "rating"}))[0].grades.grades
    assert found[-1].name == "B to CCC" and sum(each.obligors for each in found) == len(HOLDOUT)


def test_a_score_that_is_no_pd_passes_no_back_test():
    record = gather(lending(BOOK, data={"grade": "rating"}, comparison={"candidate": "old", "incumbent": "new"}))[0]
    assert {checks_of(record)[name].status for name in ("grades.default-rate", "calibration.vintages")} == {
        "not_assessed"
    }


def test_a_weak_model_is_not_saved_by_its_lift_and_its_fall_since_development_is_found():
    noise = np.random.default_rng(2).normal(0, 1.7, len(BOOK)) * (BOOK.start >= "2022-01-01")
    record = gather(lending(BOOK.assign(pd=expit(logit(BOOK.pd) + noise))))[0]
    assert record.subject.holdout.average_precision.low > 1.5 * record.windows["holdout"].prevalence
    assert {"performance.skill", "stability.development"} <= {each.id for each in record.findings}


def test_there_is_a_cut_off_only_if_one_is_given(record):
    assert statuses(record, "threshold.") == {} and record.diagnostics.periods[0].recall is None
    with_one = gather(lending(BOOK, threshold={"alert_rate": 0.1}))[0]
    assert statuses(with_one, "threshold.") == {"threshold.target": "passed", "threshold.workload": "passed"}
    assert "alert" not in " ".join(f"{each.title} {each.observed} {each.limit}" for each in with_one.criteria)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": {"id": "m"}, "data": {"grade": "rating"}}, "model.kind: credit"),
        ({"master_scale": {"A": {"up_to": 0.1}, "B": {"up_to": 0.05}}}, "safest grade first"),
        ({"master_scale": {"A": {"pd": 0.1}}}, "up_to"),
        ({"master_scale": {"A": {"pd": 0.1}, "B": {}}, "data": {"grade": "rating"}}, "every grade"),
        ({"master_scale": {"A": {}}, "data": {"grade": "rating"}}, "lacks 'AA'"),
        ({"data": {"grade": "income"}}, "at most 50"),
        ({"data": {"grade": "loan"}}, "never an id"),
    ],
)
def test_a_scale_that_cannot_be_used_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        gather(lending(BOOK, **change))


@pytest.mark.parametrize(
    "names",
    [
        ["AAA", "AA+", "AA", "AA-", "A", "BBB+", "BB", "CCC", "D"],
        ["Aaa", "Aa1", "Aa2", "A1", "Baa1", "Ba3", "B1"],
        ["1", "2+", "2", "2-", "9", "10", "11"],
        ["R1", "R2", "R10"],
        ["under -5", "-5 to under 2.5", "2.5 to under 1e+06", "1e+06 and over"],
        ["<18", "18-25", "26-40", "1,000+"],
    ],
)
def test_natural_order(names):
    assert natural_order(sorted(names)) == names == natural_order(names[::-1])
    assert natural_order([*names, "north"]) is None


def test_diff_and_recompute_go_by_gini(tmp_path):
    config = {"data": {"grade": "rating"}}
    old = quick_run(lending(BOOK, **config), tmp_path / "old").path
    blurred = BOOK.assign(pd=expit(logit(BOOK.pd) + np.random.default_rng(3).normal(0, 0.6, len(BOOK))))
    new = quick_run(lending(blurred), tmp_path / "new").path
    changes = riskdossier.diff(old, new).changes
    fall = 2 * (roc_auc_score(HOLDOUT.bad, blurred.pd[HOLDOUT.index]) - roc_auc_score(HOLDOUT.bad, HOLDOUT.pd))
    assert (changes.results[0].figure, changes.results[0].paired.value) == ("Gini", pytest.approx(fall))
    assert any(each.reason.startswith("Gini went from") for each in changes.review)
    assert "data.grade" in [each.item for each in changes.bar] and changes.earlier_threshold is changes.turnover is None
    assert riskdossier.verify(old, recompute=True).ok
    rewrite(old, lambda record: record["results"]["grades"]["grades"][0].update(jeffreys=0.999))
    assert "results.grades.grades[0].jeffreys" in cli("verify", old, "--recompute")[1]


def test_monitoring_watches_gini_and_no_invented_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(follow_up, "report_documents", lambda *_: {"report.pdf": b"%PDF"})
    validated = quick_run(lending(BOOK), tmp_path / "validated").path
    later = loans(8000, seed=5, start="2024-01-01", days=366).assign(loan=lambda table: table.loan + 10**6)
    quiet = riskdossier.monitor(validated, later, tmp_path / "quiet", period="quarter").record
    first = later[later.start < "2024-04-01"]
    assert quiet.findings == [] and quiet.periods[0].gini == pytest.approx(2 * roc_auc_score(first.bad, first.pd) - 1)
    assert not {"alert-rate", "recall", "precision", "average-precision"} & {each.id for each in quiet.signals}
    assert quiet.model.threshold is quiet.periods[0].recall is None
    # The same scores, half of them dealt to other loans: only the ranking is worse.
    rows = later.index[(later.start >= "2024-07-01") & (later.index % 2 == 0)]
    later.loc[rows, "pd"] = np.random.default_rng(0).permutation(later.pd[rows])
    fallen = riskdossier.monitor(validated, later, tmp_path / "fallen", period="quarter").record
    assert [each.title for each in fallen.findings] == ["Gini fell"] and fallen.status == "red"
    assert [each.status for each in fallen.periods[:2]] == ["green", "green"]


def test_a_model_with_no_cut_off_decides_nothing_in_use(tmp_path):
    config = lending(
        BOOK[::4], train=True, embeddings={}, tuning={"candidates": 1, "folds": 1}, windows={}, backtest=False
    )
    dossier = quick_run(config, tmp_path / "out").path
    scored = riskdossier.score(dossier, HOLDOUT, tmp_path / "scores.parquet", reasons=1)
    assert list(pd.read_parquet(scored.path)) == ["loan", "score", "reason_1"] and scored.alerts is None
    with pytest.raises(InputError, match="no cut-off"):
        riskdossier.load(dossier).predict(HOLDOUT)
    assert riskdossier.verify(dossier, recompute=True).ok


def test_grades_that_are_random_or_upside_down_are_found():
    shuffled = BOOK.assign(rating=np.random.default_rng(0).permutation(BOOK.rating))
    scale = {name: {"up_to": bound} for name, bound in RATINGS.items()}
    assert findings(shuffled, data={"grade": "rating"})["grades.order"].severity == "high"
    assert "grades.default-rate" in findings(shuffled, data={"grade": "rating"}, master_scale=scale)
    upside_down = BOOK.assign(rating=BOOK.rating.map(dict(zip(RATINGS, reversed(RATINGS), strict=True))))
    assert findings(upside_down, data={"grade": "rating"})["grades.order"].evidence.startswith("grade AA defaults")


def test_joining_hides_no_failed_grade_and_names_no_stray_value():
    top = HOLDOUT[HOLDOUT.rating == "AA"].index[:40]
    table = BOOK.assign(rating=BOOK.rating.mask(BOOK.index.isin(top), "AAA"), bad=BOOK.bad | BOOK.index.isin(top[:4]))
    table.loc[len(table) - 1, "rating"] = "CUSTOMER-4471"
    record = gather(lending(table, data={"grade": "rating"}))[0]
    assert (
        "fails by itself" in checks_of(record)["grades.default-rate"].observed and b"CUSTOMER" not in record.to_bytes()
    )
