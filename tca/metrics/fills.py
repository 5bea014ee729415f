"""`fill_tca`: each fill against its quote, and the mid afterwards."""

import numpy as np
import polars as pl
from polars import col

from gpu_kernels.arrays import NO_TIME, SECOND
from gpu_kernels.fills import FillQuotes, Fills, Placed, markouts, place_fills, quote_fills
from gpu_kernels.marks import CLOSING, OPENING, REOPENING
from tca.market.tape import Tape, get_floats, put_columns
from tca.metrics.flags import with_flags
from tca.metrics.formulas import BPS, cost_bps, side_sign
from tca.schema import MARKOUT_SECONDS, UTC_TIME

_MARKOUTS = [f"markout_{name}_bps" for name in MARKOUT_SECONDS]
_AUCTIONS = {OPENING: "open", REOPENING: "intraday", CLOSING: "close"}


def _against_tape(fills: pl.DataFrame, tape: Tape) -> pl.DataFrame:
    device, count = tape.device, fills.height
    day, time, price, sign, marked, bid, ask = put_columns(
        device, fills, "_day", "time", "price", side_sign(), col("liquidity").eq_missing("auction"), "bid", "ask"
    )
    placed = Placed(device.empty(count, np.int64), device.empty(count, np.int64), device.empty(count, np.bool_))
    device.run(place_fills, count, tape.hours, tape.prints, tape.auctions, Fills(day, time, price), marked, placed)
    counted = Fills(day, placed.time, price)
    quote = FillQuotes(bid.copy(), ask.copy(), device.empty(count), device.empty(count, np.int64))
    device.run(quote_fills, count, tape.quotes, counted, quote)
    horizons = device.put(np.array([round(seconds * SECOND) for seconds in MARKOUT_SECONDS.values()]))
    later = device.empty((len(horizons), count))
    device.run(markouts, count, tape.hours, tape.quotes, counted, sign, horizons, later)
    counted_time, quote_time = device.get(placed.time), device.get(quote.time)
    return fills.with_columns(
        *(get_floats(device, name, getattr(quote, name)) for name in ("bid", "ask", "mid")),
        *(get_floats(device, name, row) for name, row in zip(_MARKOUTS, later, strict=True)),
        _time=pl.Series(counted_time).cast(UTC_TIME),
        _auction=device.get(placed.auction),
        _outside_hours=device.get(placed.outside_hours),
        quote_age=pl.when(pl.Series(quote_time != NO_TIME)).then(pl.Series((counted_time - quote_time) / SECOND)),
        _has_quotes=tape.has_quotes.gather(fills["_day"]),
    )


def measure_fills(fills: pl.DataFrame, tape: Tape) -> pl.DataFrame:
    """`fills`, which name their `_day` and `_multiplier`, with the `FILL_TCA` figures and `_time`, when each counts."""
    has_spread, in_auction, at_close = col("bid") <= col("ask"), col("_auction") != 0, col("_auction") == CLOSING
    improvement = pl.when(col("side") == "buy").then(col("ask") - col("price")).otherwise(col("price") - col("bid"))
    units = col("quantity") * col("_multiplier")
    measured = (
        _against_tape(fills, tape)
        .with_columns(
            pl.when(~at_close).then(col(_MARKOUTS)),
            _own_quote=~col("_has_quotes") & col("bid").is_not_null(),
            notional=units * col("price").abs(),
            price_improvement_per_share=pl.when(has_spread, ~in_auction).then(improvement),
            effective_spread_bps=pl.when(has_spread).then(2 * cost_bps(col("price"), col("mid"))),
            quoted_spread_bps=pl.when(has_spread).then(BPS * (col("ask") - col("bid")) / col("mid").abs()),
            auction=col("_auction").replace_strict(_AUCTIONS, default=None, return_dtype=pl.Enum(_AUCTIONS.values())),
        )
        .with_columns(price_improvement=units * col("price_improvement_per_share"))
    )
    return with_flags(
        measured,
        auction=in_auction,
        outside_hours=col("_outside_hours"),
        no_quotes=~col("_has_quotes"),
        own_quote=col("_own_quote"),
        no_quote=col("mid").is_null(),
        crossed_quote=~has_spread,
        no_markout=~at_close & pl.any_horizontal(col(_MARKOUTS).is_null()),
    )
