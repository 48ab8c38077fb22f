"""A file as people save it reads like the clean one, or is refused with the setting that settles it."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

from reading import CSV, TABLE, assert_like_the_clean_file, csv, read, spelled
from riskdossier import InputError
from riskdossier.core.data_config import ReadConfig
from riskdossier.tables import source
from riskdossier.tables.formats import read_sheet


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


VARIANTS = {
    "plain": CSV,
    "tabs": csv(sep="\t"),
    "bars": csv(sep="|"),
    "quoted": csv(quoting=1),
    "decimal commas": csv(sep=";", decimal=","),
    "german thousands": csv(TABLE.assign(amount=TABLE.amount.map(german)), sep=";", decimal=","),
    "thousands": spelled("amount", "{:,.2f}".format),
    "currency": spelled("amount", "${:,.2f}".format),
    "brackets": spelled("a", lambda value: f"({-value})" if value < 0 else value),
    "mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "title": "Payments, first quarter\n\n" + CSV,
    "padded title": "fraud" + "," * 11 + "\n" + "," * 11 + "\n" + CSV,
    "separator hint": "sep=;\n" + csv(sep=";"),
    "empty rows": CSV.replace("\nPAY7000100", "\n\n  \n" + "," * 11 + "\nPAY7000100") + "\n\n",
    "spaces": CSV.replace(",", " , "),
    "header case": csv(TABLE.rename(columns=str.upper)),
    "odd names": csv(TABLE.rename(columns={"a": "montant [€] <é>", "b": "b (m²)"})),
    "index": csv(index=True),
    "trailing separator": CSV.replace("\n", ",\n"),
    **{f"blank as {word}": csv(na_rep=word) for word in ("NULL", "N/A", "NA", "nan", "#N/A", "None")},
    "word labels": spelled("fraud", {0: " no", 1: "YES "}.get),
    "float labels": spelled("fraud", float),
    "flags": spelled("flag", {False: "No", True: "yes"}.get),
    "category case": csv(TABLE.assign(channel=np.where(TABLE.index % 3, TABLE.channel, TABLE.channel.str.upper()))),
    **{
        f"dates {form}": csv(date_format=form)
        for form in (
            "%d/%m/%Y",
            "%m/%d/%Y %I:%M %p",
            "%d.%m.%Y %H:%M:%S",
            "%d-%b-%y",
            "%A, %B %d, %Y",
            "%Y/%m/%d",
            "%Y-%m-%dT%H:%M:%SZ",
        )
    },
    "mixed offsets": csv(
        TABLE.assign(
            time=[
                t.tz_localize("UTC").tz_convert(f"Etc/GMT{at % 9 - 4:+}").isoformat() for at, t in enumerate(TABLE.time)
            ]
        )
    ),
}


@pytest.mark.parametrize("kind", VARIANTS)
def test_delimited_text(tmp_path, kind):
    assert_like_the_clean_file(tmp_path, read(tmp_path, VARIANTS[kind]))


def sheet_of(path):
    return read_sheet(source.fetch(path.name, path.parent), ReadConfig(), "fraud")


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", ["", "Bank; risk | Q1\nExported: 1 May, 2024\n\n", "sep={}\n"])
@pytest.mark.parametrize("memo", ["plain", 'a, b; c|d\te "f"', "O'Neil,\n'Bob'", "a\0b"])
def test_the_separator_of_a_short_file_is_found(tmp_path, separator, above, memo):
    text = csv(TABLE[:2].assign(memo=memo), sep=separator, decimal="," if separator == ";" else ".")
    (tmp_path / "t.csv").write_text(above.format(separator) + text)
    sheet = sheet_of(tmp_path / "t.csv")
    assert sheet.separator == separator and sheet.table["memo"].to_pylist() == [memo, memo]


@pytest.mark.parametrize(("columns", "separator"), [(1, ","), (5000, ";")])
def test_the_narrowest_and_the_widest_file(tmp_path, columns, separator):
    (tmp_path / "t.csv").write_text(csv(pd.DataFrame(np.full((40, columns), 125)).add_prefix("c"), sep=separator))
    sheet = sheet_of(tmp_path / "t.csv")
    assert sheet.separator == separator and sheet.table.shape == (40, columns)


def test_commas_in_names_and_numbers_do_not_outvote_semicolons(tmp_path):
    (tmp_path / "t.csv").write_text("height, mm;amount, EUR;fraud\n1,5;20,25;0\n2,5;3,75;1\n")
    assert sheet_of(tmp_path / "t.csv").table.column_names == ["height, mm", "amount, EUR", "fraud"]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(tmp_path, suffix, module):
    packed = module.compress(CSV.encode())
    assert_like_the_clean_file(tmp_path, read(tmp_path, packed, f"t.csv.{suffix}"))
    with pytest.raises(InputError, match="truncated"):
        read(tmp_path, packed[:-200], f"t.csv.{suffix}")


def test_zip_workbook_and_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", CSV)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"notes": ["Exported on Monday"]}).to_excel(book, sheet_name="About")
        TABLE.to_excel(book, sheet_name="Rows", index=False, startrow=2)
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/_SUCCESS").touch()
    TABLE[:150].to_parquet(tmp_path / "parts/0.parquet")
    TABLE[150:].to_parquet(tmp_path / "parts/1.parquet")
    for name in ("t.zip", "t.xlsx", "parts"):
        assert_like_the_clean_file(tmp_path, read(tmp_path, None, name))


def write_parts(folder, parts):
    for name, columns in parts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(columns).to_parquet(folder / name)
    return folder


def test_partition_keys_become_text_columns(tmp_path):
    parts = {
        "shop=007/city=S%C3%A3o%20Paulo/n=1.parquet": {"x": [1]},
        "shop=010/city=__HIVE_DEFAULT_PARTITION__/0.parquet": {"x": [2.5], "later": [True]},
        "shop=011/city=Bern/0.parquet": {"x": [3], "city": ["the file's own"]},
        "shop=012/city=%E9/0.parquet": {"x": [4]},
    }
    assert list(sheet_of(write_parts(tmp_path / "outside=1", parts)).table.to_pydict().items()) == [
        ("x", [1, 2.5, 3, 4]),
        ("shop", ["007", "010", "011", "012"]),
        ("city", ["São Paulo", None, "the file's own", "\ufffd"]),
        ("later", [None, True, None, None]),
    ]


def test_a_folder_is_read_from_the_bytes_that_were_hashed(tmp_path, monkeypatch):
    name = "shop=__HIVE_DEFAULT_PARTITION__/0.parquet"
    fetched = source.fetch(".", write_parts(tmp_path, {name: {"x": [1]}}))
    (tmp_path / name).write_bytes(b"replaced")
    monkeypatch.chdir(tmp_path)
    assert read_sheet(fetched, ReadConfig(), None).table.to_pydict() == {"x": [1], "shop": [None]}


def test_times_in_parts_and_by_month(tmp_path):
    parts = TABLE.drop(columns="time").assign(
        year=TABLE.time.dt.year, month=TABLE.time.dt.month_name(), day=TABLE.time.dt.day
    )
    assert_like_the_clean_file(tmp_path, read(tmp_path, csv(parts), time=["year", "month", "day"]))
    months = read(tmp_path, csv(date_format="%b-%Y"))
    assert set(months.time) == {pd.Timestamp(month).timestamp() for month in ("2024-01-01", "2024-02-01")}


AMBIGUOUS = {
    "data.read.time_format": (
        spelled("time", lambda time: f"0{time.month}/0{time.day % 9 + 1}/2024"),
        {"read": {"time_format": "%m/%d/%Y"}},
    ),
    "data.read.decimal": ("id;time;customer;amount;fraud\n1;1;1;1.234;0\n2;2;2;15;1\n", {"read": {"decimal": ","}}),
    "data.read.encoding": (CSV.replace("shop", "café").encode("cp1252"), {"read": {"encoding": "cp1252"}}),
    "data.read.blanks": (csv(na_rep="?"), {"read": {"blanks": ["?"]}}),
    "data.categorical": (spelled("b", lambda value: "many" if value > 2 else round(value)), {"categorical": ["b"]}),
    "data.positive": (spelled("fraud", lambda label: 4 * label), {"positive": 4}),
}


@pytest.mark.parametrize("setting", AMBIGUOUS)
def test_what_is_ambiguous_names_the_setting_that_settles_it(tmp_path, setting):
    content, settled = AMBIGUOUS[setting]
    with pytest.raises(InputError, match=setting):
        read(tmp_path, content)
    assert read(tmp_path, content, **settled).positive.sum() in (1, TABLE.fraud.sum())


BAD = {
    "is empty": "",
    "Cannot tell what separates": ";;;\n,,,\n",
    "no rows": CSV.partition("\n")[0] + "\n",
    "line 401: .* cells where the header has 12": CSV[:-25],
    "line 102: 13 cells": CSV.replace("PAY7000100", "PAY,7000100"),
    "more than one column named a and A": CSV.replace(",b,", ",A,", 1),
    "Did you mean 'frauds'": CSV.replace("fraud", "frauds"),
    "data row 8: found 'oops'": csv(TABLE.assign(a=TABLE.a.astype(object).where(TABLE.index != 7, "oops"))),
    "data row 8: '2024-02-30' is not a time": csv(
        TABLE.assign(time=TABLE.time.astype(str).where(TABLE.index != 7, "2024-02-30"))
    ),
    "has no UTC offset": csv(
        TABLE.assign(time=TABLE.time.astype(str).where(TABLE.index != 7, "2024-02-03 10:00+01:00"))
    ),
    "never closes": csv(TABLE.assign(z=["open" if at == 300 else "shut" for at in range(400)])).replace(
        "open", '"open'
    ),
    "has no year": csv(date_format="%b %d"),
    "damaged Parquet": TABLE.to_parquet()[:-50],
    "damaged workbook": b"PK\x03\x04 and no more",
    "the limit is 5,000": (",".join(f"c{at}" for at in range(200_000)) + "\n") * 2,
}


@pytest.mark.parametrize("told", BAD)
def test_a_bad_file_names_the_place(tmp_path, told):
    with pytest.raises(InputError, match=told):
        read(tmp_path, BAD[told])


def test_expansion_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "FREE_EXPANSION_BYTES", 1000)
    with pytest.raises(InputError, match="expands over"):
        read(tmp_path, gzip.compress(b"0" * 10**7), "t.csv.gz")


def test_dates_free_text_and_codes_get_a_stated_treatment(tmp_path):
    extra = {
        "opened": TABLE.time.dt.strftime("%d/%m/%Y"),
        "memo": [f"call {at} back" for at in range(400)],
        "month": "may",
        "region": ["NA", "EU"] * 200,
    }
    dataset = read(tmp_path, csv(TABLE.assign(**extra)))
    kinds = {each.name: each.kind for each in dataset.treatments}
    assert [kinds[name] for name in extra] == [
        "left out",
        "left out",
        "text",
        "text",
    ] and "memo" not in dataset.features
    assert set(dataset.features.region) == {"NA", "EU"}


def test_versions_are_not_dates_and_narrow_ranges_get_their_bands(tmp_path):
    table = TABLE.assign(version=["10.1.12", "11.2.10"] * 200, height=1000 + TABLE.index % 99 / 2)
    dataset = read(tmp_path, csv(table), segments=["height"])
    assert "version" in dataset.features and dataset.segments["height"].value_counts().min() > 50


def test_an_entity_cannot_be_shown_as_a_segment(tmp_path):
    with pytest.raises(InputError, match="never an id or an entity"):
        read(tmp_path, CSV, segments=["customer"])
