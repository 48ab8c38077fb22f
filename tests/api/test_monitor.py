"""Monitoring alarms on planted changes, and on nothing else. The oracles are pandas and scikit-learn."""

import json
import shutil
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import riskdossier
from riskdossier import InputError
from riskdossier.api.steps import follow_up
from riskdossier.validation.monitoring import gates
from riskdossier.validation.monitoring.assessment import WITH_OUTCOMES
from support import STORED, cli, payments, pdf_text, quick_run, squeezed
from trackers import TICKETS, Fake
from weekly import THRESHOLD, validation, weeks, with_doubled_alerts, with_lower_recall

EARLIER, QUIET = weeks(0, 16, 1), weeks(16, 8, 1)
WEEK = (QUIET.time - QUIET.time[0]).dt.days // 7
FIFTH = date(2023, 5, 22)


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    return quick_run(validation(EARLIER), tmp_path_factory.mktemp("validated") / "out").path


@pytest.fixture
def watch(validated, tmp_path, monkeypatch):
    """A real, signed monitoring dossier, with a placeholder where Quarto's documents would be."""
    monkeypatch.setattr(follow_up, "report_documents", lambda *_: {"report.pdf": b"%PDF"})

    def run(table, dossier=validated, **options):
        return riskdossier.monitor(dossier, table, tmp_path / f"m{len(list(tmp_path.iterdir()))}", **options)

    return run


def signals(of):
    return {each.id: each for each in of.signals}


def statuses(record):
    return [each.status for each in record.periods]


def from_the_fifth_week(change):
    return pd.concat([QUIET[WEEK < 4], change(QUIET[WEEK >= 4])])


def test_quiet_weeks_are_green_and_their_figures_are_right(watch):
    record = watch(QUIET).record
    assert record.status == "green" and record.period == "week" and statuses(record) == ["green"] * 8
    for period, (_, rows) in zip(record.periods, QUIET.groupby(WEEK), strict=True):
        alert, fraud = rows.score >= THRESHOLD, rows.fraud == 1
        assert (period.start, period.rows, period.alerts) == (rows.time.min().date(), 4000, alert.sum())
        assert (period.recall, period.precision) == pytest.approx((alert[fraud].mean(), fraud[alert].mean()))
        assert period.average_precision == pytest.approx(average_precision_score(fraud, rows.score))
        assert period.value_caught == pytest.approx(rows.amount[alert & fraud].sum() / rows.amount[fraud].sum())
        assert period.expected.positives.value == pytest.approx(rows.score.sum(), rel=0.15)
    web = QUIET[(QUIET.channel == "web") & (QUIET.fraud == 1)]
    (segment,) = (each for each in record.segments if each.name == "web")
    assert segment.since_validation.recall == pytest.approx((web.score >= THRESHOLD).mean())


@pytest.mark.parametrize(
    ("change", "signal", "columns"),
    [
        (lambda rows: with_doubled_alerts(rows, 0), "alert-rate", []),
        (lambda rows: rows.assign(x1=np.nan), "blanks", ["x1"]),
        (lambda rows: rows.assign(channel="kiosk"), "new-categories", ["channel"]),
        (lambda rows: rows.assign(score=rows.score.clip(lower=0.02)), "score-distribution", []),
    ],
)
def test_a_change_that_needs_no_labels_is_red_in_its_first_week(watch, change, signal, columns):
    result = watch(from_the_fifth_week(change).drop(columns="fraud"))
    assert not result and statuses(result.record) == ["amber"] * 4 + ["red"] * 4
    found = signals(result.record)[signal]
    assert (found.status, found.since, found.columns) == ("red", FIFTH, columns)
    assert (f"monitoring.{signal}", "high") in [(each.id, each.severity) for each in result.record.findings]


def test_a_fall_in_recall_is_dated_and_placed_in_its_segment(watch):
    table = QUIET.copy()
    web = (table.channel == "web") & (table.time >= str(FIFTH))
    table.loc[web & (table.score < THRESHOLD) & (table.id % 30 == 0), "fraud"] = 1
    found = signals(watch(table).record)["recall"]
    assert (found.status, found.since, found.segment) == ("red", FIFTH, "channel web")


