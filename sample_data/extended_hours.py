"""The thin market before the open and after the close."""

import numpy as np
import polars as pl

from sample_data.arrays import Floats, Ints
from sample_data.auctions import Auctions
from sample_data.book import Book, quote_around
from sample_data.clock import HOUR, MINUTE, SECOND
from sample_data.market import Market
from sample_data.prints import print_frame
from sample_data.stocks import ROUND_LOT, TICKS_PER_DOLLAR
from sample_data.venues import EXCHANGES

_QUOTES_PER_SESSION = 16
_LENGTH = 2 * HOUR


def extended_book(rng: np.random.Generator, market: Market, opening: Auctions, closing: Auctions) -> Book:
    """Wide quotes that lead to each open and away from each close. Its times are UTC."""
    before, after = (_wander_from(rng, market, auction) for auction in (opening, closing))
    stamps = np.hstack([market.clock.opens[:, None] - before[0][:, ::-1], market.clock.closes[:, None] + after[0]])
    log_mid = np.hstack([before[1][:, ::-1], after[1]])
    return quote_around(stamps.ravel(), log_mid.ravel(), market.stock.spread_bps * rng.uniform(5, 12, stamps.size))


def extended_prints(rng: np.random.Generator, book: Book) -> pl.DataFrame:
    stamps = book.time[::3] + rng.integers(1, 20 * SECOND, len(book.time[::3]))
    ticks = book.price(book.before(stamps), rng.choice([-1, 1], len(stamps)))
    return print_frame(stamps, ticks, rng.integers(1, 4, len(stamps)) * ROUND_LOT, "T", EXCHANGES[1])


def _wander_from(rng: np.random.Generator, market: Market, auctions: Auctions) -> tuple[Ints, Floats]:
    """A row for each day of distances from the bell, nearest first, and the log mids there."""
    shape = (len(auctions.ticks), _QUOTES_PER_SESSION)
    step = _LENGTH // _QUOTES_PER_SESSION
    distance = MINUTE + step * np.arange(_QUOTES_PER_SESSION) + rng.integers(step, size=shape)
    walk = np.cumsum(rng.normal(0, 0.04 * market.stock.volatility, shape), axis=1)
    return distance, np.log(auctions.ticks / TICKS_PER_DOLLAR)[:, None] + walk
