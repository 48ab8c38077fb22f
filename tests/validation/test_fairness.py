"""Protected groups. The oracle is fairlearn, and the gaps are planted."""

import numpy as np
import pytest
from fairlearn import metrics
from scipy.special import expit, logit
from scipy.stats import contingency
from sklearn.metrics import roc_auc_score

import riskdossier
from coverage_of_use import coverage
from riskdossier import InputError
from support import checks_of, gather, lending, loans, quick_run

BOOK = loans()
LATER = BOOK.start >= "2023-01-01"
PROTECTED = {"sex": {"reference": "Male"}, "age": {"bands": [30, 50]}}
CUT = 0.06


def run(table, protected=PROTECTED, data=None, **more):
    return gather(lending(table, data={"protected": protected} | (data or {}), threshold={"value": CUT}, **more))[0]


def fairness_findings(record):
    return {each.id: each for each in record.findings if each.id.startswith("fairness.")}


def test_each_figure_equals_fairlearns_with_weights():
    table = BOOK.assign(weight=np.where(BOOK.bad, 1, np.random.default_rng(0).integers(1, 4, len(BOOK))))
    record, rows = run(table, data={"weight": "weight"}), table[LATER]
    rates = {
        "adverse_rate": metrics.selection_rate,
        "false_alarm_rate": metrics.false_positive_rate,
        "miss_rate": metrics.false_negative_rate,
    }
    weights = {name: {"sample_weight": rows.weight} for name in rates}
    expected = metrics.MetricFrame(
        metrics=rates,
        y_true=rows.bad,
        y_pred=(rows.pd >= CUT).astype(int),
        sensitive_features=rows.sex,
        sample_params=weights,
    ).by_group
    sex, age = record.fairness.attributes
    female = next(each for each in sex.groups if each.name == "female")
    for group in sex.groups:
        assert [getattr(group, name).value for name in rates] == pytest.approx(list(expected.loc[group.name]))
    ratios = expected.loc["female"] / expected.loc["male"]
    assert (female.false_alarm_ratio.value, female.miss_ratio.value) == pytest.approx(tuple(ratios[1:]))
    parity = metrics.demographic_parity_ratio(
        rows.bad, (rows.pd < CUT).astype(int), sensitive_features=rows.sex, sample_weight=rows.weight
    )
    assert min(female.adverse_impact.value, 1 / female.adverse_impact.value) == pytest.approx(parity)
    own = rows[rows.sex == "female"]
    assert female.observed_over_expected.value == pytest.approx(own.weight @ own.bad / (own.weight @ own.pd))
    sizes = {each.name: each.rows for each in age.groups}
    assert sizes["under 30"] == (rows.age < 30).sum() and sizes["50 and over"] == (rows.age >= 50).sum()
    assert (sex.reference, age.reference) == ("male", max(sizes, key=sizes.get))
    assert not {"sex", "age"} & {each.name for each in record.data.features}


def test_equal_groups_raise_no_finding_and_a_ratios_interval_is_scipys():
    record, rows = run(BOOK), BOOK[LATER]
    assert fairness_findings(record) == {} and checks_of(record)["fairness.adverse-impact"].status == "passed"
    found = next(each for each in record.fairness.attributes[0].groups if each.name == "female").adverse_impact
    counts = [(int((each.pd < CUT).sum()), len(each)) for _, each in rows.groupby("sex")]
    assert (found.low, found.high) == pytest.approx(
        contingency.relative_risk(*counts[0], *counts[1]).confidence_interval(), abs=2e-4
    )


@pytest.mark.parametrize("reference", ["male", "female"])
def test_a_bias_is_found_whichever_group_is_the_reference(reference):
    record = run(
        BOOK.assign(pd=expit(logit(BOOK.pd) + 1.2 * (BOOK.sex == "female"))), {"sex": {"reference": reference}}
    )
    found = fairness_findings(record)
    assert set(found) == {f"fairness.{name}" for name in ("adverse-impact", "false-alarms", "misses", "calibration")}
    assert found["fairness.adverse-impact"].severity == "high" and found["fairness.adverse-impact"].columns == ["sex"]
    for group in record.fairness.attributes[0].groups:
        assert f"{100 * group.adverse_rate.value:.1f}%" in found["fairness.adverse-impact"].evidence


def test_a_gap_within_noise_is_neither_a_finding_nor_a_pass():
    holdout = BOOK[LATER & (BOOK.bad == 0)]
    few = [*holdout[holdout.pd >= CUT].index[:16], *holdout[holdout.pd < CUT].index[:44]]
    record = run(BOOK.assign(sex=BOOK.sex.mask(BOOK.index.isin(few), "other")))
    check = checks_of(record)["fairness.false-alarms"]
    assert check.status == "not_assessed" and "over the limit, but with too few rows" in check.observed


