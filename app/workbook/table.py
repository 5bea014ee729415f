"""Any frame as a plain sheet."""

from pathlib import Path

import polars as pl

from app.workbook.xlsx.book import new_book
from app.workbook.xlsx.listing import Listing
from tca.errors import FillscopeError
from tca.schema import Column, Unit

_SHEET_COLUMNS = 16_384


def _column(name: str, values: pl.Series) -> Column:
    """A query may give any name to anything, so only the type says how a column is shown."""
    zone = values.dtype.time_zone if isinstance(values.dtype, pl.Datetime) else None
    label = f"{values.name} ({zone})" if zone else values.name
    return Column(name, Unit.NUMBER if values.dtype.is_numeric() else Unit.TEXT, label, "")


def write_table(path: Path, frame: pl.DataFrame) -> None:
    """Write `frame` with its column names as the first row. Zoned times show their own zone's clock."""
    if frame.width > _SHEET_COLUMNS:
        raise FillscopeError(
            f"There are {frame.width:,} columns, and a sheet holds {_SHEET_COLUMNS:,}.\n"
            "Select fewer, or write .parquet or .csv."
        )
    columns = [_column(str(index), values) for index, values in enumerate(frame)]
    numbered = pl.DataFrame([values.alias(str(index)) for index, values in enumerate(frame)])
    synthetic = frame.schema.get("synthetic") == pl.Boolean and frame["synthetic"].any()
    with new_book(path) as book:
        Listing("Synthetic data" if synthetic else "Data", columns, synthetic=synthetic).write(book, [numbered])
