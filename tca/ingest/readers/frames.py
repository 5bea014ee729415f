"""Frames in memory: Polars, pandas, Arrow and cuDF."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tca.errors import InputError
from tca.ingest.readers.reader import BATCH_ROWS, Chunk, Reader, Wanted


class FrameReader(Reader):
    def __init__(self, frame: Any, name: str) -> None:
        self.name = name
        self._frame: pl.DataFrame | pl.LazyFrame
        library = type(frame).__module__.partition(".")[0]
        if isinstance(frame, pl.DataFrame | pl.LazyFrame):
            self._frame = frame
        elif library == "cudf" and hasattr(frame, "columns"):
            self._frame = pl.DataFrame(frame.to_arrow())
        elif hasattr(frame, "iloc") and hasattr(frame, "columns"):
            self.header, self._frame = _from_pandas(frame)
            return
        elif hasattr(frame, "__arrow_c_stream__"):
            self._frame = pl.DataFrame(frame)
        else:
            remedy = "Give a file's path, or a Polars, pandas, Arrow or cuDF frame."
            raise InputError(name, f"a {type(frame).__name__} cannot be read.", remedy)
        self.header = self._frame.collect_schema().names()

    def chunks(self, wanted: Wanted) -> Iterator[Chunk]:
        row = 1
        for cells in self._pieces(wanted):
            yield Chunk(cells, range(row, row + len(cells)))
            row += len(cells)
        if row == 1:
            yield Chunk(select_wanted(self._frame.lazy().clear(), wanted).collect(), range(0))

    def _pieces(self, wanted: Wanted) -> Iterator[pl.DataFrame]:
        if isinstance(self._frame, pl.LazyFrame):
            yield from select_wanted(self._frame, wanted).collect_batches(chunk_size=BATCH_ROWS)
        else:
            for piece in self._frame.iter_slices(BATCH_ROWS):
                yield select_wanted(piece.lazy(), wanted).collect()


def select_wanted(frame: pl.LazyFrame, wanted: Wanted) -> pl.LazyFrame:
    """The wanted columns, named by position. Text becomes categorical here, where that runs on all cores."""
    dtypes = frame.collect_schema().dtypes()
    return frame.select(
        (pl.nth(i).cast(dtype) if dtype == pl.Categorical and dtypes[i] == pl.String else pl.nth(i)).alias(str(i))
        for i, dtype in wanted.items()
    )


def _from_pandas(frame: Any) -> tuple[list[str], pl.DataFrame]:
    """The names come apart from the frame because pandas allows one twice."""
    names = [str(name) for name in frame.columns]
    columns = [frame.iloc[:, position] for position in range(len(names))]
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is None and values.dtype.kind == "M":
            name = "timestamp"
        if name is not None and str(name) not in names:
            names.append(str(name))
            columns.append(values.to_series())
    return names, pl.DataFrame({str(position): _from_pandas_column(c) for position, c in enumerate(columns)})


def _from_pandas_column(column: Any) -> pl.Series:
    if getattr(column.dtype, "tz", None) is not None:
        # Polars has no zone for an offset such as +05:30.
        column = column.dt.tz_convert("UTC")
    if column.dtype == object:
        # Objects may mix types or zones, and text loses neither.
        column = column.astype("string")
    return pl.Series(pl.from_pandas(column))
