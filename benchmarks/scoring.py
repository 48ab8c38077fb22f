"""`score` against a bare read, prediction and write of the same model; and one row through a loaded model."""

import json
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from measure import Case, Setting

ROWS, PART_ROWS = 5_000_000, 1_000_000
MODEL = "raw-all-history"


def prepare(setting: Setting) -> None:
    import riskdossier

    data = {"path": riskdossier.simulate(60_000), "time": "time", "target": "fraud", "id": "payment_id"}
    config = {"model": {"id": "payments"}, "data": data | {"entities": ["customer_id", "merchant_id"]}}
    riskdossier.run(config | {"embeddings": {}, "comparison": {"candidate": MODEL}}, setting.folder / "scoring")
    part = pa.Table.from_pandas(riskdossier.simulate(PART_ROWS, seed=1).drop(columns="fraud"))
    with pq.ParquetWriter(setting.folder / "rows.parquet", part.schema) as writer:
        for _ in range(ROWS // PART_ROWS):
            writer.write_table(part)


def ours(setting: Setting) -> dict[str, float]:
    from riskdossier.cli.main import status_of

    folder = setting.folder
    assert not status_of(["score", f"{folder}/scoring", f"{folder}/rows.parquet", "--out", f"{folder}/ours.parquet"])
    return {}


def bare(setting: Setting) -> dict[str, float]:
    """No verification, checks, fills, calibration or counts, and the whole table in memory."""
    import pyarrow.compute as pc
    import xgboost

    models = setting.folder / "scoring/restricted/models"
    features = json.loads((models / "features.json").read_text())
    table = pq.read_table(setting.folder / "rows.parquet", columns=["payment_id", *features])
    matrix = np.empty((len(table), len(features)), np.float32)
    for at, (name, categories) in enumerate(features.items()):
        matrix[:, at] = table[name] if categories is None else pc.index_in(table[name], pa.array(categories))
    scores = xgboost.Booster(model_file=models / f"{MODEL}.ubj").inplace_predict(matrix)
    pq.write_table(pa.table({"id": table["payment_id"], "score": scores}), setting.folder / "bare.parquet")
    return {}


def one_row(setting: Setting) -> str:
    import riskdossier

    model, rows, found = riskdossier.load(Path(setting.folder, "scoring")), riskdossier.simulate(5000)[:1000], []
    for kind, each in (("frame", [rows[at : at + 1] for at in rows.index]), ("mapping", rows.to_dict("records"))):
        milliseconds = []
        for row in each:
            started = time.perf_counter()
            model.predict_proba(row)
            milliseconds.append(1000 * (time.perf_counter() - started))
        median, slow = np.percentile(milliseconds, [50, 99])
        found.append(f"one row as a {kind}: median {median:.1f} ms, 99th percentile {slow:.1f} ms")
    return "; ".join(found)


CASES = {"score": Case(prepare, ours, bare, one_row)}
