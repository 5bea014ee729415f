"""`intervals`: executed against scheduled quantity, price improvement and participation, as the order went along."""

import numpy as np
import polars as pl
from polars import col

from tca.market.arrays import attach
from tca.metrics.flags import with_flags
from tca.metrics.formulas import exceeds
from tca.schema import INTERVALS, UTC_TIME


def label_intervals(intervals: pl.DataFrame, orders: pl.DataFrame) -> pl.DataFrame:
    """The kernels' rows as `INTERVALS`. `orders` are of one date, and have their windows and number of `_intervals`."""
    order = pl.Series(np.repeat(np.arange(orders.height, dtype=np.uint32), orders["_intervals"].to_numpy()))
    intervals = attach(
        intervals.with_columns(col("interval_start").cast(UTC_TIME)),
        date=orders["date"].gather(order),
        order_id=orders["order_id"].cast(pl.Enum(orders["order_id"])).gather(order),
        _zero_window=(orders["window_start"] == orders["window_end"]).gather(order),
    )
    from_bars = pl.lit(False)
    if orders["_from_bars"].any():
        intervals, from_bars = attach(intervals, _from_bars=orders["_from_bars"].gather(order)), col("_from_bars")
        # An order that took more than an even share of a bar shows only that the bar's volume was not even.
        uneven = from_bars & exceeds(col("executed_quantity"), col("market_volume"))
        intervals = intervals.with_columns(pl.when(~uneven.fill_null(False)).then("participation_rate"))
    over, cum_over = (exceeds(col(f"{cum}executed_quantity"), col(f"{cum}market_volume")) for cum in ("", "cum_"))
    unimproved, cum_unimproved = (
        (col(f"{cum}executed_quantity") > 0) & col(f"{cum}price_improvement").is_null() for cum in ("", "cum_")
    )
    flagged = with_flags(
        intervals,
        zero_window=col("_zero_window"),
        no_trades=col("cum_market_volume").is_null(),
        no_volume=col("market_volume") == 0,
        over_market_volume=~col("_zero_window") & ((over & ~from_bars) | cum_over),
        no_quote=col("mid").is_null(),
        no_schedule=col("scheduled_quantity").is_null(),
        nothing_scheduled=col("scheduled_quantity") == 0,
        no_price_improvement=unimproved | cum_unimproved,
        from_bars=from_bars,
    )
    return INTERVALS.conform(flagged)
