"""One small table, and the ways in which the reading tests write and compare it."""

import numpy as np

from riskdossier.core.config import load_config
from riskdossier.core.data_config import ReadConfig
from riskdossier.tables.loading import load_dataset
from riskdossier.tables.schema import FeatureSchema
from support import payments

TABLE = payments(400).assign(time=lambda frame: frame.time.dt.floor("D"))
CSV = TABLE.to_csv(index=False)


def read(tmp_path, content, name="t.csv", **data):
    if content is not None:
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    roles = {"path": name, "time": "time", "target": "fraud", "id": "id", "entities": ["customer"], "amount": "amount"}
    return load_dataset(load_config({"model": {"id": "m"}, "data": roles | data}, folder=tmp_path))


def assert_like_the_clean_file(tmp_path, dataset):
    clean = read(tmp_path, TABLE.to_parquet(), "clean.parquet")
    for name in ("row", "time", "label", "id", "amount", "fingerprint"):
        np.testing.assert_array_equal(getattr(dataset, name), getattr(clean, name), name)
    np.testing.assert_array_equal(
        *(FeatureSchema.fit(each.features[:200], ReadConfig()).encode(each.features) for each in (dataset, clean))
    )


def csv(table=TABLE, **options):
    return table.to_csv(**{"index": False} | options)


def spelled(column, spell):
    return csv(TABLE.assign(**{column: TABLE[column].map(spell)}))
