"""Each order's fills added up, and the window that they and its instructions make."""

import numpy as np
import polars as pl
from polars import col

from gpu_kernels.arrays import SECOND
from gpu_kernels.windows import Instructions, Windows, find_windows
from tca.errors import InputError
from tca.market.tape import Tape, put_columns
from tca.metrics.formulas import known_sum
from tca.schema import UTC_TIME
from tca.schema.inputs import PROVENANCE
from tca.settings import Settings

MOST_INTERVALS = 4_000_000


def _with_terms_of_fills(orders: pl.DataFrame, fills: pl.DataFrame) -> pl.DataFrame:
    """An inferred order has the broker and account that all its fills share, and points to its first fill's line."""
    shared = [pl.when(col(name).n_unique() == 1).then(col(name).first()).alias(name) for name in ("broker", "account")]
    provenance = col(*(column.name for column in PROVENANCE)).first()
    inferred = fills.filter(orders["_inferred"].gather(fills["_order"]))
    return orders.update(inferred.group_by("_order").agg(*shared, provenance), on="_order")


def with_fill_totals(orders: pl.DataFrame, fills: pl.DataFrame) -> pl.DataFrame:
    """`fills` are measured ones, by `_order` and `_time`."""
    totals = (
        fills.with_columns(_value=col("quantity") * col("price"))
        .group_by("_order")
        .agg(
            col("notional", "_value").sum(),
            fill_count=pl.len().cast(pl.Int64),
            filled_quantity=col("quantity").sum(),
            fees=known_sum(col("fees")),
            _fills_without_fees=col("fees").null_count(),
            _foreign_fees=col("_foreign_fees").any(),
            _first_fill=col("_time").first(),
            _last_fill=col("_time").last(),
            _first_mid=col("mid").first(),
            _outside_hours=col("_outside_hours").any(),
            _own_quote=col("_own_quote").any(),
        )
    )
    if orders["_inferred"].any():
        orders = _with_terms_of_fills(orders, fills)
    return orders.join(totals, on="_order", how="left", maintain_order="left").with_columns(
        col("notional", "fill_count", "filled_quantity").fill_null(0),
        col("_outside_hours", "_foreign_fees").fill_null(False),
    )


def with_windows(orders: pl.DataFrame, tape: Tape, settings: Settings) -> tuple[pl.DataFrame, Windows]:
    """`orders` with `window_start`, `window_end` and their number of `_intervals`; and the windows for kernels."""
    device, count = tape.device, orders.height
    start, end = pl.coalesce("start_time", "arrival_time"), pl.coalesce("done_time", "end_time")
    instructions = Instructions(
        *put_columns(
            device, orders, "_first_day", "_last_day", start, end, "_first_fill", "_last_fill", "_outside_hours"
        )
    )
    begins, ends, first_period, last_period, intervals = device.empty((5, count), np.int64)
    windows = Windows(begins, ends, first_period, last_period, instructions.on_clock)
    device.run(find_windows, count, tape.hours, instructions, settings.interval_seconds * SECOND, windows, intervals)
    orders = orders.with_columns(
        window_start=pl.Series(device.get(begins)).cast(UTC_TIME),
        window_end=pl.Series(device.get(ends)).cast(UTC_TIME),
        _start_day=device.get(first_period) // 2,
        _end_day=device.get(last_period) // 2,
        _intervals=device.get(intervals),
        _assumed_end=end.is_null(),
    )
    for order in orders.filter(col("_intervals") > MOST_INTERVALS).iter_rows(named=True):
        raise InputError(
            order["source_file"],
            f"order {order['order_id']} has {order['_intervals']:,} intervals, and the limit is {MOST_INTERVALS:,}.",
            "Check its times, or raise interval_seconds in the settings.",
            line=order["source_line"],
        )
    return orders, windows
