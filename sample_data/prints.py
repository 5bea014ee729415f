"""What everyone else trades in regular hours."""

from typing import NamedTuple

import numpy as np
import polars as pl

from sample_data.arrays import Floats, Ints
from sample_data.book import Book
from sample_data.market import Market
from sample_data.stocks import BPS, MEAN_PRINT_SIZE, ROUND_LOT, TICKS_PER_DOLLAR
from sample_data.venues import EXCHANGE_SHARES, EXCHANGES, OFF_EXCHANGE

_ODD_LOT_RATE = 0.35
_OFF_EXCHANGE_RATE = 0.35
_SWEEP_RATE = 0.25
_INELIGIBLE_PER_DAY = 8
# Average price, out of sequence, derivatively priced, contingent, and a regular print that was later cancelled.
_INELIGIBLE = (("W", 0), ("Z", 0), ("4", 0), ("7V", 0), ("@", 8))


class Flow(NamedTuple):
    """Eligible prints before they have prices."""

    time: Ints
    size: Ints

    def between(self, start: int, end: int) -> Ints:
        """Times and sizes as two rows."""
        rows = slice(*np.searchsorted(self.time, [start, end]))
        return np.stack([self.time[rows], self.size[rows]])


def draw_flow(rng: np.random.Generator, market: Market) -> Flow:
    time = market.event_times(rng, market.stock.prints_per_day)
    mean_lots = (MEAN_PRINT_SIZE / ROUND_LOT - _ODD_LOT_RATE / 2) / (1 - _ODD_LOT_RATE)
    # A product of two exponentials is mostly small, with the occasional block.
    lots = np.ceil(rng.standard_exponential((2, len(time))).prod(axis=0) * (mean_lots - 0.6) + 1e-9).astype(np.int64)
    odd = rng.random(len(time)) < _ODD_LOT_RATE
    return Flow(time, np.where(odd, rng.integers(1, ROUND_LOT, len(time)), lots * ROUND_LOT))


def print_frame(
    stamps: Ints, ticks: Floats, size: Ints, condition: pl.Series | str, venue: pl.Series | str
) -> pl.DataFrame:
    columns = {"time": stamps, "price": ticks / TICKS_PER_DOLLAR, "size": size.astype(np.float64)}
    return pl.DataFrame(columns).with_columns(
        condition=pl.lit(condition), correction=pl.lit(0, pl.Int64), venue=pl.lit(venue)
    )


def regular_conditions(size: Ints, sweep: Ints | int = 0) -> pl.Series:
    return pl.Series(["@", "@I", "@F", "@FI"]).gather((size < ROUND_LOT) + 2 * sweep)


def regular_prints(rng: np.random.Generator, market: Market, flow: Flow, book: Book) -> pl.DataFrame:
    count = len(flow.time)
    row = book.before(flow.time)
    # Buyers tend to come before a rise, as on a real tape.
    rise = np.sign(book.bid[np.minimum(row + 1, len(book.bid) - 1)] - book.bid[row])
    direction = np.where(rng.random(count) < 0.5 + 0.25 * rise, 1, -1)
    shares = np.cumsum(EXCHANGE_SHARES) * (1 - _OFF_EXCHANGE_RATE)
    venue = np.searchsorted(shares, rng.random(count))
    off_exchange, chance = venue == len(EXCHANGES), rng.random(count)
    return print_frame(
        market.clock.utc(flow.time),
        book.price(row, np.where(off_exchange & (chance < 0.5), 0, direction)),
        flow.size,
        regular_conditions(flow.size, np.where(~off_exchange & (chance < _SWEEP_RATE), 1, 0)),
        pl.Series([*EXCHANGES, OFF_EXCHANGE]).gather(venue),
    )


def ineligible_prints(rng: np.random.Generator, market: Market, book: Book) -> pl.DataFrame:
    """Large and away from the market, so that counting them by mistake would show."""
    time = market.event_times(rng, _INELIGIBLE_PER_DAY)
    ticks = np.rint(book.bid[book.before(time)] * (1 + rng.normal(0, 25 * BPS, len(time))))
    kind = rng.integers(len(_INELIGIBLE), size=len(time))
    condition, correction = (pl.Series(column).gather(kind) for column in zip(*_INELIGIBLE, strict=True))
    size = rng.integers(5, 80, len(time)) * ROUND_LOT
    return print_frame(market.clock.utc(time), ticks, size, condition, OFF_EXCHANGE).with_columns(correction=correction)
