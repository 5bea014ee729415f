"""`tca.status`."""

import datetime
from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl
from polars import col

from tca.pipeline.coverage import missing_market_data
from tca.schema import INPUT_TABLES, LOADS, RESULT_TABLES
from tca.store import Snapshot, Store, StorePath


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
    loads: pl.DataFrame


def _tables(snapshot: Snapshot) -> pl.DataFrame:
    rows = []
    for table in (INPUT_TABLES | RESULT_TABLES).values():
        dates = snapshot.dates(table)
        if count := sum(file.rows for file in snapshot.files(table)):
            rows.append((table.name, count, len(dates), min(dates, default=None), max(dates, default=None)))
    schema = {"table": pl.String, "rows": pl.Int64, "dates": pl.Int64, "first": pl.Date, "last": pl.Date}
    return pl.DataFrame(rows, schema=schema, orient="row")


def status(store: StorePath = None) -> Status:
    """What is loaded, and what market data the orders lack."""
    opened = Store(store)
    snapshot = opened.snapshot()
    manifest, loads = snapshot.manifest, snapshot.read(LOADS)
    return Status(
        opened.root,
        manifest.commit,
        manifest.time,
        synthetic=bool(loads.filter(col("withdrawn_at").is_null())["synthetic"].any()),
        settings_changed=msgspec.json.encode(opened.settings()) != msgspec.json.encode(manifest.settings),
        tables=_tables(snapshot),
        missing=missing_market_data(snapshot),
        loads=loads,
    )
