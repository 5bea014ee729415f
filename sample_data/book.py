"""The best bid and offer."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sample_data.arrays import Floats, Ints
from sample_data.clock import MINUTE
from sample_data.market import Market
from sample_data.stocks import BPS, ROUND_LOT, TICKS_PER_DOLLAR

QUOTES_PER_PRINT = 2.1


@dataclass(frozen=True)
class Book:
    """Quotes in time order, priced in ticks."""

    time: Ints
    bid: Floats
    ask: Floats

    def before(self, time: Ints) -> Ints:
        """The row in force strictly before each time."""
        return np.maximum(np.searchsorted(self.time, time) - 1, 0)

    def price(self, row: Ints, half_spreads: Ints) -> Floats:
        """The bid for -1, the mid for 0 and the ask for +1."""
        bid, ask = self.bid[row], self.ask[row]
        return (bid + ask + half_spreads * (ask - bid)) / 2


def quote_around(time: Ints, log_mid: Floats, spread_bps: Floats) -> Book:
    """The quotes on the tick grid that come nearest to the given mids and spreads."""
    mid = np.exp(log_mid) * TICKS_PER_DOLLAR
    spread = np.maximum(np.rint(mid * spread_bps * BPS), 1)
    bid = np.rint(mid - spread / 2)
    return Book(time, bid, bid + spread)


def draw_book(rng: np.random.Generator, market: Market, time: Ints, shift: Floats) -> Book:
    """Regular-hours quotes at the given times, with the log of the mid moved by `shift`."""
    since_open = market.clock.minutes_since_open
    by_minute = 0.8 + 1.8 * np.exp(-since_open / 8) + 0.5 * np.exp(-since_open / 120)
    spread_bps = (market.stock.spread_bps * by_minute)[time // MINUTE] * rng.uniform(0.65, 1.35, len(time))
    return quote_around(time, market.log_mid_at(time) + shift, spread_bps)


def quote_frame(rng: np.random.Generator, book: Book, stamps: Ints) -> pl.DataFrame:
    bid_size, ask_size = np.ceil(rng.standard_exponential((2, len(stamps))) * 3 + 0.3) * ROUND_LOT
    bid, ask = book.bid / TICKS_PER_DOLLAR, book.ask / TICKS_PER_DOLLAR
    return pl.DataFrame({"time": stamps, "bid": bid, "ask": ask, "bid_size": bid_size, "ask_size": ask_size})
