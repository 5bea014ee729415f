"""Plays one stock through all the days: the desk's fills, and the tape that they move."""

from functools import reduce

import numpy as np
import polars as pl

from sample_data.arrays import Ints
from sample_data.auctions import auction_prints, closing_auctions, opening_auctions
from sample_data.book import QUOTES_PER_PRINT, draw_book, quote_frame
from sample_data.clock import MILLISECOND
from sample_data.extended_hours import extended_book, extended_prints
from sample_data.fills import fill_frame, fill_prints
from sample_data.impact import price_shift
from sample_data.market import Climate, Market, draw_market
from sample_data.orders import order_frame
from sample_data.planted import with_adverse_move
from sample_data.prints import draw_flow, ineligible_prints, regular_prints
from sample_data.slicing import AUCTION, Children, cancelled_at_limit, slice_orders
from sample_data.stocks import Stock
from sample_data.ticket import Ticket


def trade_stock(
    rng: np.random.Generator, stock: Stock, tickets: list[Ticket], climate: Climate
) -> dict[str, pl.DataFrame]:
    """The stock's orders, fills, trades and quotes, with times as UTC nanoseconds."""
    clock = climate.clock
    market = reduce(with_adverse_move, tickets, draw_market(rng, stock, climate))
    tickets = [cancelled_at_limit(ticket, market) for ticket in tickets]
    flow = draw_flow(rng, market)
    children = slice_orders(rng, tickets, climate, flow)

    quote_times = _quote_times(rng, market, children)
    book = draw_book(rng, market, quote_times, price_shift(stock, children, quote_times))
    opening, closing = opening_auctions(rng, market, book), closing_auctions(rng, market, children)
    extended = extended_book(rng, market, opening, closing)

    fills = fill_frame(rng, tickets, children, book, closing, clock)
    quotes = _in_time_order(quote_frame(rng, book, clock.utc(book.time)), quote_frame(rng, extended, extended.time))
    trades = _in_time_order(
        regular_prints(rng, market, flow, book),
        fill_prints(fills),
        auction_prints(opening, closing),
        ineligible_prints(rng, market, book),
        extended_prints(rng, extended),
    )
    orders = order_frame(rng, tickets, clock, book, quotes, fills)
    tables = {"orders": orders, "fills": fills, "trades": trades, "quotes": quotes}
    return {name: frame.with_columns(symbol=pl.lit(stock.symbol)) for name, frame in tables.items()}


def _quote_times(rng: np.random.Generator, market: Market, children: Children) -> Ints:
    """Random times, each open, and the moments before and after each fill at which the quote reacts to it."""
    continuous = children.take(np.flatnonzero(children.style != AUCTION))
    reactions = continuous.time + rng.integers(MILLISECOND // 10, 30 * MILLISECOND, len(continuous.time))
    background = market.event_times(rng, market.stock.prints_per_day * QUOTES_PER_PRINT)
    return np.sort(np.concatenate([background, market.clock.starts, continuous.seen, reactions]), kind="stable")


def _in_time_order(*frames: pl.DataFrame) -> pl.DataFrame:
    # NumPy's stable sort merges runs that are already sorted, which is nearly all there is to do here.
    frame = pl.concat(frames, rechunk=True)
    return frame[np.argsort(frame["time"].to_numpy(), kind="stable")]
