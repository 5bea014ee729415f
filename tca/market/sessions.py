"""Which trading date a time belongs to."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import polars as pl
from polars import col

from tca.errors import FillscopeError
from tca.market.calendars import trading_hours
from tca.schema import SESSIONS

# An order that arrives after the close starts in the next session, however many holidays come first.
_MARGIN = timedelta(days=14)


class Sessions:
    """Trading hours that grow to cover the times they are asked about."""

    def __init__(self, frame: pl.DataFrame | None = None) -> None:
        self.frame = SESSIONS.empty() if frame is None else frame

    def of(self, market: str) -> pl.DataFrame:
        return self.frame.filter(market=market)

    def cover(self, market: str, first: datetime, last: datetime) -> None:
        """Make sure of the hours from `first` to the session after `last`."""
        if self._covers(market, first, last + _MARGIN):
            return
        years = [first.year, (last + _MARGIN).year, *self.of(market)["date"].dt.year().unique()]
        hours = trading_hours(market, min(years), max(years))
        self.frame = pl.concat([self.frame.filter(col("market") != market), hours])
        if not self._covers(market, first, last):
            raise FillscopeError(
                f"The hours of {market} are not known from {first:%Y-%m-%d} to {last:%Y-%m-%d}.\n"
                "Check the dates, or upgrade exchange_calendars."
            )

    def _covers(self, market: str, first: datetime, last: datetime) -> bool:
        have = self.of(market)
        return bool(have.height and have["day_start"][0] <= first and last < have["day_end"][-1])

    def position(self, markets: Iterable[str], time: pl.Expr) -> pl.Expr:
        """The row of `frame` whose trading date holds `time`, in the market that the `market` column names."""
        rows = self.frame.with_row_index("row")
        position = pl.lit(None, pl.Int64)
        for market in markets:
            hours = rows.filter(market=market)
            found = pl.lit(hours["day_end"]).search_sorted(time, side="right").cast(pl.Int64) + hours["row"][0]
            position = pl.when(col("market") == market, time.is_not_null()).then(found).otherwise(position)
        return position

    def take(self, name: str, position: pl.Expr) -> pl.Expr:
        return pl.lit(self.frame[name]).gather(position)

    def with_dates(self, frame: pl.DataFrame, markets: dict[str, str], time: pl.Expr, *others: str) -> pl.DataFrame:
        """`frame` with the trading `date` of `time`. Hours are also made sure of for the `others` time columns."""
        symbols = frame["symbol"].unique().cast(pl.String)
        present = {markets[symbol] for symbol in symbols}
        if not present:
            return frame.with_columns(date=pl.lit(None, pl.Date))
        if len(present) == 1:
            market = pl.lit(next(iter(present)))
        else:
            market = (
                col("symbol")
                .cast(pl.String)
                .replace_strict(markets, return_dtype=pl.Enum(sorted(present)), default=None)
            )
        marked = frame.select(time.alias("time"), *others, market=market)
        for name in sorted(present):
            times = (marked if len(present) == 1 else marked.filter(market=name)).drop("market")
            first, last = times.select(a=pl.min_horizontal(pl.all().min()), b=pl.max_horizontal(pl.all().max())).row(0)
            self.cover(name, first, last)
        if len(present) == 1:
            hours = self.of(name)
            index = hours["day_end"].search_sorted(pl.Series([first, last], dtype=hours["day_end"].dtype), side="right")
            if index[0] == index[1]:  # A day's ticks, which need no search each.
                return frame.with_columns(date=pl.lit(hours["date"][index[0]]))
        return frame.with_columns(marked.select(date=self.take("date", self.position(present, col("time")))))
