"""Numbers, with either decimal mark, thousands separators, currency signs and accountants' minus signs."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import polars as pl

from tca.ingest.cells.context import Context
from tca.ingest.cells.text import NO_VALUE, as_text, map_distinct, read_text
from tca.ingest.checks import Checks
from tca.ingest.options import DecimalMark

# Not GBp or GBX: pence among pounds would be wrong by 100 times.
_CURRENCY = re.compile(r"(?:US|HK|NZ|[ACRS])?\$|[€£¥₹₩]|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|HKD|SGD|CNY|INR|SEK|NOK|DKK")
_SIGNED = re.compile(r"\((?P<bracketed>.*)\)|-(?P<leading>.*)|(?P<trailing>.*)-|\+?(?P<positive>.*)", re.DOTALL)
_THOUSANDS_GAP = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_UNSIGNED = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?", re.ASCII)
_SWAP_MARKS = str.maketrans(",.", ".,")
_EITHER_WAY = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"
_VOTES_A_COLUMN = 200


def read_numbers(cells: pl.Series, context: Context, checks: Checks) -> pl.Series:
    """Finite floats, null where the cell is empty or NaN."""
    if cells.dtype == pl.Float32:
        # Widened directly, 179.57 would become 179.570007.
        numbers = cells.cast(pl.String).cast(pl.Float64)
    elif cells.dtype.is_numeric():
        numbers = cells.cast(pl.Float64)
    else:
        numbers = _from_text(as_text(cells), context, checks)
    if math.isfinite(numbers.sum()):
        return numbers
    checks.refuse(numbers.is_infinite(), cells.name, "{value} is not a finite number.", "Correct the cell.")
    return numbers.fill_nan(None)


def read_rates(cells: pl.Series, context: Context, checks: Checks) -> pl.Series:
    """Fractions, which may be written as percentages with their sign."""
    if cells.dtype.is_numeric():
        return read_numbers(cells, context, checks)
    text = read_text(cells)
    numbers = read_numbers(text.str.strip_suffix("%"), context, checks)
    return (numbers / 100).round(14).zip_with(text.str.ends_with("%"), numbers)


def read_ratios(cells: pl.Series, context: Context, checks: Checks) -> pl.Series:
    """Numbers, which may be written as new to old: 4:1, 4/1 or 4-for-1."""
    if cells.dtype.is_numeric():
        return read_numbers(cells, context, checks)
    text = read_text(cells)
    halves = text.str.extract_groups(r"(?i)^(.+?)\s*(?::|/|-?for-?)\s*(.+)$").struct.unnest()
    new, old = (half.alias(cells.name) for half in halves)
    ratios = read_numbers(new.fill_null(text), context, checks) / read_numbers(old.fill_null("1"), context, checks)
    checks.refuse(~ratios.is_finite(), cells.name, "{value} is not a ratio.", "Write it like 4, 4:1 or 4-for-1.")
    return ratios


def read_counts(cells: pl.Series, context: Context, checks: Checks) -> pl.Series:
    if cells.dtype == pl.Int64:
        return cells
    numbers = read_numbers(cells, context, checks)
    counts = numbers.cast(pl.Int64, strict=False)
    checks.refuse(numbers.ne_missing(counts), cells.name, "{value} is not a whole number.", "Correct the cell.")
    return counts


def decimal_mark_shown(columns: Iterable[pl.Series]) -> DecimalMark | None:
    """The mark of most of the cells that can be read in only one way."""
    votes: Counter[DecimalMark] = Counter()
    for text in map(as_text, (cells for cells in columns if not cells.dtype.is_numeric())):
        marked = text.filter(text.str.contains("[.,]") & ~text.str.contains(_EITHER_WAY))
        for cell in marked.head(_VOTES_A_COLUMN).str.strip_chars(" %"):
            point, comma = _parse(cell, "point"), _parse(cell, "comma")
            if (point is None) != (comma is None):
                votes["point" if comma is None else "comma"] += 1
    return votes.most_common(1)[0][0] if votes else None


def _from_text(text: pl.Series, context: Context, checks: Checks) -> pl.Series:
    mark = context.decimal_mark() if text.str.contains("[.,]").any() else "point"
    if mark is None:
        doubtful = text.str.contains(_EITHER_WAY) & text.str.contains("," if context.point_is_usual else "[.,]")
        problem = "{value} could have a decimal mark or a thousands separator, and no other cell settles it."
        remedy = "Add --decimal point (1,234.5) or --decimal comma (1.234,5)."
        checks.refuse(doubtful, text.name, problem, remedy, needs_flag=True)
        mark = "point"
    plain = text if mark == "point" else text.str.replace_many([",", "."], [".", ","])
    numbers = plain.cast(pl.Float64, strict=False)
    if numbers.null_count() == text.null_count():
        return numbers

    rest = read_text(text.set(numbers.is_not_null(), None))
    numbers = numbers.fill_null(map_distinct(rest, lambda cell: _parse(cell, mark), pl.Float64))
    unread = rest.set(numbers.is_not_null() | rest.str.to_lowercase().is_in(NO_VALUE), None)
    other: DecimalMark = "comma" if mark == "point" else "point"
    settled_by = "--decimal" if context.options.decimal else "the rest of the file"
    checks.refuse(
        map_distinct(unread, lambda cell: _parse(cell, other), pl.Float64).is_not_null(),
        text.name,
        f"{{value}} does not fit the decimal {mark} that {settled_by} gives.",
        "Use one decimal mark throughout, and name it with --decimal point or --decimal comma.",
    )
    checks.refuse(unread.is_not_null(), text.name, "{value} is not a number.", "Write it like 1234.5, with no unit.")
    return numbers


def _parse(cell: str, mark: DecimalMark) -> float | None:
    cell = _CURRENCY.sub("", unicodedata.normalize("NFKC", cell), count=1)
    signed = _SIGNED.fullmatch(cell.replace("−", "-").replace("–", "-").strip())
    if signed is None or signed.lastgroup is None:
        return None
    digits = _THOUSANDS_GAP.sub("", signed[signed.lastgroup].strip())
    if mark == "comma":
        digits = digits.translate(_SWAP_MARKS)
    if not _UNSIGNED.fullmatch(digits):
        return None
    return float(digits.replace(",", "")) * (1 if signed.lastgroup == "positive" else -1)
