"""The opening and closing auctions."""

from typing import NamedTuple

import numpy as np
import polars as pl

from sample_data.arrays import Floats, Ints
from sample_data.book import Book
from sample_data.clock import MILLISECOND, MINUTE, SECOND
from sample_data.impact import price_shift
from sample_data.market import Market
from sample_data.prints import print_frame
from sample_data.slicing import AUCTION, Children
from sample_data.stocks import BPS, TICKS_PER_DOLLAR
from sample_data.venues import LISTING_EXCHANGE

_OPENING_SHARE = 0.012


class Auctions(NamedTuple):
    """One entry a day."""

    stamp: Ints
    ticks: Floats
    size: Ints


def opening_auctions(rng: np.random.Generator, market: Market, book: Book) -> Auctions:
    clock = market.clock
    first_quote = book.before(clock.starts + 1)
    ticks = np.rint((book.bid[first_quote] + book.ask[first_quote]) / 2)
    stamp = clock.opens + rng.integers(20 * MILLISECOND, 400 * MILLISECOND, len(ticks))
    return Auctions(stamp, ticks, _sizes(rng, market, _OPENING_SHARE))


def closing_auctions(rng: np.random.Generator, market: Market, children: Children) -> Auctions:
    """The desk's own auction fills move the price and are part of the size."""
    clock, stock = market.clock, market.stock
    last_instant = clock.ends - 1
    imbalance = rng.normal(0, stock.spread_bps * BPS / 2, len(last_instant))
    log_price = market.log_mid_at(last_instant) + price_shift(stock, children, last_instant) + imbalance
    size = _sizes(rng, market, stock.closing_share)
    own = children.take(np.flatnonzero(children.style == AUCTION))
    np.add.at(size, clock.day(own.time), own.quantity)
    stamp = clock.closes + rng.integers(200 * MILLISECOND, 4 * SECOND, len(size))
    return Auctions(stamp, np.rint(np.exp(log_price) * TICKS_PER_DOLLAR), size)


def auction_prints(opening: Auctions, closing: Auctions) -> pl.DataFrame:
    """Each auction's print, and the official close that restates the second."""
    restated = closing._replace(stamp=closing.stamp + 3 * MILLISECOND)
    kinds = {"O": opening, "6": closing, "M": restated}
    return pl.concat(print_frame(*auction, condition, LISTING_EXCHANGE) for condition, auction in kinds.items())


def _sizes(rng: np.random.Generator, market: Market, share: float) -> Ints:
    day_volume = np.add.reduceat(market.activity, market.clock.starts // MINUTE) * market.stock.daily_volume
    return np.asarray(share * day_volume * rng.lognormal(0, 0.2, len(day_volume)), np.int64)
