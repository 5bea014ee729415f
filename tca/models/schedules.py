"""Which schedule each order is held to, in the form that kernels take."""

import numpy as np
import polars as pl
from polars import col

from gpu_kernels import schedules
from gpu_kernels.schedules import Points, Schedules
from tca.market.tape import Tape, put_columns
from tca.market.ticks import offsets_of
from tca.market.volume_curves import expected_curves
from tca.settings import Settings

_KINDS = {
    "none": schedules.NONE,
    "loaded": schedules.LOADED,
    "twap": schedules.TWAP,
    "vwap": schedules.VWAP,
    "assumed_vwap": schedules.VWAP,
    "pov": schedules.POV,
    "is": schedules.IS,
}
# Longer than any exchange's day, and shorter than a futures session.
_ROUND_THE_CLOCK_HOURS = 20


def schedule_source(style: pl.Expr, is_loaded: pl.Expr) -> pl.Expr:
    has_none = style.is_in(["open", "close"]).fill_null(False) | col("quantity").is_null()
    return (
        pl.when(is_loaded)
        .then(pl.lit("loaded"))
        .when(has_none)
        .then(pl.lit("none"))
        .otherwise(style.fill_null("assumed_vwap"))
    )


def build_schedules(
    orders: pl.DataFrame, points: pl.DataFrame, history: pl.DataFrame, tape: Tape, settings: Settings
) -> Schedules:
    """`points` are the loaded schedules by `_order` and time, and `history` is `MARKET_DAYS` of earlier dates."""
    device = tape.device
    round_the_clock = (col("close") - col("open")).max() > pl.duration(hours=_ROUND_THE_CLOCK_HOURS)
    symbols = tape.days.group_by("symbol", maintain_order=True).agg(round_the_clock=round_the_clock)
    kind, quantity, end, last_day, target_rate, curve = put_columns(
        device,
        orders,
        col("schedule_source").replace_strict(_KINDS, return_dtype=pl.Int64),
        "quantity",
        pl.max_horizontal(pl.coalesce("end_time", "window_end"), "window_start"),
        "_last_day",
        "target_rate",
        col("symbol").cast(pl.Enum(symbols["symbol"])).to_physical(),
    )
    point_offsets = device.put(offsets_of(np.bincount(points["_order"], minlength=orders.height)))
    return Schedules(
        kind,
        quantity,
        end,
        last_day,
        target_rate,
        curve,
        device.put(expected_curves(symbols, history, settings.volume_curve_days)),
        Points(point_offsets, *put_columns(device, points, "time", "scheduled_quantity")),
        settings.is_urgency,
    )
