"""`tca.connect` and `tca.sql`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb
import polars as pl

from tca.errors import FillscopeError
from tca.store.store import Store, StorePath


def connect(store: StorePath = None) -> duckdb.DuckDBPyConnection:
    """A DuckDB of your own, with a view for each table. It shows one commit, however long it stays open."""
    return Store(store).connect()


@contextmanager
def refusing_bad_sql() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise FillscopeError(f'{str(error).strip()}\n"SHOW TABLES" and "DESCRIBE order_tca" list the names.') from error


def sql(query: str, store: StorePath = None, *, params: Sequence[Any] | None = None) -> pl.DataFrame:
    """The result of `query` on the store's latest commit."""
    with connect(store) as db, refusing_bad_sql():
        relation = db.sql(query, params=params)
        rows: pl.DataFrame = pl.DataFrame() if relation is None else relation.pl()
        return rows
