"""The tags of messages as columns of text."""

import mmap
from collections.abc import Mapping

import numpy as np
import polars as pl

LARGEST_TAG = 99_999


def read_tags(messages: pl.Series, tags: Mapping[str, int]) -> pl.DataFrame:
    """A column for each of `tags`, with its first value in each message, or null. No other tag is read."""
    import pyarrow as pa

    from tca.ingest.formats.fix.scan import scan

    numbers, rows = sorted(set(tags.values())), len(messages)
    column_of = np.full(numbers[-1] + 1, -1)
    column_of[numbers] = range(len(numbers))
    _, bounds, text = messages.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest()).buffers()
    # Most tags are absent. Unlike NumPy's zeros, which come in huge pages, these cost nothing until they are written.
    zeros = mmap.mmap(-1, len(numbers) * rows * 16 or 16, access=mmap.ACCESS_COPY)
    views = np.ndarray((len(numbers), rows, 4), np.uint32, zeros)
    is_used = np.zeros(len(numbers), np.bool_)
    scan(np.frombuffer(text, np.uint8), np.frombuffer(bounds, np.int64, rows + 1), column_of, views, is_used)

    def column(tag: int) -> pl.Expr | pl.Series:
        if not is_used[column_of[tag]]:
            return pl.lit(None, pl.String)
        found = views[column_of[tag]]
        is_given = found[:, 0] != 0
        buffers = [pa.py_buffer(np.packbits(is_given, bitorder="little")), pa.py_buffer(found), text]
        return pl.Series(pa.Array.from_buffers(pa.string_view(), rows, buffers))

    return messages.to_frame().with_columns(**{name: column(tag) for name, tag in tags.items()}).select(tags.keys())
