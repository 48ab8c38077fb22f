"""The result of a query, through SQLAlchemy. The connection's address stays in the environment."""

import os
from importlib import util
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..core.data_config import SqlConfig
from ..core.errors import InputError, OutsideError
from .given import arrow_column
from .sheet import Sheet

BATCH_ROWS = 50_000
_READ_ONLY = {"sqlite": "PRAGMA query_only = ON", "postgresql": "SET TRANSACTION READ ONLY"}


def read_query(settings: SqlConfig) -> Sheet:
    """No error is chained: the libraries' own may show the address."""
    if not util.find_spec("sqlalchemy"):
        raise InputError("`sql` needs SQLAlchemy. Install the `sql` extra, and your database's driver.")
    from sqlalchemy.exc import DBAPIError, SQLAlchemyError

    engine = _engine(settings.connection)
    try:
        connection = engine.connect()
    except (SQLAlchemyError, TypeError, ValueError) as error:
        reason = _reason(error, engine.url)
        raise OutsideError(f"Cannot connect to the database that {settings.connection} names: {reason}") from None
    try:
        with connection:  # it never commits
            if statement := _READ_ONLY.get(engine.dialect.name):
                connection.exec_driver_sql(statement)
            options = {"no_parameters": True, "stream_results": True}  # so that % and :name stay the query's own text
            result = connection.exec_driver_sql(settings.query, execution_options=options)
            names = list(result.keys())
            batches = [list(map(arrow_column, zip(*rows, strict=True))) for rows in result.partitions(BATCH_ROWS)]
    except SQLAlchemyError as error:
        kind = OutsideError if isinstance(error, DBAPIError) and error.connection_invalidated else InputError
        raise kind(f"The query on {settings.connection} failed: {_reason(error, engine.url)}") from None
    if not batches:
        raise InputError(f"The query on {settings.connection} gave no rows. Check its conditions.")
    columns = [_joined(parts) for parts in zip(*batches, strict=True)]
    return Sheet(pa.table(columns, names), [f"a query's result, from {engine.dialect.name}"])


def _engine(variable: str) -> Any:
    import sqlalchemy
    from sqlalchemy.exc import ArgumentError, NoSuchModuleError

    example = "such as postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///FILE"
    if not (address := os.environ.get(variable, "").strip()):
        raise InputError(f"The environment variable {variable} is not set. Set it to the database's URL, {example}.")
    try:
        url = sqlalchemy.make_url(address)
        if url.drivername == "postgres":
            url = url.set(drivername="postgresql")
        if "@" in (url.host or ""):  # the rest of a password, which every later message would show
            raise ValueError
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except (NoSuchModuleError, ImportError) as error:
        raise InputError(f"The database that {variable} names has no driver here ({error}). Install it.") from None
    except ArgumentError, ValueError:
        raise InputError(f"{variable} is not a database's URL, {example}. In a password, write @ as %40.") from None
    if engine.dialect.name == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
        raise InputError(f"The SQLite file that {variable} names does not exist.")  # connecting would make it
    return engine


def _reason(error: Exception, url: Any) -> str:
    reason = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
    options = [value for values in url.normalized_query.values() for value in values]
    for secret in filter(None, (url.password, *options)):
        reason = reason.replace(str(secret), "...")
    return reason


def _joined(parts: tuple[pa.Array, ...]) -> pa.ChunkedArray:
    """Each batch's type was found from its own values."""
    try:
        return pa.concat_tables([pa.table({"values": each}) for each in parts], promote_options="permissive")[0]
    except pa.ArrowException:
        return pa.chunked_array([each.cast(pa.string()) for each in parts])
