"""`tca.status`."""

import datetime
from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl
from polars import col

from tca.schema import INPUT_TABLES, LOADS, ORDER_TCA, QUOTES, RESULT_TABLES, SESSIONS, TRADES
from tca.store import Snapshot, Store, StorePath
from tca.store.ticks import tick_index


@dataclass(frozen=True)
class Status:
    root: Path
    commit: int
    committed_at: datetime.datetime | None
    synthetic: bool
    settings_changed: bool
    """Whether `settings.toml` differs from what the results were computed with."""
    tables: pl.DataFrame
    """`table`, `rows`, `dates`, `first` and `last`."""
    missing: pl.DataFrame
    """`date`, `symbol`, the `missing` market data, and how many `orders` need it."""


def _tables(snapshot: Snapshot) -> pl.DataFrame:
    rows = []
    for table in (INPUT_TABLES | RESULT_TABLES).values():
        dates = snapshot.dates(table)
        if count := sum(file.rows for file in snapshot.files(table)):
            rows.append((table.name, count, len(dates), min(dates, default=None), max(dates, default=None)))
    schema = {"table": pl.String, "rows": pl.Int64, "dates": pl.Int64, "first": pl.Date, "last": pl.Date}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _missing(snapshot: Snapshot) -> pl.DataFrame:
    orders = snapshot.read(ORDER_TCA, columns=["date", "symbol", "market", "window_end", "market_source"])
    orders = orders.filter(col("market_source") != "ticks")
    sessions = snapshot.read(SESSIONS, columns=["market", "date", "day_start"]).sort("day_start")
    orders = orders.sort("window_end").join_asof(
        sessions,
        left_on="window_end",
        right_on="day_start",
        by="market",
        allow_exact_matches=False,
        suffix="_last",
        check_sortedness=False,
    )
    days = orders.with_columns(date=pl.date_ranges("date", pl.max_horizontal("date", "date_last"))).explode("date")
    days = (
        days.join(sessions, on=["market", "date"], how="semi")
        .group_by("date", "symbol")
        .agg(orders=pl.len().cast(pl.Int64))
    )
    lacking = [
        days.join(
            tick_index(snapshot, snapshot.files(table, days["date"].unique())), on=["date", "symbol"], how="anti"
        ).with_columns(missing=pl.lit(table.name))
        for table in (TRADES, QUOTES)
    ]
    missing = pl.concat(lacking).group_by("date", "symbol").agg(col("missing").str.join(" and "), col("orders").first())
    return missing.sort("date", "symbol")


def status(store: StorePath = None) -> Status:
    """What is loaded, and what market data the orders lack."""
    opened = Store(store)
    snapshot = opened.snapshot()
    manifest = snapshot.manifest
    return Status(
        opened.root,
        manifest.commit,
        manifest.time,
        synthetic=bool(snapshot.read(LOADS)["synthetic"].any()),
        settings_changed=msgspec.json.encode(opened.settings()) != msgspec.json.encode(manifest.settings),
        tables=_tables(snapshot),
        missing=_missing(snapshot),
    )
