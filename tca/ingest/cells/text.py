"""Text and identifiers."""

from collections.abc import Callable
from typing import Any

import polars as pl

from tca.ingest.checks import Checks

# Fixed-width exports pad with NUL, and files joined end to end keep their byte-order marks.
_PADDING = " \t\r\n\0\u00a0\u202f\u3000\u200b\ufeff"
# Printable ASCII with no space at either end and no = in front.
_PLAINLY_CLEAN = r"^[!-<>-~]([ -~]*[!-~])?$"
_EXACT_FLOATS = 2.0**53

NO_VALUE = ("", "-", "--", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", r"\n", "0n", "0np")
"""How programs write a missing number or time, in lower case. As text these are real: NA is a ticker."""


def read_text(cells: pl.Series) -> pl.Series:
    """Trimmed text, null where empty."""
    text = as_text(cells)
    return text if _is_clean(text) else _cleaned(text)


def read_categories(cells: pl.Series) -> pl.Series:
    """The same as `read_text`, for many rows of few values."""
    if cells.dtype == pl.Categorical() and _is_clean(cells.unique().cast(pl.String)):
        return cells
    return read_text(cells).cast(pl.Categorical)


def read_identifiers(cells: pl.Series, checks: Checks) -> pl.Series:
    """Text, refused where it has been a floating-point number and lost digits, which would merge two rows' ids."""
    text = read_text(cells)
    if cells.dtype.is_float():
        rounded = cells.fill_nan(None).abs() >= (_EXACT_FLOATS if cells.dtype == pl.Float64 else 2.0**24)
    else:
        rounded = text.str.contains(r"^\d[.,]\d+[eE]\+\d\d$")
    problem = "{value} is a long identifier that was rounded as a number."
    checks.refuse(rounded, cells.name, problem, "Export the column as text.")
    return text


def as_text(cells: pl.Series) -> pl.Series:
    """Cells of any type as text. A whole number has no point, since pandas holds integers with gaps as floats."""
    if cells.dtype.is_float():
        numbers = cells.fill_nan(None)
        whole = numbers.cast(pl.Int64, strict=False).cast(pl.String)
        return whole.zip_with((numbers == numbers.floor()) & whole.is_not_null(), numbers.cast(pl.String))
    try:
        return cells.cast(pl.String)
    except pl.exceptions.PolarsError:
        return pl.Series(cells.name, [None if cell is None else str(cell) for cell in cells.to_list()], pl.String)


def map_distinct(text: pl.Series, read: Callable[[str], Any], dtype: pl.DataType | type[pl.DataType]) -> pl.Series:
    """`read` applied to each cell, at the cost of one call for each distinct value."""
    distinct = text.drop_nulls().unique()
    if distinct.is_empty():
        return pl.Series(text.name, dtype=dtype).clear(len(text))
    values = pl.Series([read(value) for value in distinct.cast(pl.String)], dtype=dtype)
    return text.replace_strict(distinct, values, default=None, return_dtype=dtype)


def _is_clean(text: pl.Series) -> bool:
    repeats = text.head(1000).n_unique() < 500
    values = text.unique() if repeats else text
    return bool(values.str.contains(_PLAINLY_CLEAN).all()) or values.equals(_cleaned(values))


def _cleaned(text: pl.Series) -> pl.Series:
    # ="007" is how an export keeps Excel from dropping the zeros.
    trimmed = text.str.strip_chars(_PADDING).str.replace(r'^="(.*)"$', "$1")
    return trimmed.str.normalize("NFC").replace("", None)
