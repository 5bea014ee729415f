"""A query's rows as a file."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

import polars as pl
from duckdb import DuckDBPyRelation

from tca.errors import FillscopeError

_BATCH_ROWS = 250_000
_FORMULA_START = r"^([=+\-@\t\r])"


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A place to write that becomes `path` only once it is complete, so a failure spares the file that was there."""
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        draft.touch()
        yield draft
        draft.replace(path)
    except OSError as error:
        remedy = "Check that the folder exists, and close the file if it is open."
        raise FillscopeError(f"{path} cannot be written: {error.strerror or error}.\n{remedy}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _inert(frame: pl.DataFrame) -> pl.DataFrame:
    """A spreadsheet runs a CSV cell that looks like a formula, unless an apostrophe comes first."""
    names = pl.Series(frame.columns).str.replace(_FORMULA_START, "'$1")
    frame = frame.with_columns(
        (pl.selectors.string() | pl.selectors.categorical() | pl.selectors.enum())
        .cast(pl.String)
        .str.replace(_FORMULA_START, "'$1")
    )
    return frame.rename(dict(zip(frame.columns, names, strict=True)))


def _flat(rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """Lists, structs and intervals as DuckDB spells them, for formats that have only plain cells."""
    nested = {"list", "array", "struct", "map", "union", "interval", "blob"}
    names = ['"' + name.replace('"', '""') + '"' for name in rows.columns]
    cells = [f"#{i + 1}{'::VARCHAR' if kind.id in nested else ''} AS {names[i]}" for i, kind in enumerate(rows.types)]
    return rows.project(", ".join(cells))


def write_csv(rows: DuckDBPyRelation, stream: BinaryIO) -> int:
    reader, count = _flat(rows).to_arrow_reader(_BATCH_ROWS), 0
    _inert(cast(pl.DataFrame, pl.from_arrow(reader.schema.empty_table()))).write_csv(stream)
    for batch in reader:
        _inert(cast(pl.DataFrame, pl.from_arrow(batch))).write_csv(stream, include_header=False)
        count += batch.num_rows
    return count


def write_query(rows: DuckDBPyRelation, path: Path) -> int:
    """Write `rows` in the format that `path` ends in, and return how many there were."""
    suffix = path.suffix.lower()
    if suffix not in (".parquet", ".csv", ".xlsx"):
        raise FillscopeError(f"{path} does not say which format to write.\nEnd the name in .parquet, .csv or .xlsx.")
    with whole_file(path) as draft:
        if suffix == ".parquet":
            rows.write_parquet(str(draft))
            return int(pl.scan_parquet(draft, glob=False).select(pl.len()).collect().item())
        if suffix == ".csv":
            with draft.open("wb") as stream:
                return write_csv(rows, stream)
        from app.workbook import write_table

        frame: pl.DataFrame = _flat(rows).pl()
        write_table(draft, frame)
        return frame.height
