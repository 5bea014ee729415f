"""The trades or quotes of chosen days, gathered from the store into one set of arrays."""

import datetime
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from polars import col

from gpu_kernels.arrays import Array
from gpu_kernels.backend import Device
from tca.market.columns import read_columns
from tca.schema import Table
from tca.store import Snapshot
from tca.store.draft import ROW_GROUP_ROWS
from tca.store.ticks import tick_index


def offsets_of(counts: Array) -> Array:
    """Where each group starts, given how many rows each has, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def _neighbours(gap: int) -> pl.Expr:
    """Numbers the runs of rows that follow each other in one file, with at most `gap` ticks between."""
    skipped = col("start") - (col("start") + col("rows")).shift()
    return (~((col("file") == col("file").shift()) & skipped.is_between(0, gap))).fill_null(True).cum_sum()


class StoredTicks:
    """One table's ticks on some dates."""

    def __init__(self, snapshot: Snapshot, table: Table, dates: Iterable[datetime.date]) -> None:
        self._snapshot, self._files = snapshot, snapshot.files(table, dates)
        self.index = tick_index(snapshot, self._files)

    def locate(self, days: pl.DataFrame) -> pl.DataFrame:
        """The index entry of each symbol and date in `days`, with 0 `rows` where nothing is loaded."""
        located = days.select("symbol", "date").join(
            self.index, on=["symbol", "date"], how="left", maintain_order="left"
        )
        return located.with_columns(col("rows", "venues").fill_null(0))

    def gather(self, located: pl.DataFrame, dtypes: Mapping[str, type], device: Device) -> list[Array]:
        """The offsets of the `located` days, then each column with their rows one after another."""
        wanted = located.with_row_index("day").filter(col("rows") > 0).sort("file", "start")
        # Days that lie close together are read at once, as a row group is decoded whole for any part of it.
        wanted = wanted.with_columns(read=_neighbours(ROW_GROUP_ROWS))
        reads = wanted.group_by("read").agg(col("file", "start").first(), stop=(col("start") + col("rows")).last())
        decoded = {
            read: (start, read_columns(self._snapshot, self._files[file], start, stop - start, list(dtypes), device))
            for read, file, start, stop in reads.iter_rows()
        }
        pieces = wanted.sort("day").group_by(_neighbours(0).alias("piece"), maintain_order=True)
        spans = pieces.agg(col("read", "start").first(), col("rows").sum()).select("read", "start", "rows").rows()
        columns = []
        for place, dtype in enumerate(dtypes.values()):
            parts = [decoded[read][1][place][start - decoded[read][0] :][:rows] for read, start, rows in spans]
            columns.append(parts[0] if len(parts) == 1 else device.xp.concatenate([device.empty(0, dtype), *parts]))
        return [device.put(offsets_of(located["rows"].to_numpy())), *columns]

    def venue_codes(self, located: pl.DataFrame) -> Array:
        """A small number for the venue of each gathered row. Days with a single stream of quotes are all 0."""
        codes = np.zeros(int(located["rows"].sum()), np.int64)
        days = located.with_columns(at=col("rows").cum_sum() - col("rows")).filter(col("venues") > 1)
        for (file,), group in days.partition_by("file", as_dict=True).items():
            first, stop = group.select(a=col("start").min(), b=(col("start") + col("rows")).max()).row(0)
            scan = self._snapshot.scan(self._files[file]).select("venue").slice(first, stop - first)
            venue = scan.select(col("venue").cast(pl.String).fill_null("")).collect().to_series()
            ranks = venue.cast(pl.Enum(venue.unique())).to_physical().to_numpy()
            for start, rows, at in group.select("start", "rows", "at").iter_rows():
                codes[at : at + rows] = ranks[start - first :][:rows]
        return codes
