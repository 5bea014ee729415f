"""An interval log's quantities for each interval, whether the file gives those or running totals."""

import polars as pl

from tca.errors import InputError
from tca.ingest.cells.context import Context

_QUANTITIES = ("executed_quantity", "scheduled_quantity", "market_volume")
_FLAGS = "--log-quantities interval or --log-quantities cumulative"
# Differences of decimal fractions carry binary noise beyond this many places.
_DECIMALS = 9


def per_interval(log: pl.DataFrame, zone: str | pl.Series, name: str, context: Context) -> pl.DataFrame:
    """`zone` is the market's, for all rows or for each, and says where a day ends."""
    series = [*(key for key in ("symbol", "order_id", "side") if key in log), _local_dates(log["time"], zone)]
    steps = log.select(
        (pl.col(quantity) - pl.col(quantity).shift(fill_value=0)).over(series, order_by="time").round(_DECIMALS)
        for quantity in _QUANTITIES
    )
    falls = steps.select(pl.any_horizontal(pl.all() < 0)).to_series()
    kind = context.options.log_quantities
    if kind is None and not falls.any() and not steps.equals(log.select(_QUANTITIES)):
        problem = "the quantities never fall, so they could be each interval's own or running totals."
        raise InputError(name, problem, f"Add {_FLAGS}.")
    if kind != "cumulative":
        reason = ", since they sometimes fall" if kind is None and falls.any() else ""
        context.note(f"The log's quantities were read as each interval's own (--log-quantities interval){reason}.")
        return log
    if falls.any():
        problem = "a quantity is less than in the interval before, which a running total cannot be."
        remedy = "Correct the row, give each order its order_id, or use --log-quantities interval."
        raise InputError(name, problem, remedy, line=log["source_line"].filter(falls)[0])
    context.note("The log's quantities were read as running totals (--log-quantities cumulative).")
    return log.with_columns(steps)


def _local_dates(times: pl.Series, zone: str | pl.Series) -> pl.Expr:
    def dates(zone: str) -> pl.Expr:
        return pl.col(times.name).dt.convert_time_zone(zone).dt.date()

    if isinstance(zone, str):
        return dates(zone)
    return pl.coalesce(*(pl.when(zone == one).then(dates(one)) for one in zone.unique()), dates("UTC"))
