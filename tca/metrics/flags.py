"""The `flags` column: why a number is missing or needs care."""

import polars as pl

from tca.schema import FLAGS


def with_flags(frame: pl.DataFrame, **conditions: pl.Expr) -> pl.DataFrame:
    """`frame` with the names of the conditions that hold in each row. A row with none has an empty text."""
    if unknown := conditions.keys() - FLAGS.keys():
        raise KeyError(f"Flags that are not declared: {sorted(unknown)}")
    dtype = pl.UInt8 if len(conditions) <= 8 else pl.UInt32
    bits = [
        holds.fill_null(False).cast(dtype) * pl.lit(1 << bit, dtype) for bit, holds in enumerate(conditions.values())
    ]
    codes = frame.select(pl.sum_horizontal(bits)).to_series()
    # Millions of rows have only a few combinations, each of which is spelled out once.
    seen = codes.unique().sort()
    texts = [", ".join(name for bit, name in enumerate(conditions) if code >> bit & 1) for code in seen]
    return frame.with_columns(flags=pl.Series(texts, dtype=pl.Enum(texts)).gather(seen.search_sorted(codes)))
