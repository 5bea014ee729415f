"""Files of trades or quotes: sorted by symbol and time, with an index of where each symbol's rows lie.

The index spares readers the symbol column, which is the slowest to decode. A symbol's ticks of one date are all
in one file.
"""

import datetime
from collections.abc import Iterable, Sequence

import msgspec
import polars as pl
from polars import col

from tca.schema import Table
from tca.store.draft import Draft
from tca.store.manifest import DataFile
from tca.store.snapshot import Snapshot

_INDEX = pl.Schema({"symbol": pl.String(), "rows": pl.Int64(), "venues": pl.Int64()})


def _symbol_runs(ticks: pl.DataFrame) -> pl.DataFrame:
    runs = ticks["symbol"].to_physical().rle().struct.field("len").cast(pl.Int64)
    starts = runs.cum_sum() - runs
    return pl.DataFrame({"symbol": ticks["symbol"].gather(starts).cast(pl.String), "start": starts, "rows": runs})


def _in_order(ticks: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`ticks` by symbol and time, equal stamps staying as they came, and the run of each symbol."""
    runs = _symbol_runs(ticks)
    if runs["symbol"].n_unique() == runs.height:
        times = ticks["time"].to_physical()
        steps_back = (times[1:] < times[:-1]).arg_true().cast(pl.Int64) + 1
        if steps_back.is_in(runs["start"].implode()).all():
            if runs["symbol"].is_sorted():
                return ticks, runs
            ticks = pl.concat(ticks.slice(start, rows) for _, start, rows in runs.sort("symbol").iter_rows())
            return ticks, _symbol_runs(ticks)
    rank = col("symbol").cast(pl.Enum(runs["symbol"].unique().sort())).to_physical()
    ticks = ticks.sort(rank, "time", maintain_order=True)
    return ticks, _symbol_runs(ticks)


def add_ticks(draft: Draft, table: Table, date: datetime.date, ticks: pl.DataFrame) -> DataFile:
    ticks, index = _in_order(ticks)
    if "venue" in ticks and ticks["venue"].min() != ticks["venue"].max():
        venues = ticks.group_by("symbol").agg(venues=col("venue").drop_nulls().n_unique())
        index = index.join(venues.cast({"symbol": pl.String}), on="symbol", maintain_order="left")
    else:
        index = index.with_columns(venues=1)
    return draft.add(table, date, ticks, msgspec.json.encode(index.select(*_INDEX).to_dict(as_series=False)).decode())


def tick_index(snapshot: Snapshot, files: Sequence[DataFile]) -> pl.DataFrame:
    """For each symbol in `files`: its `date`, its `file` (a place in `files`), its `start`, `rows` and `venues`."""
    indexes = [
        pl.DataFrame(msgspec.json.decode(snapshot.note(file)), schema=_INDEX).with_columns(
            date=file.date, file=pl.lit(place, pl.Int64), start=col("rows").cum_sum() - col("rows")
        )
        for place, file in enumerate(files)
    ]
    return pl.concat([pl.DataFrame(schema={**_INDEX, "date": pl.Date, "file": pl.Int64, "start": pl.Int64}), *indexes])


def read_symbols(snapshot: Snapshot, files: Sequence[DataFile], symbols: Iterable[str]) -> list[pl.DataFrame]:
    """From each file, every column of the rows of `symbols`, which must be neighbours in sorted order."""
    index = tick_index(snapshot, files).filter(col("symbol").is_in(list(symbols)))
    spans = index.group_by("file").agg(col("start").min(), col("rows").sum()).sort("file")
    return [snapshot.scan(files[place]).slice(start, rows).collect() for place, start, rows in spans.iter_rows()]
