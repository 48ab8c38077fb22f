"""Which groups are named, and what a passed comparison of them means."""

import numpy as np
import pytest

import riskdossier
from riskdossier.report import wording
from support import checks_of, gather, payments, settings

TABLE = payments(30_000)


def by_segment(tmp_path, segment, table=TABLE, **more):
    options = {"train": False, "scores": {"new": "new"}} | more
    data = {"segments": ["segment"], "exclude": ["segment", "old"]}
    record, _ = gather(settings(tmp_path, table.assign(segment=segment), data=data, **options))
    return record, {each.name: each for each in record.diagnostics.segments["segment"]}


@pytest.mark.parametrize("sharing", [1, 2])
def test_a_segment_that_stands_for_customers_names_none(tmp_path, sharing):
    number = TABLE.index % 40
    record, slices = by_segment(
        tmp_path, [f"Holder {each // sharing}" for each in number], TABLE.assign(customer=number)
    )
    assert "Holder" not in record.model_dump_json() and [each.rows for each in slices.values()] == [
        record.windows["holdout"].rows
    ]
    assert checks_of(record)["segments.weak"].status == "not_assessed"


def test_one_large_customer_among_true_segments_and_a_coarse_entity(tmp_path):
    large = TABLE.index % 10 == 0
    table = TABLE.assign(customer=TABLE.customer.mask(large, "large"))
    assert not {"Holder"} & set(by_segment(tmp_path, TABLE.channel.mask(large, "Holder"), table)[1])
    issuers = TABLE.assign(customer=TABLE.index % 3)
    assert set(by_segment(tmp_path, TABLE.channel, issuers)[1]) == {"web", "shop", "app"}


def test_a_few_stray_rows_hide_no_large_group(tmp_path):
    record, slices = by_segment(tmp_path, TABLE.channel.mask(TABLE.index > 29_996, "kiosk"))
    assert set(slices) == {"web", "shop", "app"} and "kiosk" not in record.model_dump_json()
    assert wording.slice_name(slices["app"]) == "app, with 3 rows of smaller groups"
    assert sum(each.rows for each in slices.values()) == record.windows["holdout"].rows


def test_the_smallest_of_thirty_groups_is_judged_by_itself(tmp_path):
    group = np.where(TABLE.index % 300 == 29, 0, TABLE.index % 30)
    table = TABLE.assign(new=TABLE.new.mask(group == 29, 1e-4))
    record, slices = by_segment(tmp_path, group, table)
    assert len(slices) == 30 and min(slices.values(), key=lambda each: each.rows).name == "29" and slices["29"].weak
    assert checks_of(record)["segments.weak"].status == "failed"


def test_a_pool_with_many_of_the_positives_is_no_pass(tmp_path):
    record, slices = by_segment(
        tmp_path, TABLE.channel.mask(TABLE.index % 3 == 0, (TABLE.index % 150).astype(str).values)
    )
    assert wording.slice_name(list(slices.values())[-1]) == "(50 other groups, pooled)"
    for name in ("segments.weak", "segments.false-alarms"):
        assert checks_of(record)[name].status == "not_assessed" and "pooled" in checks_of(record)[name].observed


def test_a_word_among_a_segments_measurements_is_refused(tmp_path):
    with pytest.raises(riskdossier.InputError, match="'pending' among numbers"):
        by_segment(tmp_path, TABLE.amount.astype(str).mask(TABLE.index == 7, "pending"))


def test_lower_recall_that_the_scores_foresaw_still_warns(tmp_path):
    """The score is the true probability, and it catches less where `a` is low."""
    record, slices = by_segment(tmp_path, np.where(TABLE.a > 1.2, "risky", "calm"))
    check, calm = checks_of(record)["segments.weak"], slices["calm"]
    assert calm.recall.high < calm.others_recall.low - 0.1 and calm.lower and not calm.weak
    assert (
        check.status == "warning"
        and "'calm', with 160 frauds: recall" in check.observed
        and "against" in check.observed
    )


def test_a_numeric_segment_of_sixteen_digits(tmp_path):
    _, slices = by_segment(tmp_path, 4_000_000_000_000_000 + TABLE.index % 997)
    assert len(slices) == 5 and all(each.rows > 600 for each in slices.values())


@pytest.mark.parametrize(
    ("shift", "rows", "words"),
    [
        (0.62, 30_000, "below the policy's floor"),
        (0.6, 3000, "possibly below the policy's floor"),
        (0.0, 30_000, "no better than chance"),
    ],
)
def test_chance_is_named_only_where_the_interval_reaches_it(tmp_path, shift, rows, words):
    table = payments(rows)
    table["new"] = shift * table.fraud + np.random.default_rng(3).normal(size=rows)
    record, _ = gather(
        settings(tmp_path, table, train=False, scores={"new": "new"}, policy={"criteria": {"min_lift": 9}})
    )
    assert wording.verdict(record)[0] == f"new is {words}." and record.findings[0].title == f"The model is {words}"
    assert (record.subject.holdout.roc_auc.low <= 0.5) == ("chance" in words)


@pytest.mark.parametrize(
    "policy",
    [
        {"severities": {"drift.feature": "high"}},
        {"waivers": [{"finding": "drift.feature", "owner": "o", "reason": "r", "expires": "2999-01-01"}]},
    ],
)
def test_a_policy_names_only_checks_that_exist(tmp_path, policy):
    with pytest.raises(riskdossier.InputError, match=r"no check 'drift.feature'. Did you mean 'drift.features'"):
        riskdossier.check(settings(tmp_path, policy=policy, embeddings={}))


@pytest.mark.parametrize("placeholder", [None, "UNKNOWN"])
@pytest.mark.parametrize("share", [0.15, 0.6])
def test_rows_with_no_customer_do_not_unmask_the_others(tmp_path, placeholder, share):
    number = TABLE.index.to_series() % 12
    customer = number.map("C{}".format).mask(np.random.default_rng(1).random(len(TABLE)) < share, placeholder)
    record, _ = by_segment(tmp_path, number.map("Holder {}".format), TABLE.assign(customer=customer))
    assert "Holder" not in record.model_dump_json()
