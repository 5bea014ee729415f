"""The queries behind both the dashboard and the workbook, so that the two cannot disagree."""

from datetime import date

import polars as pl
from duckdb import DuckDBPyConnection


def _frame(db: DuckDBPyConnection, query: str, *params: object) -> pl.DataFrame:
    frame: pl.DataFrame = db.sql(query, params=list(params)).pl()
    return frame


def days(db: DuckDBPyConnection) -> list[date]:
    """The trading dates that have orders, latest first."""
    return _frame(db, "SELECT DISTINCT date FROM order_tca ORDER BY date DESC")["date"].to_list()


def rejected_rows(db: DuckDBPyConnection) -> int:
    """How many unreadable rows the loads have left out. Being unreadable, they have no date to narrow them by."""
    return int(_frame(db, "SELECT count(*) FROM rejected_rows").item())


def orders(db: DuckDBPyConnection, first: date, last: date) -> pl.DataFrame:
    """`order_tca` for the dates from `first` to `last`, the worst against its benchmark first."""
    query = """
        FROM order_tca WHERE date BETWEEN ? AND ?
        ORDER BY benchmark_cost DESC NULLS LAST, shortfall DESC NULLS LAST, date, order_id
    """
    return _frame(db, query, first, last)


def fills(db: DuckDBPyConnection, first: date, last: date) -> pl.DataFrame:
    """`fill_tca` for the orders of those dates."""
    query = "FROM fill_tca WHERE date BETWEEN ? AND ? ORDER BY date, order_id, time, source_line"
    return _frame(db, query, first, last)


def order_fills(db: DuckDBPyConnection, day: date, order_id: str) -> pl.DataFrame:
    """One order's `fill_tca`, in time order."""
    query = "FROM fill_tca WHERE date = ? AND order_id = ? ORDER BY time, source_line"
    return _frame(db, query, day, order_id)


def order_intervals(db: DuckDBPyConnection, day: date, order_id: str) -> pl.DataFrame:
    """One order's `intervals`, in time order."""
    query = "FROM intervals WHERE date = ? AND order_id = ? ORDER BY interval_start"
    return _frame(db, query, day, order_id)
