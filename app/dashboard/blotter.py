"""A table of orders in which a click opens the order."""

from dataclasses import replace

import polars as pl
from polars import col

from app.dashboard.navigation import go_to
from app.dashboard.tables import show_table
from tca.schema import ORDER_TCA

_ALWAYS = (
    *ORDER_TCA.pick("order_id", "symbol", "side", "benchmark_cost"),
    replace(ORDER_TCA["benchmark_cost_bps"], label="Cost"),
    *ORDER_TCA.pick("benchmark", "shortfall", "shortfall_bps", "quantity", "fill_rate", "notional"),
)
_IF_ANY = ORDER_TCA.pick("algo", "broker", "trader", "account", "flags")


def blotter(orders: pl.DataFrame, key: str) -> None:
    """`key` must change when the rows do, or a click could be taken for one on another order."""
    rows = orders.with_columns(col("flags").cast(pl.String).str.replace_all("_", " "))
    columns = [*_ALWAYS, *(column for column in _IF_ANY if (rows[column.name] != "").any())]
    extras = [name for name in ORDER_TCA.extras(rows) if rows[name].count()]
    clicked = show_table(rows, columns, "Orders", extras=extras, click_key=key)
    if clicked is not None:
        go_to("order", date=orders["date"][clicked].isoformat(), order=orders["order_id"][clicked])
