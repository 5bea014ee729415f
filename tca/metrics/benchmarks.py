"""The market's prices and volume over each order's window."""

import polars as pl
from polars import col

from gpu_kernels.benchmarks import Benchmarks, order_benchmarks
from gpu_kernels.quotes import mid_at
from gpu_kernels.windows import Windows
from tca.market.tape import Tape, get_floats, put_columns

# An order's own figure is that of its last interval to date, so the two tables cannot disagree.
_TO_DATE = {
    "interval_vwap": "cum_market_vwap",
    "market_volume": "cum_market_volume",
    "participation_rate": "cum_participation_rate",
    "price_improvement_per_share": "cum_price_improvement_per_share",
    "price_improvement": "cum_price_improvement",
}


def _on_any_day(is_so: pl.Series) -> pl.Expr:
    before = pl.lit(pl.concat([pl.Series([0], dtype=pl.UInt32), is_so.cum_sum()]))
    return before.gather(col("_end_day") + 1) > before.gather(col("_start_day"))


def with_benchmarks(orders: pl.DataFrame, intervals: pl.DataFrame, windows: Windows, tape: Tape) -> pl.DataFrame:
    device, count = tape.device, orders.height
    arrived = pl.min_horizontal(pl.coalesce("arrival_time", "window_start"), "start_time")
    arrived_at, assumed_end, decision_day, decision_time = put_columns(
        device, orders, arrived, "_assumed_end", "_decision_day", "decision_time"
    )
    decision_mid, *prices = device.empty((1 + len(Benchmarks._fields), count))
    market = (tape.hours, tape.quotes, tape.quote_blocks, tape.prints, tape.auctions)
    device.run(order_benchmarks, count, *market, windows, arrived_at, assumed_end, Benchmarks(*prices))
    device.run(mid_at, count, tape.quotes, decision_day, decision_time, decision_mid)
    last_rows = orders["_intervals"].cum_sum() - 1
    return orders.with_columns(
        *(get_floats(device, name, array) for name, array in zip(Benchmarks._fields, prices, strict=True)),
        *(intervals[theirs].gather(last_rows).alias(ours) for ours, theirs in _TO_DATE.items()),
        decision_price=col("decision_price").fill_null(get_floats(device, "", decision_mid)),
        _lacks_trades=_on_any_day(~tape.has_trades),
        _lacks_quotes=_on_any_day(~tape.has_quotes),
        _crossed_day=_on_any_day(tape.is_crossed),
    ).with_columns(
        # An order that is known only from its fills starts with the first, whose quote is the one before it.
        arrival_price=pl.when(col("arrival_time").is_null()).then("_first_mid").otherwise("arrival_price")
    )
