"""The tape: hours, prints and best quotes of some days, as the arrays that kernels take."""

from functools import cached_property

import numpy as np
import polars as pl
from polars import col

from gpu_kernels.arrays import NO_TIME, Array
from gpu_kernels.backend import Device
from gpu_kernels.best_quotes import best_quotes
from gpu_kernels.hours import Hours
from gpu_kernels.marks import AUCTION
from gpu_kernels.prints import Auctions, Prints
from gpu_kernels.quote_time import SUMS_PER_BLOCK, block_count, crossed_rates, sum_quote_blocks
from gpu_kernels.quotes import Quotes
from gpu_kernels.volume import SUMS_PER_PRINT, Volume, accumulate_volume
from tca.market.conditions import excluded_marks
from tca.market.ticks import StoredTicks
from tca.settings import Settings

_MOST_CROSSED_RATE = 0.05
_AS_INT64 = (pl.selectors.temporal() | pl.selectors.integer()).cast(pl.Int64).fill_null(NO_TIME)


def put_columns(device: Device, frame: pl.DataFrame, *columns: str | pl.Expr) -> list[Array]:
    """Columns as kernels take them: times as int64 with `NO_TIME` for none, and NaN for an unknown float."""
    chosen = frame.select((col(c) if isinstance(c, str) else c).alias(str(i)) for i, c in enumerate(columns))
    return [device.put(column.to_numpy()) for column in chosen.with_columns(_AS_INT64)]


def get_floats(device: Device, name: str, array: Array) -> pl.Series:
    """A kernel's floats as a column, NaN being null."""
    return pl.Series(name, device.get(array), nan_to_null=True)


class Tape:
    """Each part is read or computed when it is first used, and then stays on the device.

    `days` has a symbol and its `SESSIONS` columns in each row, sorted by symbol and date.
    """

    def __init__(
        self, days: pl.DataFrame, trades: StoredTicks, quotes: StoredTicks, settings: Settings, device: Device
    ) -> None:
        self.days, self.device = days, device
        self._trades, self._quotes, self._settings = trades, quotes, settings
        self._trade_days, self._quote_days = trades.locate(days), quotes.locate(days)
        self.has_trades, self.has_quotes = self._trade_days["rows"] > 0, self._quote_days["rows"] > 0

    @cached_property
    def hours(self) -> Hours:
        runs_on = (col("symbol").shift(-1) == col("symbol")) & (col("open").shift(-1) == col("close"))
        lunch = [col(name).fill_null(col("close")) for name in ("break_start", "break_end")]
        return Hours(
            *put_columns(
                self.device, self.days, "day_start", "open", *lunch, "close", "day_end", runs_on.fill_null(False)
            )
        )

    @cached_property
    def prints(self) -> Prints:
        dtypes = {"time": np.int64, "price": np.float64, "size": np.float64, "marks": np.int64}
        offsets, time, price, size, marks = self._trades.gather(self._trade_days, dtypes, self.device)
        return Prints(offsets, time, price, size, marks, excluded_marks(self._settings))

    @cached_property
    def auctions(self) -> Auctions:
        xp = self.device.xp
        rows = xp.flatnonzero((self.prints.marks & AUCTION) != 0)
        return Auctions(xp.searchsorted(rows, self.prints.offsets), rows)

    @cached_property
    def volume(self) -> Volume:
        device, rows = self.device, len(self.prints.time)
        volume = Volume(
            self.prints.offsets,
            device.empty(self.days.height, np.int64),
            device.empty(rows, np.int64),
            device.empty((rows, SUMS_PER_PRINT)),
        )
        device.run(accumulate_volume, self.days.height, self.hours, self.prints, volume)
        return volume

    @cached_property
    def quotes(self) -> Quotes:
        device, dtypes = self.device, {"time": np.int64, "bid": np.float64, "ask": np.float64}
        quotes = Quotes(*self._quotes.gather(self._quote_days, dtypes, device))
        if not (self._quote_days["venues"] > 1).any():
            return quotes
        venue = self._quotes.venue_codes(self._quote_days)
        book = device.empty((self.days.height, 2 * (int(venue.max()) + 1)))
        best = quotes._replace(bid=device.empty(len(venue)), ask=device.empty(len(venue)))
        device.run(best_quotes, self.days.height, quotes, device.put(venue), book, best.bid, best.ask)
        return best

    @cached_property
    def quote_blocks(self) -> Array:
        blocks = self.device.empty((block_count(len(self.quotes.time)), SUMS_PER_BLOCK))
        self.device.run(sum_quote_blocks, len(blocks), self.quotes, blocks)
        return blocks

    @cached_property
    def is_crossed(self) -> pl.Series:
        """For each day, whether its quotes were crossed for too much of it to be trusted."""
        rates = self.device.empty(self.days.height)
        self.device.run(crossed_rates, self.days.height, self.hours, self.quotes, self.quote_blocks, rates)
        return pl.Series(self.device.get(rates) > _MOST_CROSSED_RATE)
