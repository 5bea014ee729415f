"""What a column's cells hold, and the number formats that show them."""

import math
from datetime import date
from typing import NamedTuple, cast

import polars as pl

from tca.schema import Column, Unit

TEXT, GENERAL = "@", "General"
_DIGITS = 15
"""Excel keeps no more of a number than this."""
_DAY_MILLISECONDS = 86_400_000
_UNIX_EPOCH = 25_569
# Excel counts a 29 February 1900 that never was, so its earlier days are off by one.
_FIRST_DAY, _LAST_DAY = date(1900, 3, 1), date(9999, 12, 31)
_SUFFIXES = {Unit.BPS: " (bps)", Unit.SECONDS: " (s)"}
_FIXED = {
    Unit.COUNT: ("#,##0", 0),
    Unit.BPS: ("#,##0.00", 2),
    Unit.RATE: ("#,##0.0%", 5),
    Unit.SECONDS: ("#,##0.000", 3),
}
# Below this a value is what rounding left of a zero.
NOISE = 1e-8


class Shown(NamedTuple):
    values: pl.Series
    """Text, booleans or numbers; dates and times are Excel's serial numbers."""
    number_format: str
    width: int
    """In characters."""
    finer: pl.Series | None = None
    """Formats for the values that `number_format` would show as zero."""

    def part(self, start: int, length: int) -> "Shown":
        finer = None if self.finer is None else self.finer.slice(start, length)
        return self._replace(values=self.values.slice(start, length), finer=finer)


def heading(column: Column) -> str:
    return column.label + _SUFFIXES.get(column.unit, "")


def _largest(values: pl.Series) -> float:
    return cast(float, values.max() or 0)


def _text(values: pl.Series) -> Shown:
    if values.dtype.is_nested() or values.dtype in (pl.Binary, pl.Duration, pl.Object):
        values = pl.Series([None if value is None else str(value) for value in values.to_list()], dtype=pl.String)
    values = values.cast(pl.String)
    # Capitals are wider than the digits that widths are counted in.
    width = _largest(values.str.len_chars() + values.str.count_matches(r"\p{Lu}") * 0.35)
    return Shown(values, TEXT, math.ceil(width))


def _moment(values: pl.Series) -> Shown:
    """Cut to the millisecond, since Excel would round 15:59:59.9997 up to the close."""
    if values.dtype == pl.Time:
        return Shown(values.to_physical() // 1_000_000 / _DAY_MILLISECONDS, "hh:mm:ss.000", 12)
    if not values.cast(pl.Date).is_between(_FIRST_DAY, _LAST_DAY).all():
        # The same bounds as in Python, beyond which a date stands for infinity and cannot be spelled.
        spelled = values.set(~values.cast(pl.Date).is_between(date.min, date.max).fill_null(True), None)
        beyond = (values.to_physical() > 0).replace_strict({True: "infinity", False: "-infinity"})
        return _text(pl.select(pl.coalesce(spelled.cast(pl.String), beyond)).to_series())
    if values.dtype == pl.Date:
        return Shown(values.to_physical() + _UNIX_EPOCH, "yyyy-mm-dd", 10)
    clock = values.dt.replace_time_zone(None).dt.truncate("1ms").dt.epoch("ms")
    pattern = "yyyy-mm-dd hh:mm:ss.000" if (clock % 1000 != 0).any() else "yyyy-mm-dd hh:mm:ss"
    return Shown(clock / _DAY_MILLISECONDS + _UNIX_EPOCH, pattern, len(pattern) - 2)


def _plain_number(values: pl.Series) -> Shown:
    if values.dtype.is_float():
        # By way of text, a 32-bit 0.1 stays 0.1.
        return Shown(values if values.dtype == pl.Float64 else values.cast(pl.String).cast(pl.Float64), GENERAL, 12)
    spelled = values.cast(pl.String)
    digits = spelled.str.replace(r"\.0*$|(\.\d*[1-9])0*$", "$1").str.replace_all(r"^[-0.]*|\.", "")
    if _largest(digits.str.len_bytes()) > _DIGITS:
        return _text(spelled)
    decimals = min(values.dtype.scale, _DIGITS) if isinstance(values.dtype, pl.Decimal) else 0
    return Shown(spelled.cast(pl.Float64), f"{0:.{decimals}f}", int(_largest(spelled.str.len_bytes())))


def _pattern(decimals: int) -> str:
    return f"#,##{0:.{decimals}f}"


def _decimals(sizes: pl.Series, unit: Unit) -> int:
    """As few as show every value in full; for computed values, which never end, as many as a typical one needs."""
    fewest = 0 if unit is Unit.QUANTITY else 2
    if sizes.is_empty():
        return fewest
    if unit is not Unit.MONEY:
        for decimals in range(fewest, 9):
            if ((sizes - sizes.round(decimals)).abs() <= sizes * 1e-14 + 1e-12).all():
                return decimals
    typical = cast(float, sizes.median())
    usual = 2 if unit is not Unit.PRICE else 4 if typical >= 10 else 5
    return max(usual, (1 if unit is Unit.MONEY else 3) - math.floor(math.log10(typical)))


def _width(sizes: pl.Series, decimals: int) -> int:
    return len(f"-{_largest(sizes):,.{decimals}f}")


def _amount(values: pl.Series, unit: Unit) -> Shown:
    """A price, a quantity or money, any of which may be a very small fraction."""
    size = values.abs()
    sizes = size.filter(size.is_finite() & (size > NOISE / 100))
    decimals = _decimals(sizes, unit)
    # Excel shows a negative number that rounds to nothing without its sign, so noise is harmless.
    hidden = size.is_between(NOISE, 0.5 * 10**-decimals)
    if not hidden.any():
        return Shown(values, _pattern(decimals), _width(sizes, decimals))
    needed = pl.select(pl.when(hidden).then(1 - size.log10().floor()).cast(pl.Int32)).to_series()
    finer = needed.replace_strict({n: _pattern(n) for n in needed.drop_nulls().unique()}, default=None)
    width = max(_width(sizes, decimals), int(_largest(needed)) + 3)
    return Shown(values, _pattern(decimals), width, finer)


def show(values: pl.Series, unit: Unit) -> Shown:
    """`values` as Excel can hold them. Whatever it cannot hold exactly as a number or a date becomes text."""
    if values.dtype == pl.Boolean:
        return Shown(values, GENERAL, 7)
    if values.dtype in (pl.Date, pl.Datetime, pl.Time):
        return _moment(values)
    if not values.dtype.is_numeric():
        return _text(values)
    if unit in _FIXED:
        pattern, decimals = _FIXED[unit]
        return Shown(values, pattern, _width(values.abs(), decimals))
    return _amount(values, unit) if unit in (Unit.PRICE, Unit.QUANTITY, Unit.MONEY) else _plain_number(values)
