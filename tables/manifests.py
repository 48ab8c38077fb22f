"""Folders whose manifest says which files are the table. Read as plain Parquet, they would give deleted rows too."""

from importlib import util
from pathlib import Path

import pyarrow as pa

from ..core.errors import InputError
from .sheet import Sheet

DELTA = "a Delta table"
_MARKS = {
    "_delta_log": DELTA,
    "metadata/*.metadata.json*": "an Iceberg table",
    ".hoodie": "a Hudi table",
    "snapshot/snapshot-*": "a Paimon table",
    "_spark_metadata": "the output of a Spark stream",
    "*/_orc_acid_version": "a transactional Hive table",
    "delta_[0-9]*_[0-9]*": "a transactional Hive table",
}


def _kind(folder: Path) -> str | None:
    return next((kind for mark, kind in _MARKS.items() if any(folder.glob(mark))), None)


def is_delta(folder: Path) -> bool:
    return _kind(folder) == DELTA


def require_no_manifest(folder: Path) -> None:
    """Nor may one lie below the folder, or above it if the folder is one of a table's partitions."""
    above, top = [], folder.resolve()
    while "=" in top.name or top.name == "data":
        above.append(top := top.parent)
    below = sorted(each for each in folder.rglob("*") if each.is_dir())
    for place in (folder, *above, *below):
        if kind := _kind(place):
            relation = "is" if place == folder else f"is part of {place}," if place in above else f"holds {place},"
            fix = "Name the table's own folder." if kind == DELTA else "Export its current rows, or use `data.sql`."
            raise InputError(f"{folder} {relation} {kind}. Only its manifest says which files are current. {fix}")
        if place not in above and (place / "_temporary").exists():
            raise InputError(f"{place} has a folder _temporary, so a write to it did not finish. Export it again.")
        if place not in above and len(list(place.glob("_committed_[0-9]*"))) > 1:
            raise InputError(
                f"{place} was written more than once by Databricks, and may still hold replaced files. Export the "
                "table to a new folder."
            )


def read_delta(folder: Path) -> Sheet:
    if not util.find_spec("deltalake"):
        raise InputError(f"{folder} is {DELTA}. Install the `delta` extra to read it, or export its current rows.")
    from deltalake import DeltaTable
    from deltalake.exceptions import DeltaError

    try:
        table = DeltaTable(folder)
        in_one_order = {"datafusion.execution.target_partitions": "1"}
        return Sheet(pa.table(table.scan(session_config=in_one_order)), [f"{DELTA}, at version {table.version()}"])
    except (DeltaError, OSError, pa.ArrowException) as error:
        raise InputError(f"{folder} is {DELTA} that cannot be read ({error}). Copy all of it again.") from error
