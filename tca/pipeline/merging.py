"""Stored rows and a new file's, together: what the tables have in common."""

from collections.abc import Sequence

import polars as pl
from polars import col

from tca.errors import InputError
from tca.pipeline.tally import Tally
from tca.schema import SET_BY_LOAD


def _values(frame: pl.DataFrame) -> list[str]:
    return [name for name in frame.columns if name not in SET_BY_LOAD and not name.startswith("_")]


def without_repeats(rows: pl.DataFrame, key: Sequence[str], terms: Sequence[str], remedy: str) -> pl.DataFrame:
    """One file's rows, each `key` once. Rows that share a key must agree on `terms`; the first of `key` is the id."""
    identified = col(key[0]).is_not_null()
    if rows[key[0]].drop_nulls().n_unique() == rows[key[0]].count():
        return rows
    repeats = rows.filter(identified & pl.struct(key).is_duplicated())
    clashes = repeats.unique([*key, *terms], keep="first", maintain_order=True).with_columns(
        first_line=col("source_line").first().over(key)
    )
    for row in clashes.filter(col("source_line") != col("first_line")).head(1).iter_rows(named=True):
        problem = f'"{row[key[0]]}" was given with other values at {row["first_line"]}.'
        raise InputError(row["source_file"], problem, remedy, line=row["source_line"], column=key[0])
    return rows.filter(~identified | pl.struct(key).is_first_distinct())


def apply_matches(old: pl.DataFrame, new: pl.DataFrame, matches: pl.DataFrame) -> tuple[pl.DataFrame, Tally]:
    """Stored rows and new ones together; `matches` pairs the row numbers, `old` and `new`, that are the same thing.

    A new row that says nothing new is a duplicate. Otherwise it replaces the old one, but for what it leaves empty.
    """
    both = pl.concat([old, new], how="diagonal")
    before, after = both[matches["old"]], both[matches["new"] + old.height]
    updated = after.with_columns(col(name).fill_null(before[name]) for name in _values(both))
    changed = updated.select(
        pl.any_horizontal(col(name).ne_missing(before[name]) for name in _values(both))
    ).to_series()
    gone = pl.concat([matches["old"].filter(changed), matches["new"] + old.height])
    merged = pl.concat(
        [both.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(gone.implode())), updated.filter(changed)]
    )
    replaced = int(changed.sum())
    return merged, Tally(new.height - matches.height + replaced, matches.height - replaced, replaced)


def merge_by_key(key: Sequence[str], old: pl.DataFrame, rows: pl.DataFrame) -> tuple[pl.DataFrame, Tally]:
    """The new file's rows take the place of all stored ones with their `key`."""
    values = [name for name in rows.columns if name in (*key, *_values(rows))]
    new = rows.unique(values, keep="last", maintain_order=True)
    fresh, kept = (
        new.join(old, on=values, how="anti", nulls_equal=True),
        old.join(new, on=key, how="anti", nulls_equal=True),
    )
    replaced = max(old.height - kept.height - (new.height - fresh.height), 0)
    merged = pl.concat([kept, new]).sort(*key, maintain_order=True)
    return merged, Tally(fresh.height, rows.height - fresh.height, replaced)
