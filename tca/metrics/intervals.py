"""`intervals`: executed against scheduled quantity, price improvement and participation, as the order went along."""

import numpy as np
import polars as pl
from polars import col

from gpu_kernels.arrays import SECOND
from gpu_kernels.intervals import Figures, Intervals, OrderFills, walk_intervals
from gpu_kernels.schedules import Schedules
from gpu_kernels.windows import Windows
from tca.market.tape import Tape, get_floats, put_columns
from tca.market.ticks import offsets_of
from tca.metrics.flags import with_flags
from tca.metrics.formulas import exceeds
from tca.schema import INTERVALS, UTC_TIME
from tca.settings import Settings

_NAMES = [*Figures._fields, *(f"cum_{name}" for name in Figures._fields)]


def measure_intervals(
    orders: pl.DataFrame, fills: pl.DataFrame, windows: Windows, schedules: Schedules, tape: Tape, settings: Settings
) -> pl.DataFrame:
    """`INTERVALS`, in the order of `orders`, which are of one date."""
    device, counts = tape.device, orders["_intervals"].to_numpy()
    own = OrderFills(
        device.put(offsets_of(orders["fill_count"].to_numpy())),
        *put_columns(device, fills, "_day", "_time", "quantity", "price_improvement_per_share"),
    )
    rows, width = int(counts.sum()), len(Figures._fields)
    mid, *figures = device.empty((1 + 2 * width, rows))
    out = Intervals(
        device.put(offsets_of(counts)),
        device.empty(rows, np.int64),
        mid,
        Figures(*figures[:width]),
        Figures(*figures[width:]),
    )
    (multiplier,) = put_columns(device, orders, "multiplier")
    market = (tape.hours, tape.quotes, tape.volume)
    interval = settings.interval_seconds * SECOND
    device.run(walk_intervals, orders.height, *market, windows, schedules, own, multiplier, interval, out)

    order = pl.Series(np.repeat(np.arange(orders.height, dtype=np.uint32), counts))
    intervals = pl.DataFrame(
        [get_floats(device, name, array) for name, array in zip(["mid", *_NAMES], [mid, *figures], strict=True)]
    ).with_columns(
        date=pl.lit(orders["date"][0]),
        order_id=orders["order_id"].cast(pl.Enum(orders["order_id"])).gather(order),
        interval_start=pl.Series(device.get(out.start)).cast(UTC_TIME),
        _zero_window=(orders["window_start"] == orders["window_end"]).gather(order),
    )
    over, cum_over = (exceeds(col(f"{cum}executed_quantity"), col(f"{cum}market_volume")) for cum in ("", "cum_"))
    unimproved, cum_unimproved = (
        (col(f"{cum}executed_quantity") > 0) & col(f"{cum}price_improvement").is_null() for cum in ("", "cum_")
    )
    flagged = with_flags(
        intervals,
        zero_window=col("_zero_window"),
        no_trades=col("cum_market_volume").is_null(),
        no_volume=col("market_volume") == 0,
        over_market_volume=~col("_zero_window") & (over | cum_over),
        no_quote=col("mid").is_null(),
        no_schedule=col("scheduled_quantity").is_null(),
        nothing_scheduled=col("scheduled_quantity") == 0,
        no_price_improvement=unimproved | cum_unimproved,
    )
    return INTERVALS.conform(flagged)
