"""Gives the child fills their prices, venues and fees."""

import numpy as np
import polars as pl

from sample_data.auctions import Auctions
from sample_data.book import Book
from sample_data.clock import Clock
from sample_data.prints import regular_conditions
from sample_data.slicing import AUCTION, CROSS, MID, REST, Children
from sample_data.stocks import BPS, TICKS_PER_DOLLAR
from sample_data.ticket import Ticket
from sample_data.venues import (
    AUCTION_FEE,
    DARK_FEE,
    DARK_POOLS,
    EXCHANGE_SHARES,
    EXCHANGES,
    LISTING_EXCHANGE,
    OFF_EXCHANGE,
    REBATES,
    TAKE_FEES,
)

_LIQUIDITY = {REST: "added", MID: "removed", CROSS: "removed", AUCTION: "auction"}


def fill_frame(
    rng: np.random.Generator, tickets: list[Ticket], children: Children, book: Book, closing: Auctions, clock: Clock
) -> pl.DataFrame:
    count, day = len(children.time), clock.day(children.time)
    in_auction = children.style == AUCTION
    ticks = book.price(book.before(children.time), children.side * children.style)
    ticks += children.side * np.ceil(ticks * children.outside_bps * BPS)

    # An exchange would not print through the quote.
    dark = (children.style == MID) | (children.outside_bps > 0)
    exchange = rng.choice(len(EXCHANGES), count, p=EXCHANGE_SHARES)
    pool = len(EXCHANGES) + rng.integers(len(DARK_POOLS), size=count)
    venue = np.select([in_auction, dark], [EXCHANGES.index(LISTING_EXCHANGE), pool], exchange)
    fee = np.select(
        [in_auction, dark, children.style == REST],
        [AUCTION_FEE, DARK_FEE, -np.take(REBATES, exchange)],
        np.take(TAKE_FEES, exchange),
    )
    return pl.DataFrame(
        {
            "order_id": pl.Series([ticket.order_id for ticket in tickets], dtype=pl.String).gather(children.ticket),
            "time": np.where(in_auction, closing.stamp[day], clock.utc(children.time)),
            "quantity": children.quantity.astype(np.float64),
            "price": np.where(in_auction, closing.ticks[day], ticks) / TICKS_PER_DOLLAR,
            "venue": pl.Series([*EXCHANGES, *DARK_POOLS]).gather(venue),
            "fees": np.round(fee * children.quantity, 4),
            "liquidity": pl.Series(children.style).replace_strict(_LIQUIDITY, return_dtype=pl.String),
        }
    )


def fill_prints(fills: pl.DataFrame) -> pl.DataFrame:
    """The fills as the tape shows them. Auction fills are inside the auction's one print."""
    printed = fills.filter(pl.col("liquidity") != "auction")
    return printed.select(
        "time",
        "price",
        size="quantity",
        condition=regular_conditions(printed["quantity"].to_numpy()),
        correction=pl.lit(0, pl.Int64),
        venue=pl.col("venue").replace(dict.fromkeys(DARK_POOLS, OFF_EXCHANGE)),
    )
