"""A join, a frame and a query each give the record of the single clean file."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import riskdossier
from riskdossier import InputError, OutsideError
from riskdossier.core.files import sha256
from support import SUPPLIED, checks_of, cli, conda_program, free_port, gather, payments, quick_run, settings

TABLE = payments()
PASSWORD = "s3cret-Wd9"
QUERY = "SELECT * FROM payments WHERE id LIKE 'PAY%' AND id <> ':name'"


def config(folder, table=TABLE, **data):
    return settings(folder, table, data={"segments": ["channel"], "amount": "amount"} | data, **SUPPLIED)


def apart_from_sources(record):
    found = record.model_dump(mode="json", exclude={"run", "config", "environment"})
    return found | {"data": found["data"] | dict.fromkeys(("source", "sha256", "reading", "joins"))}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return apart_from_sources(gather(config(tmp_path_factory.mktemp("clean")))[0])


def joined(folder, name, table, **more):
    table.to_csv(folder / name, index=False)
    return {"path": str(folder / name), "key": "id"} | more


def scores_and_positives(folder, scores=TABLE, positives=TABLE[TABLE.fraud == 1]):
    joins = [
        joined(folder, "scores.csv", scores[["new", "id", "old"]].sample(frac=1, random_state=0)),
        joined(folder, "frauds.csv", positives[["id"]].assign(loss=7), absent="negative"),
    ]
    return config(folder, TABLE.drop(columns=["old", "new", "fraud"]), join=joins)


def test_scores_and_a_list_of_positives_are_joined(tmp_path, clean):
    record, _ = gather(scores_and_positives(tmp_path))
    assert apart_from_sources(record) == clean  # so `loss`, which only positives have, is no feature
    digests = [sha256((tmp_path / name).read_bytes()) for name in ("scores.csv", "frauds.csv")]
    assert [join.sha256 for join in record.data.joins] == digests


def test_unmatched_rows_are_counted_on_each_side(tmp_path):
    strangers = TABLE[:4].assign(id=[f"OTHER{at}" for at in range(4)])
    both = scores_and_positives(tmp_path, TABLE[7:], pd.concat([TABLE[TABLE.fraud == 1], strangers]))
    outcome = riskdossier.run(both, tmp_path / "dossier")
    counts = [(join.unmatched_rows, join.unlisted_rows) for join in outcome.record.data.joins]
    assert counts == [(0, 7), (4, (TABLE.fraud == 0).sum())]
    check = checks_of(outcome.record)["sources.joins"]
    assert check.status == "warning" and "7 rows of the table are not in scores.csv" in check.observed
    report = (outcome.path / "report.html").read_text()
    assert "Table rows not in it" in report and "OTHER" not in report
    assert riskdossier.verify(outcome.path, recompute=True) and riskdossier.reproduce(outcome.path)


def test_an_accent_in_a_key_matches_in_either_unicode_form(tmp_path):
    scores = joined(tmp_path, "scores.csv", TABLE[["old", "new"]].assign(id="e\u0301" + TABLE.id))
    record, _ = gather(config(tmp_path, TABLE.drop(columns=["old", "new"]).assign(id="é" + TABLE.id), join=scores))
    assert record.data.joins[0].unmatched_rows == 0


def test_a_list_of_positives_with_cleared_cases_or_lost_keys_is_rated_high(tmp_path):
    cases = TABLE[(TABLE.fraud == 1) | (TABLE.index % 30 == 0)]
    cases = cases.assign(id=cases.id.mask(cases.index % 4 == 0, "L" + cases.id), confirmed=cases.fraud)
    join = joined(tmp_path, "cases.csv", cases[["id", "confirmed"]], absent="negative")
    found = checks_of(gather(config(tmp_path, TABLE.drop(columns="fraud"), join=join))[0])
    assert found["sources.positives"].columns == ["confirmed"] and found["sources.joins"].severity == "high"
    named = config(tmp_path, TABLE.drop(columns="fraud"), join=join, target="confirmed")
    assert "sources.positives" not in checks_of(gather(named)[0])


@pytest.mark.parametrize(
    ("other", "told"),
    [
        (pd.concat([TABLE, TABLE[5:6]])[["id", "new"]], "data row 3,001: the key repeats that of data row 6"),
        (TABLE[["id", "new"]].assign(id=TABLE.id + "x"), "no id of other.csv is in table.parquet"),
        (TABLE[["id", "new"]].assign(id=TABLE.id.str.lower()), "same letter case and leading zeros"),
        (TABLE[["id", "new"]].assign(a=TABLE.a.mask(TABLE.index == 3, 9)), "another value in 1 row"),
        (TABLE[["id"]], "say `absent: negative`"),
    ],
)
def test_a_join_that_could_mislead_is_refused(tmp_path, other, told):
    with pytest.raises(InputError, match=told):
        gather(config(tmp_path, TABLE.drop(columns="new"), join=[joined(tmp_path, "other.csv", other)]))


def test_a_key_that_repeats_in_the_table_stops_the_run(tmp_path):
    join = joined(tmp_path, "other.csv", TABLE[["id", "new"]])
    with pytest.raises(InputError, match=r"table\.parquet, column 'id', data row 3,001: the key repeats"):
        gather(config(tmp_path, pd.concat([TABLE, TABLE[:1]], ignore_index=True).drop(columns="new"), join=[join]))


def test_a_label_that_did_not_arrive_is_never_a_negative(tmp_path):
    labels, table = joined(tmp_path, "labels.csv", TABLE[["id", "fraud"]][:-30]), TABLE.drop(columns="fraud")
    assert checks_of(gather(config(tmp_path, table, join=[labels]))[0])["schema.labels"].status == "failed"
    record, _ = gather(config(tmp_path, table, join=[labels | {"absent": "indeterminate"}]))
    assert record.data.indeterminate_rows == 30 and sum(each.rows for each in record.windows.values()) == 2970


def test_keys_match_whatever_type_their_file_gave_them(tmp_path):
    table = TABLE.assign(customer=TABLE.index % 1000, time=TABLE.time.dt.floor("D"))
    other = table[["customer", "new"]].assign(customer=table.customer * 1.0, time=table.time.dt.strftime("%d%b%Y"))
    join = joined(tmp_path, "other.csv", other[::-1], key=["customer", "time"])
    _, scores = gather(config(tmp_path, table.drop(columns="new"), join=[join]))
    pd.testing.assert_frame_equal(scores, gather(config(tmp_path, table))[1])


def test_frames_of_each_library_give_one_record_and_one_digest(tmp_path, clean):
    import polars

    frames = [TABLE, TABLE.set_index("id"), TABLE.astype({"channel": "category"}), pa.table(TABLE)]
    records = [gather(config(tmp_path, path=each))[0] for each in (*frames, polars.from_pandas(TABLE))]
    assert all(apart_from_sources(each) == clean for each in records)
    changed, _ = gather(config(tmp_path, path=TABLE.assign(c=TABLE.c.mask(TABLE.index == 0, 0.5))))
    assert {each.data.sha256 for each in records} == {records[0].data.sha256} != {changed.data.sha256}


def test_a_run_from_a_frame_shows_its_summary_and_reproduces(tmp_path):
    outcome = quick_run(config(tmp_path, path=TABLE) | {"model": {"id": "<b>m</b>"}}, tmp_path / "dossier")
    assert "Gates:" in repr(outcome) and "Gates:" in outcome._repr_html_() and "<b>" not in outcome._repr_html_()
    assert "PAY7" not in (outcome.path / "evidence.json").read_text()
    with pytest.raises(InputError, match="a table in Python"):
        riskdossier.reproduce(outcome.path)
    assert riskdossier.reproduce(outcome.path, data=TABLE)
    assert not riskdossier.reproduce(outcome.path, data=TABLE.assign(new=TABLE.new[::-1].to_numpy()))


@pytest.fixture(scope="module")
def postgresql():
    """A real server on loopback. It refuses to run as root, and so needs a place that `nobody` can reach."""
    import sqlalchemy

    with tempfile.TemporaryDirectory() as name:
        folder, port, user = Path(name), free_port(), "nobody" if os.geteuid() == 0 else None
        conda_program("postgresql", "17", "pg_ctl", folder / "programs")
        (folder / "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run([f"programs/bin/{program}", "-D", "data", *arguments], cwd=folder, user=user, check=True)

        run("initdb", "--username=analyst", "--pwfile=password", "--auth=scram-sha-256", "--no-sync")
        run("pg_ctl", "start", "--wait", "--log=log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            url = f"postgresql://analyst:{PASSWORD}@127.0.0.1:{port}/postgres"
            engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
            TABLE.to_sql("payments", engine, index=False, dtype={"amount": sqlalchemy.Numeric(12, 2)})
            yield url
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def warehouse(request, tmp_path, monkeypatch):
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "bank.db")) as connection:
            TABLE.to_sql("payments", connection, index=False)
    url = f"sqlite:///{tmp_path}/bank.db" if request.param == "sqlite" else request.getfixturevalue("postgresql")
    monkeypatch.setenv("WAREHOUSE_URL", url)
    return lambda query=QUERY, **data: config(
        tmp_path, path=None, sql={"connection": "WAREHOUSE_URL", "query": query}, **data
    )


def test_a_query_is_recorded_and_its_connection_is_not(tmp_path, warehouse, clean):
    outcome = quick_run(warehouse(), tmp_path / "dossier")
    assert apart_from_sources(outcome.record) == clean and outcome.record.config["data"]["sql"]["query"] == QUERY
    stored = b"".join(each.read_bytes() for each in outcome.path.rglob("*") if each.is_file())
    assert not any(secret.encode() in stored for secret in (PASSWORD, "analyst", "127.0.0.1", "bank.db"))
    status, said = cli("reproduce", outcome.path)
    assert status == 2 and QUERY in " ".join(said.split())  # a dossier's query never runs unasked
    assert cli("reproduce", outcome.path, "--connection", "WAREHOUSE_URL")[0] == 0


def test_a_query_cannot_change_the_database(warehouse):
    with pytest.raises(InputError, match="The query on WAREHOUSE_URL failed"):
        gather(warehouse("DELETE FROM payments RETURNING *"))
    assert gather(warehouse())[0].data.rows == len(TABLE)


def test_the_order_of_a_querys_rows_is_not_taken_for_time(warehouse):
    with pytest.raises(InputError, match="ORDER BY"):
        gather(warehouse(time=None))


def test_no_message_shows_a_password(tmp_path, postgresql, monkeypatch):
    monkeypatch.setenv("WAREHOUSE_URL", postgresql.replace("analyst", PASSWORD))
    with pytest.raises(OutsideError, match="authentication failed") as refused:
        gather(config(tmp_path, path=None, sql={"connection": "WAREHOUSE_URL", "query": QUERY}))
    (tmp_path / "c.yml").write_text(
        json.dumps(config(tmp_path, path=None, sql={"connection": postgresql, "query": "x"}))
    )
    status, said = cli("check", tmp_path / "c.yml")
    assert status == 2 and "environment variable" in said and PASSWORD not in said + str(refused.value)