def test_unlabelled_is_never_negative_and_never_green(watch):
    blank = watch(QUIET.assign(fraud=np.nan)).record
    assert blank.status == "amber" and all(each.recall is None and each.precision is None for each in blank.periods)
    investigated = watch(QUIET.assign(fraud=QUIET.fraud.where(QUIET.score >= THRESHOLD))).record
    assert signals(investigated)["precision"].status == "green" and "unknown" in signals(investigated)["recall"].reason
    assert investigated.status == "amber" and investigated.periods[0].recall is None
    listed = watch(QUIET.drop(columns="fraud"), labels=QUIET[QUIET.fraud == 1][["id", "fraud"]]).record
    assert listed.status == "amber" and listed.periods[0].precision is None


def test_two_runs_with_overlap_and_late_labels_equal_one(watch, tmp_path):
    delayed = quick_run(validation(EARLIER, label_delay="10d", labels_as_of="2023-12-01"), tmp_path / "delayed").path
    table = from_the_fifth_week(lambda rows: with_lower_recall(rows, 0.7, 0))
    whole = watch(table, delayed, labels_as_of="2023-12-01").record
    cut = table.time < "2023-05-25 13:00"
    first = watch(table[cut].assign(fraud=table.fraud.where(table.time < "2023-05-15 12:00", 0)), delayed)
    assert first.record.periods[-1].labelled == 0 and first.record.status == "green"
    rest = pd.concat([EARLIER[-50:], table[table.time > "2023-05-20"]]).drop(columns="fraud")
    labels = table[table.time > "2023-05-15"][["id", "fraud"]]
    second = watch(rest, delayed, previous=first.path, labels=labels, labels_as_of="2023-12-01").record
    assert second.periods == whole.periods and second.status == whole.status == "red"
    assert second.features == whole.features and second.data.taken == (~cut).sum()


def test_a_stale_or_rescored_overlap_undoes_nothing_and_is_named(watch):
    missed = QUIET[(QUIET.score < THRESHOLD) & (QUIET.id % 60 == 0)].assign(fraud=1)
    first = watch(QUIET, labels=missed[["id", "fraud"]])
    assert first.status == "red" and "The labels changed" in first.record.notes[0]
    stale = watch(QUIET, previous=first.path).record
    assert stale.periods == first.record.periods and "duplicates.overlap" in [each.id for each in stale.findings]
    rescored = watch(QUIET.assign(score=QUIET.score**0.5), previous=watch(QUIET).path).record
    assert (rescored.status, rescored.findings[0].id) == ("red", "duplicates.overlap")


def test_a_few_missing_outcomes_could_all_be_missed_frauds(watch):
    record = watch(QUIET.assign(fraud=QUIET.fraud.mask(QUIET.id % 200 == 0))[WEEK > 2]).record
    assert record.status == "amber" and signals(record)["recall"].status == "not_assessed"
    assert "was not monitored" in record.notes[0]


def test_a_label_that_was_given_too_early_never_matures(watch, tmp_path):
    delayed = quick_run(validation(EARLIER, label_delay="14d", labels_as_of="2023-12-01"), tmp_path / "delayed").path
    first = watch(QUIET[WEEK < 4], delayed)
    second = watch(QUIET[WEEK >= 4], delayed, previous=first.path).record
    assert [each.labelled > 100 for each in second.periods] == [True, True, False, False, True, True, False, False]
    assert statuses(second) == ["green"] * 2 + ["amber"] * 2 + ["green"] * 4


def test_rows_without_an_id_are_not_counted_twice(watch):
    first = watch(QUIET[WEEK < 3].drop(columns="id"))
    second = watch(QUIET[WEEK > 1].drop(columns="id"), previous=first.path).record
    assert [each.rows for each in second.periods] == [4000] * 8


