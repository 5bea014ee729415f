"""Trades and quotes into the store, a bounded number of rows at a time."""

import datetime
from collections.abc import Iterable, Sequence

import polars as pl
from polars import col

from tca.market.conditions import print_marks
from tca.pipeline.tally import Tally
from tca.schema import TRADES, Table
from tca.store import DataFile, Draft
from tca.store.ticks import add_ticks, read_symbols, tick_index

_ROWS_AT_ONCE = 8_000_000
# A date's small files are joined when there are this many, since every file costs every query a little.
_SMALL_FILE_ROWS, _MOST_SMALL_FILES = 500_000, 8


def merge_ticks(draft: Draft, table: Table, batches: Iterable[pl.DataFrame]) -> Tally:
    """`batches` are one file's, with their dates."""
    parts: dict[datetime.date, list[DataFile]] = {}
    tally = Tally()
    for batch in batches:
        tally.loaded += batch.height
        batch = batch.with_columns(print_marks(batch)) if table is TRADES else batch
        is_one_date = batch.height and batch["date"].min() == batch["date"].max()
        for rows in [batch] if is_one_date else batch.partition_by("date"):
            date = rows["date"][0]
            parts.setdefault(date, []).append(add_ticks(draft, table, date, rows))
    for date, new in parts.items():
        tally.duplicate += _settle(draft, table, date, new)
    tally.loaded -= tally.duplicate
    return tally


def _settle(draft: Draft, table: Table, date: datetime.date, new: Sequence[DataFile]) -> int:
    """Bring each symbol's rows of a date into one file, and return how many of the new ones were duplicates."""
    files = draft.files(table, [date])
    index = tick_index(draft, files)
    mixed = set(index.filter(col("symbol").is_duplicated())["file"])
    small = {place for place, file in enumerate(files) if file.rows < _SMALL_FILE_ROWS}
    mixed |= small if len(small) > _MOST_SMALL_FILES else set()
    if not mixed:
        return 0
    sizes = index.filter(col("file").is_in(mixed)).group_by("symbol").agg(col("rows").sum()).sort("symbol")
    old_files = [files[place] for place in sorted(mixed) if files[place] not in new]
    new_files = [files[place] for place in sorted(mixed) if files[place] in new]
    duplicates, written = 0, []
    for group in sizes.with_columns(group=col("rows").cum_sum() // _ROWS_AT_ONCE).partition_by("group"):
        old, read = (read_symbols(draft, some, group["symbol"]) for some in (old_files, new_files))
        rows = pl.concat([*old, *read], how="diagonal")
        if old and read:
            rows, dropped = _without_overlap(table, rows, sum(part.height for part in old))
            duplicates += dropped
        written.append(add_ticks(draft, table, date, rows))
    if duplicates == sum(file.rows for file in new_files) and new_files:
        draft.drop([*new_files, *written])  # Nothing new: the stored files stand, and so do the results.
    else:
        draft.drop([*old_files, *new_files])
    return duplicates


def _without_overlap(table: Table, rows: pl.DataFrame, stored: int) -> tuple[pl.DataFrame, int]:
    """The first `stored` of `rows` are the store's. Of identical rows, the larger count stands.

    Where a file was cut among equal stamps, the side that has more of them gives their order.
    """
    rows = rows.with_columns(_is_new=pl.int_range(pl.len()) >= stored)
    stamps = [rows.filter(_is_new=is_new).select("symbol", "time") for is_new in (False, True)]
    shared = stamps[0].join(stamps[1], on=["symbol", "time"], how="semi").unique()
    if shared.is_empty():
        return rows.drop("_is_new"), 0
    apart, both = (rows.join(shared, on=["symbol", "time"], how=how, maintain_order="left") for how in ("anti", "semi"))
    sides = both.partition_by("_is_new")
    key = [name for name in table.schema if name in both and all(side[name].count() for side in sides)]
    both = both.with_columns(
        _nth=pl.int_range(pl.len()).over(*key, "_is_new"), _count=pl.len().over("symbol", "time", "_is_new")
    )
    both = both.sort("_count", ~col("_is_new"), maintain_order=True).unique(
        [*key, "_nth"], keep="last", maintain_order=True
    )
    merged = pl.concat([apart, both.drop("_nth", "_count")]).drop("_is_new")
    return merged, rows.height - merged.height
