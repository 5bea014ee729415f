"""The `flags` column: why a number is missing or needs care."""

import numpy as np
import polars as pl

from tca.market.arrays import attach
from tca.schema import FLAGS


def with_flags(frame: pl.DataFrame, **conditions: pl.Expr) -> pl.DataFrame:
    """`frame` with the names of the conditions that hold in each row. A row with none has an empty text."""
    if unknown := conditions.keys() - FLAGS.keys():
        raise KeyError(f"Flags that are not declared: {sorted(unknown)}")
    codes = np.zeros(frame.height, np.min_scalar_type(2 ** len(conditions) - 1))
    for bit, holds in enumerate(frame.select(**conditions).fill_null(False)):
        if holds.any():
            codes |= holds.to_numpy().astype(codes.dtype) << bit
    # Millions of rows have only a few combinations, each of which is spelled out once.
    column = pl.Series(codes)
    seen = column.unique().sort()
    texts = [", ".join(name for bit, name in enumerate(conditions) if code >> bit & 1) for code in seen]
    return attach(frame, flags=pl.Series(texts, dtype=pl.Enum(texts)).gather(seen.search_sorted(column)))
