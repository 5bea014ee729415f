"""Overnight jumps in price that look like a split that was not loaded."""

import numpy as np
import polars as pl
from polars import col

from tca.market.arrays import offsets_of
from tca.market.splits import looks_like_split

# Shorter than any night, and longer than the time between two prices of a market that is open.
_SHORTEST_NIGHT = pl.duration(hours=4, time_unit="ns")


def _jumping(prices: pl.DataFrame) -> pl.Series:
    """The orders among whose `price`s, each with its `_order` and `time`, there is such a jump."""
    known = prices.drop_nulls("price").sort("_order", "time", maintain_order=True)
    overnight = (col("_order").shift() == col("_order")) & (col("time").diff() >= _SHORTEST_NIGHT)
    pairs = known.with_columns(before=col("price").shift()).filter(overnight)
    return pairs.filter(looks_like_split(col("before"), col("price")))["_order"]


def unexplained_jump(orders: pl.DataFrame, fills: pl.DataFrame, intervals: pl.DataFrame) -> pl.Expr:
    """Whether an order has one in its window, or between its decision and its arrival."""
    decided_earlier = col("_decision_day").ne_missing(col("_window_first_day"))
    before_arrival = decided_earlier & looks_like_split(col("decision_price"), col("arrival_price"))
    long = orders.filter(col("_window_first_day") < col("_window_last_day"))["_order"]
    if long.is_empty():
        return before_arrival
    offsets = offsets_of(orders["_intervals"].to_numpy())
    rows = np.concatenate([np.arange(offsets[order], offsets[order + 1]) for order in long])
    market = intervals.select("interval_start", "mid", "market_vwap")[rows].select(
        _order=pl.Series(np.repeat(long.to_numpy(), np.diff(offsets)[long.to_numpy()])),
        time="interval_start",
        price=pl.coalesce("mid", "market_vwap"),
    )
    own = fills.select("_order", "time", "price").filter(col("_order").is_in(long.implode()))
    return before_arrival | col("_order").is_in(pl.concat([_jumping(market), _jumping(own)]).implode())
