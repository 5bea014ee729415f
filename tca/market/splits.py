"""Splits: the factors that undo them, and the price jumps that look like one."""

import datetime

import polars as pl
from polars import col

_COMMON_RATIOS = (1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100)
_NEAR_RATE = 0.05


def split_factors(days: pl.DataFrame, splits: pl.DataFrame, base: datetime.date) -> pl.Series:
    """For each `symbol` and `date` of `days`, how many of its shares make one share of the `base` date."""
    factors = pl.repeat(1.0, days.height, eager=True)
    for date, symbol, ratio in splits.select("date", "symbol", "ratio").iter_rows():
        crossed, factor = (days["date"] >= date, ratio) if date > base else (days["date"] < date, 1 / ratio)
        factors = (factors * factor).zip_with(crossed & (days["symbol"] == symbol), factors)
    return factors


def restated(rows: pl.DataFrame, factor: pl.Series, quantities: list[str], prices: list[str]) -> pl.DataFrame:
    """`rows` in the shares of the base date."""
    return rows.with_columns(col(quantities) / factor, col(prices) * factor)


def looks_like_split(before: pl.Expr, after: pl.Expr) -> pl.Expr:
    """Whether two prices differ by nearly the ratio of a common split or reverse split."""
    ratio = pl.max_horizontal(before / after, after / before)
    return pl.any_horizontal((ratio / common - 1).abs() <= _NEAR_RATE for common in _COMMON_RATIOS)
