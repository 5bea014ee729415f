"""The tape: hours, prints and best quotes of some days, as the arrays that kernels take."""

from functools import cached_property

import numpy as np

from gpu_kernels.arrays import Array
from gpu_kernels.backend import Device
from gpu_kernels.best_quotes import best_quotes
from gpu_kernels.hours import Hours
from gpu_kernels.marks import AUCTION
from gpu_kernels.prints import Auctions, Prints
from gpu_kernels.quote_time import SUMS_PER_BLOCK, block_count, crossed_rates, sum_quote_blocks
from gpu_kernels.quotes import Quotes
from gpu_kernels.volume import SUMS_PER_PRINT, Volume, accumulate_volume
from tca.market.conditions import excluded_marks
from tca.market.ticks import Located
from tca.settings import Settings

_MOST_CROSSED_RATE = 0.05


class Tape:
    """Each part is read or computed when it is first used, and then stays on the device.

    Kernels count the tape's days from 0; `days` says which they are among all the `Days`.
    """

    def __init__(
        self, days: range, hours: Hours, trades: Located, quotes: Located, settings: Settings, device: Device
    ) -> None:
        self.days, self.hours, self.device = days, hours, device
        self._trades, self._quotes, self._settings = trades, quotes, settings

    @cached_property
    def prints(self) -> Prints:
        dtypes = {"time": np.int64, "price": np.float64, "size": np.float64, "marks": np.int64}
        offsets, time, price, size, marks = self._trades.gather(dtypes, self.device)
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
            device.empty(len(self.days), np.int64),
            device.empty(rows, np.int64),
            device.empty((rows, SUMS_PER_PRINT)),
        )
        device.run(accumulate_volume, len(self.days), self.hours, self.prints, volume)
        return volume

    @cached_property
    def quotes(self) -> Quotes:
        device, dtypes = self.device, {"time": np.int64, "bid": np.float64, "ask": np.float64}
        quotes = Quotes(*self._quotes.gather(dtypes, device))
        if not (self._quotes.venues > 1).any():
            return quotes
        venue = self._quotes.venue_codes()
        book = device.empty((len(self.days), 2 * (int(venue.max()) + 1)))
        best = quotes._replace(bid=device.empty(len(venue)), ask=device.empty(len(venue)))
        device.run(best_quotes, len(self.days), quotes, device.put(venue), book, best.bid, best.ask)
        return best

    @cached_property
    def quote_blocks(self) -> Array:
        blocks = self.device.empty((block_count(len(self.quotes.time)), SUMS_PER_BLOCK))
        self.device.run(sum_quote_blocks, len(blocks), self.quotes, blocks)
        return blocks

    def is_crossed(self) -> Array:
        """For each day, whether its quotes were crossed for too much of it to be trusted."""
        rates = self.device.empty(len(self.days))
        self.device.run(crossed_rates, len(self.days), self.hours, self.quotes, self.quote_blocks, rates)
        return rates > _MOST_CROSSED_RATE
