"""Files of trades or quotes: sorted by symbol and time, with an index of where each symbol's rows lie.

The index spares readers the symbol column, which is the slowest to decode. A symbol's ticks of one date are all
in one file.
"""

import datetime
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from tca.schema import Table
from tca.store.draft import Draft
from tca.store.manifest import DataFile
from tca.store.snapshot import Snapshot

_INDEX = pl.Schema({"symbol": pl.String(), "rows": pl.Int64(), "venues": pl.Int64()})


def _steps(column: pl.Series, compare: np.ufunc) -> NDArray[np.int64]:
    """The rows at which `compare(row, row before)` holds. It goes chunk by chunk, which spares a copy of the column."""
    found, at, before = [], 0, None
    for chunk in (chunk.to_numpy() for chunk in column.to_physical().get_chunks() if len(chunk)):
        found.append(np.array([at] if before is not None and compare(chunk[0], before) else [], np.int64))
        found.append(np.flatnonzero(compare(chunk[1:], chunk[:-1])) + at + 1)
        at, before = at + len(chunk), chunk[-1]
    return np.concatenate(found)


def _symbol_runs(ticks: pl.DataFrame) -> pl.DataFrame:
    starts = np.append(0, _steps(ticks["symbol"], np.not_equal))
    symbols = ticks["symbol"].gather(starts).cast(pl.String)
    return pl.DataFrame({"symbol": symbols, "start": starts, "rows": np.diff(starts, append=ticks.height)})


def _in_order(ticks: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`ticks` by symbol and time, equal stamps staying as they came, and the run of each symbol.

    Vendors' files are by symbol or by time already, and neither needs a sort by comparison.
    """
    codes = ticks["symbol"].to_physical()
    if len(_steps(codes, np.not_equal)) < codes.n_unique():
        runs = _symbol_runs(ticks)
        if not runs["symbol"].is_sorted():
            ticks = pl.concat(ticks.slice(start, rows) for _, start, rows in runs.sort("symbol").iter_rows())
            runs = _symbol_runs(ticks)
    else:
        symbols = ticks["symbol"].unique().sort()
        ranks = np.zeros(int(symbols.to_physical().to_numpy().max()) + 1, np.min_scalar_type(len(symbols)))
        ranks[symbols.to_physical().to_numpy()] = np.arange(len(symbols))
        ticks = ticks[pl.Series(np.argsort(ranks[codes.to_numpy()], kind="stable"), dtype=pl.UInt32)]
        runs = _symbol_runs(ticks)
    if not np.isin(_steps(ticks["time"], np.less), runs["start"]).all():
        ticks = ticks.sort(col("symbol").to_physical().rle_id(), "time", maintain_order=True)
    return ticks, runs


def add_ticks(draft: Draft, table: Table, date: datetime.date, ticks: pl.DataFrame, source: int = 0) -> DataFile:
    ticks, index = _in_order(ticks)
    if "venue" in ticks and ticks["venue"].min() != ticks["venue"].max():
        venues = ticks.group_by("symbol").agg(venues=col("venue").drop_nulls().n_unique())
        index = index.join(venues.cast({"symbol": pl.String}), on="symbol", maintain_order="left")
    else:
        index = index.with_columns(venues=1)
    note = msgspec.json.encode(index.select(*_INDEX).to_dict(as_series=False)).decode()
    return draft.add(table, date, ticks, note, source)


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
