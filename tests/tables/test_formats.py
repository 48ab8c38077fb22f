"""Manifests, SAS data sets, consoles' output, blank markers, and values that a reader could change in silence."""

import io
import pickle
import sqlite3
import subprocess
from contextlib import closing
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

from reading import CSV, TABLE, assert_like_the_clean_file, csv, read
from riskdossier import InputError
from riskdossier.core.data_config import ReadConfig
from riskdossier.tables.formats.sas import read_sas
from support import program

MOSTLY = TABLE.index % 10 < 8


def test_a_delta_table_gives_only_its_current_rows(tmp_path):
    from deltalake import DeltaTable, write_deltalake

    write_deltalake(tmp_path / "t", pa.table(TABLE.assign(fraud=0)))
    extra = TABLE[:9].assign(id="gone")
    write_deltalake(tmp_path / "t", pa.table(pd.concat([TABLE, extra], ignore_index=True)), mode="overwrite")
    before = read(tmp_path, None, "t").sha256
    DeltaTable(tmp_path / "t").delete("id = 'gone'")
    dataset = read(tmp_path, None, "t")
    assert_like_the_clean_file(tmp_path, dataset)
    assert dataset.sha256 != before and "version 2" in dataset.reading[0]


@pytest.mark.parametrize("named", ["lake/t", "lake", "lake/t/data/year=2024"])
@pytest.mark.parametrize(
    ("mark", "kind"),
    [("metadata/v2.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi"), ("_spark_metadata/0", "Spark")],
)
def test_other_manifests_are_refused_by_name_from_above_and_below(tmp_path, named, mark, kind):
    for name, content in ((mark, b"{}"), ("data/year=2024/0.parquet", TABLE.to_parquet())):
        (tmp_path / "lake/t" / name).parent.mkdir(parents=True)
        (tmp_path / "lake/t" / name).write_bytes(content)
    with pytest.raises(InputError, match=kind):
        read(tmp_path, None, named)


def test_a_sas_data_set(tmp_path):
    import pyreadstat

    table = TABLE.assign(flag=TABLE.flag.astype(float), time=TABLE.time.dt.strftime("%d%b%Y"))
    pyreadstat.write_sav(table, tmp_path / "t.sav")
    subprocess.run([program("readstat"), "t.sav", "t.sas7bdat"], cwd=tmp_path, check=True, capture_output=True)
    assert_like_the_clean_file(tmp_path, read(tmp_path, None, "t.sas7bdat"))
    with pytest.raises(InputError, match="cannot be read as a SAS data set"):
        read(tmp_path, (tmp_path / "t.sas7bdat").read_bytes()[:-3000], "short.sas7bdat")


@pytest.mark.parametrize(("shown_as", "step"), [("DATE9", "1D"), ("MONYY7", "1D"), ("YYMMN6", "1D"), ("DTDATE9", "1s")])
def test_sas_dates_in_any_format(tmp_path, shown_as, step):
    import pyreadstat

    days = TABLE.time.dt.floor("D")
    table = pd.DataFrame({"time": (days - pd.Timestamp("1960-01-01")) / pd.Timedelta(step)})
    pyreadstat.write_dta(table, tmp_path / "t.dta", column_labels=[shown_as])
    subprocess.run([program("readstat"), "t.dta", "t.sas7bdat"], cwd=tmp_path, check=True, capture_output=True)
    content = bytearray((tmp_path / "t.sas7bdat").read_bytes())
    at = content.index(b"\xfe\xfb\xff\xff")  # readstat writes no format, so the column's label is made its format
    content[at + 46 : at + 52] = content[at + 52 : at + 58]
    found = read_sas("t", bytes(content), ReadConfig()).table["time"]
    assert pd.to_datetime(found.to_pandas()).tolist() == days.tolist()


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        TABLE[["a", "b"]].to_sql("t", connection)
        return connection.serialize()


def written(write):
    write(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("t.csv", database, "SQLite"),
        ("t.csv", lambda: b"%PDF-1.7\n1 0 obj\n", "PDF|Portable Document"),
        ("t.feather", lambda: written(TABLE.to_feather), "Arrow"),
        ("t.pkl", lambda: pickle.dumps(TABLE), "(?i:pickle)"),
        ("t.dta", lambda: written(TABLE.to_stata), "Stata"),
    ],
)
def test_a_binary_file_is_named_and_not_blamed_on_its_encoding(tmp_path, name, content, kind):
    with pytest.raises(InputError, match=f"binary file.*({kind})") as raised:
        read(tmp_path, content(), name)
    assert "encoding" not in str(raised.value)


@pytest.mark.parametrize("footer", ["\n(400 rows affected)\n", "(400 rows)\n", "\n400 rows selected.\n"])
def test_what_a_console_prints_around_the_rows(tmp_path, footer):
    header, _, rows = CSV.partition("\n")
    printed = "\n".join([header, ",".join("-" * len(name) for name in header.split(",")), rows])
    assert_like_the_clean_file(tmp_path, read(tmp_path, printed + footer))
    with pytest.raises(InputError, match="400 rows, and its last line says 900"):
        read(tmp_path, printed + footer.replace("400", "900"))


@pytest.mark.parametrize("marker", [".", ".A", "NULL", "NA", "-", "\\N", "__HIVE_DEFAULT_PARTITION__"])
def test_a_number_stays_one_however_many_of_its_rows_are_blank(tmp_path, marker):
    dataset = read(tmp_path, csv(TABLE.assign(a=TABLE.a.astype(object).mask(MOSTLY, marker))))
    np.testing.assert_array_equal(dataset.features.a, TABLE.a.mask(MOSTLY).to_numpy(np.float32)[dataset.row])


@pytest.mark.parametrize("marker", ["?", "missing", "n.a.", "k. A."])
def test_a_marker_that_is_not_known_is_asked_about(tmp_path, marker):
    content = csv(TABLE.assign(a=TABLE.a.astype(object).mask(MOSTLY, marker)))
    with pytest.raises(InputError, match=r"data\.read\.blanks"):
        read(tmp_path, content)
    assert read(tmp_path, content, read={"blanks": marker}).features.a.isna().sum() == MOSTLY.sum()


@pytest.mark.parametrize("column", ["a", "channel", "customer", "fraud", "time"])
@pytest.mark.parametrize("name", ["t.xlsx", "t.csv"])
def test_a_spreadsheets_error_is_refused_wherever_it_stands(tmp_path, name, column):
    table = TABLE.assign(**{column: TABLE[column].astype(object).mask(TABLE.index == 7, "#REF!")})
    content = csv(table) if name == "t.csv" else written(lambda file: table.to_excel(file, index=False))
    with pytest.raises(InputError, match=f"column '{column}', data row 8: .*'#REF!'"):
        read(tmp_path, content, name)


def test_labels_and_scores_as_decimals(tmp_path):
    def decimals(name):
        return pa.array([Decimal(str(each)) for each in TABLE[name]], pa.decimal128(38, 10))

    table = pa.table({name: decimals(name) if name in ("fraud", "amount", "new") else TABLE[name] for name in TABLE})
    content = written(lambda file: pyarrow.parquet.write_table(table, file))
    assert_like_the_clean_file(tmp_path, read(tmp_path, content, "t.parquet"))


@pytest.mark.parametrize("content", [csv(TABLE.assign(id="4.53217E+15")), TABLE.assign(id=2.0**60).to_parquet()])
def test_a_key_that_lost_its_last_digits_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="lost its last digits"):
        read(tmp_path, content)