def test_weekends_a_months_end_and_a_short_last_period_are_no_alarm(watch, tmp_path):
    def with_a_calendar(table):
        busy = (table.time.dt.day_of_week >= 5) | (table.time.dt.days_in_month - table.time.dt.day < 2)
        table = table.assign(x5=table.x5 + 3 * (table.time.dt.day_of_week >= 5))
        return table[~busy | (table.score >= THRESHOLD) | (table.id % 3 == 0)]

    dossier = quick_run(validation(with_a_calendar(EARLIER)), tmp_path / "calendar").path
    later = with_a_calendar(QUIET)[lambda rows: rows.time.between("2023-04-29", "2023-06-14 03:00")]
    for period in ("day", "week"):
        record = watch(later, dossier, period=period).record
        flagged = {each.id for one in record.periods for each in one.signals if each.light != "green"}
        assert flagged <= set(WITH_OUTCOMES) and "red" not in statuses(record)  # the calendar moves no outcome here
        assert not record.periods[-1].complete


def test_a_missing_week_or_feature_is_amber(watch):
    record = watch(QUIET[WEEK != 3]).record
    assert statuses(record)[3] == record.status == "amber" and signals(record)["volume"].value == 0
    record = watch(QUIET.drop(columns="x2")).record
    assert record.status == "amber" and "lacks x2" in signals(record)["blanks"].reason


@pytest.mark.parametrize(
    ("table", "check"),
    [
        (QUIET.assign(time=QUIET.time.mask(QUIET.index == 5)), "schema.times"),
        (QUIET.assign(score=QUIET.score.mask(QUIET.index == 5)), "schema.scores"),
        (QUIET.assign(fraud=QUIET.fraud.mask(QUIET.index == 5, 2)), "schema.labels"),
        (QUIET.assign(score=100 * QUIET.score), "schema.score-range"),
    ],
)
def test_a_failed_gate_is_red(watch, table, check):
    record = watch(table).record
    assert record.status == "red" and record.findings[0].id == check


def test_a_repeated_id_is_amber(watch):
    record = watch(QUIET.assign(id=QUIET.id.mask(QUIET.index == 9000, QUIET.id[0]))).record
    assert record.status == "amber" and record.findings[0].id == "duplicates.ids"


def test_scores_come_from_the_model_and_must_agree_with_a_column(watch, tmp_path):
    import xgboost

    features = ["x0", "x1", "x2"]
    model = xgboost.XGBClassifier(n_estimators=30, max_depth=2).fit(EARLIER[features][:16_000], EARLIER.fraud[:16_000])
    config = validation(EARLIER.drop(columns="score")) | {"scores": {}, "models": {"own": model}}
    dossier, scores = quick_run(config, tmp_path / "own").path, model.predict_proba(QUIET[features])[:, 1]
    record = watch(QUIET, dossier).record
    assert sum(each.alerts for each in record.periods) == (scores >= THRESHOLD).sum() and record.status != "red"
    assert [each.name for each in record.features] == features
    assert watch(QUIET.assign(live=scores), dossier, column="live").record.status == record.status
    assert watch(QUIET.assign(live=scores * 1.01), dossier, column="live").record.findings[0].id == "models.agreement"


def test_a_red_counts_until_people_have_signed_it_and_the_approval_is_untouched(watch, validated, team, monkeypatch):
    before, trust = sorted(validated.rglob("*")), {"trust": team.file}
    first = watch(QUIET[WEEK < 4].assign(x1=QUIET.x1.mask(WEEK == 1)), **trust)
    assert watch(QUIET[WEEK >= 4], previous=first.path, **trust).status == first.status == "red"
    for role, decision in (("developer", "submit"), ("validator", "recommend")):
        team.sign(first.path, role, decision)
    team.sign(first.path, "approver", "approve", until=date.today() + timedelta(30), reason="The feed is mended")
    second = watch(QUIET[WEEK >= 4], previous=first.path, **trust)
    assert second.status == "green" and statuses(second.record)[1] == "red" and sorted(validated.rglob("*")) == before
    assert cli("verify", first.path, "--trust", team.file, "--require", "approved")[0] == 1
    with Fake("jira-cloud") as jira:
        for name, value in TICKETS["jira-cloud"][1].items():
            monkeypatch.setenv(name, value)
        assert "Red: a feature went blank" in "".join(riskdossier.attach(first.path, jira.url, **trust).summary)
        assert sum(name.startswith("payments-") for name, _ in jira.files) == 2
        jira.shutdown()


