"""Orders, and their amendments and schedules, into the store."""

import datetime

import polars as pl

from tca.pipeline.merging import apply_matches, without_repeats
from tca.pipeline.tally import Tally
from tca.schema import ORDERS, SCHEDULE, Table
from tca.store import Draft

# Many systems number their orders afresh each day, or give one id to a whole basket.
ORDER_KEY = ("order_id", "symbol", "side")


def merge_orders(draft: Draft, date: datetime.date, rows: pl.DataFrame) -> Tally:
    terms = ["quantity", "arrival_time", "start_time", "end_time", "done_time", "limit_price", "broker", "account"]
    remedy = "Give each order one row and an id of its own, and load changes of quantity or limit with --amendments."
    new, old = without_repeats(ORDERS.conform(rows), ORDER_KEY, terms, remedy), draft.read(ORDERS, [date])
    matches = (
        old.select(ORDER_KEY).with_row_index("old").join(new.select(ORDER_KEY).with_row_index("new"), on=ORDER_KEY)
    )
    merged, tally = apply_matches(old, new, matches)
    if tally.loaded:
        draft.replace(ORDERS, date, merged.sort("symbol", "arrival_time", "order_id"))
    tally.duplicate += rows.height - new.height
    return tally


def merge_order_events(draft: Draft, table: Table, date: datetime.date, rows: pl.DataFrame) -> Tally:
    """Amendments add to an order's earlier ones. A schedule takes the place of the order's earlier one."""
    new, old = table.conform(rows).unique(keep="last", maintain_order=True), draft.read(table, [date])
    fresh = new.join(old, on=new.columns, how="anti", nulls_equal=True)
    kept = old.join(new, on=["order_id"] if table is SCHEDULE else ["order_id", "time"], how="anti")
    replaced = old.height - kept.height - (new.height - fresh.height)
    if fresh.height or replaced:
        draft.replace(table, date, pl.concat([kept, new]).sort("order_id", "time", maintain_order=True))
    return Tally(fresh.height, rows.height - fresh.height, replaced)