def test_a_small_group_is_never_named_and_never_passed_as_the_reference():
    table = BOOK.assign(sex=BOOK.sex.mask(BOOK.index >= len(BOOK) - 20, "RAREGROUP"))
    assert b"RAREGROUP" not in run(table).to_bytes()
    record = run(table, {"sex": {"reference": "raregroup"}})
    assert record.fairness.attributes[0].reference is None
    assert {each.status for each in record.criteria if each.id.startswith("fairness.")} == {"not_assessed"}


def test_a_feature_that_stands_in_is_found_even_among_many_categories():
    random, female = np.random.default_rng(0), BOOK.sex == "female"
    district = 2 * random.integers(100, size=len(BOOK)) + (female ^ (random.random(len(BOOK)) < 0.1))
    table = BOOK.assign(district=[f"D{each}" for each in district], height=random.normal(-1.5 * female))
    record = run(table)
    found = {each.feature: each.auc.value for each in record.proxies.features if each.attribute == "sex"}
    assert fairness_findings(record)["fairness.proxies"].columns == ["district", "height"]
    assert found["district"] == pytest.approx(0.9, abs=0.02)
    assert found["height"] == pytest.approx(roc_auc_score(female[LATER], -table.height[LATER]), abs=0.01)


def test_an_attribute_whose_groups_were_not_compared_passes_no_test_of_proxies():
    assert checks_of(run(BOOK, {"sex": {}}))["fairness.proxies"].status == "passed"
    table = BOOK.assign(faith=np.where(np.arange(len(BOOK)) % 1000, "most", "few"))
    check = checks_of(run(table, {"sex": {}, "faith": {}}))["fairness.proxies"]
    assert check.status == "not_assessed" and "faith" in check.observed


def test_a_model_that_reads_the_attribute_gets_a_high_finding():
    def model(rows):
        return expit(-3 + 0.5 * rows["debt"].to_numpy(float) + 0.001 * rows["age"].to_numpy(float))

    record = run(BOOK, models={"own": {"path": model, "features": ["debt", "age"]}})
    assert (fairness_findings(record)["fairness.inputs"].severity, checks_of(record)["fairness.inputs"].columns) == (
        "high",
        ["age"],
    )


@pytest.mark.parametrize(
    ("protected", "message"),
    [
        ({"sex": {"reference": "man"}}, "no row is in the group 'man'"),
        ({"age": {"bands": [50, 30]}}, "rising"),
        ({"sex": {"bands": [1]}}, "sex"),
        (["loan"], "never an id"),
        ("gender", "gender"),
    ],
)
def test_an_attribute_that_cannot_be_used_is_refused(protected, message):
    with pytest.raises(InputError, match=message):
        run(BOOK, protected)


def test_dropping_an_attribute_moves_the_bar(tmp_path):
    old, new = (
        quick_run(lending(BOOK, data={"protected": names}), tmp_path / name).path
        for name, names in (("old", ["sex", "age"]), ("new", ["sex"]))
    )
    assert "data.protected.age" in [each.item for each in riskdossier.diff(old, new).changes.bar]
    assert riskdossier.verify(old, recompute=True).ok


def test_the_intervals_cover():
    """Quick, so the bounds are wider than those of the benchmark."""
    assert all(0.9 <= each <= 0.99 for each in coverage(75, True, repeats=200).values())


def test_a_group_too_small_to_name_is_still_compared():
    rows = BOOK[LATER & (BOOK.pd >= CUT)].index[:40]
    record = run(BOOK.assign(sex=BOOK.sex.mask(BOOK.index.isin(rows), "RAREGROUP")))
    assert "too small to be named" in fairness_findings(record)["fairness.adverse-impact"].evidence
    assert b"RAREGROUP" not in record.to_bytes()


def test_scores_that_are_noise_for_one_group_are_found():
    female = BOOK.sex == "female"
    table = BOOK.assign(pd=BOOK.pd.mask(female, np.random.default_rng(0).permutation(BOOK.pd)))
    record, rows = run(table), table[LATER & female]
    group = next(each for each in record.fairness.attributes[0].groups if each.name == "female")
    assert group.roc_auc.value == pytest.approx(roc_auc_score(rows.bad, rows.pd))
    assert fairness_findings(record)["fairness.ranking"].columns == ["sex"]


def test_groups_that_go_unscored_unevenly_do_not_pass():
    table = BOOK.assign(pd=BOOK.pd.mask((BOOK.sex == "female") & (BOOK.index % 15 == 0), -1))
    record = run(table, scores={"new": {"column": "pd", "special": [-1]}}, higher_is_safer=[])
    assert "have no score" in checks_of(record)["fairness.adverse-impact"].observed