def test_what_it_refuses(watch, dossier, validated, tmp_path):
    first = watch(QUIET)
    for table, options, cause in [
        (EARLIER, {}, "later than the validated holdout"),
        (QUIET.drop(columns="score"), {}, "Name the column"),
        (QUIET, {"previous": validated}, "no monitoring dossier"),
        (QUIET, {"previous": first.path, "period": "month"}, "goes by the week"),
        (payments(), {"previous": first.path, "dossier": dossier}, "watches another dossier"),
        (QUIET, {"labels": pd.DataFrame({"id": [1, 1], "fraud": [0, 1]})}, "another outcome"),
        (QUIET.assign(id=QUIET.id % 5000), {"labels": pd.DataFrame({"id": [1], "fraud": [1]})}, "at two times"),
        (QUIET, {"dossier": first.path}, "needs a validation"),
    ]:
        with pytest.raises(InputError, match=cause):
            watch(table, **options)


def test_a_stored_dossier_gives_what_its_scores_allow(watch, stored_trust, home, tmp_path):
    stored = shutil.copytree(STORED / "approved", tmp_path / "stored")
    riskdossier.trust(home / "runner.pub", person="runner", roles=["runner"], file=stored_trust)
    later = payments(6000, seed=3).assign(time=lambda rows: rows.time + pd.Timedelta(days=70))
    found = signals(watch(later, stored, trust=stored_trust).record)
    assert found["alert-rate"].status == found["recall"].status == "green" and found["blanks"].status == "not_assessed"


def test_the_command_writes_a_signed_report_with_no_row_in_it(validated, tmp_path):
    table = from_the_fifth_week(lambda rows: with_doubled_alerts(rows, 0))
    table.assign(id="PAY" + table.id.astype(str)).to_csv(tmp_path / "t.csv", index=False)
    status, said = cli("monitor", validated, tmp_path / "t.csv", "--out", out := tmp_path / "out")
    assert status == 1 and "Red: alert rate rose" in said and "status is red" in cli("verify", out)[1]
    record, digest = json.loads((out / "evidence.json").read_text()), riskdossier.verify(validated).dossier_digest
    assert (record["kind"], record["status"], record["model"]["dossier_digest"]) == ("monitoring", "red", digest)
    first_page = squeezed(pdf_text(out / "report.pdf", "-l", "1"))
    assert "From2023-05-22" in first_page and digest in first_page
    assert not any(b"PAY" in path.read_bytes() for path in (out / "evidence.json", out / "report.html"))
    assert (
        cli("bundle", out, "--out", tmp_path / "z.zip")[0]
        == cli("render", out, "--to", "html", "--out", tmp_path / "r")[0]
        == 0
    )


def test_a_gate_that_saw_no_row_does_not_pass(watch):
    def status(table, name):
        return {each.id: each.status for each in watch(table).record.checks}[name]

    assert status(QUIET, "duplicates.ids") == "passed"
    assert status(QUIET.assign(id=None), "duplicates.ids") == "not_assessed"
    assert status(pd.concat([EARLIER[-5:], EARLIER[-5:], QUIET]), "duplicates.overlap") == "not_assessed"
    assert gates.agreement_check(np.empty(0), np.empty(0), "score").blocks


def test_verify_says_that_a_gate_failed(watch):
    stopped = watch(QUIET.assign(score=QUIET.score.where(QUIET.index != 7)))
    assert "A gate failed" in cli("verify", stopped.path)[1]
