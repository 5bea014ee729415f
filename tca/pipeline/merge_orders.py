"""Orders into the store."""

import polars as pl

from tca.pipeline.merging import apply_matches, without_repeats
from tca.pipeline.tally import Tally

# Many systems number their orders afresh each day, or give one id to a whole basket.
ORDER_KEY = ("order_id", "symbol", "side")


def merge_orders(old: pl.DataFrame, rows: pl.DataFrame) -> tuple[pl.DataFrame, Tally]:
    terms = ["quantity", "arrival_time", "start_time", "end_time", "done_time", "limit_price", "broker", "account"]
    remedy = "Give each order one row and an id of its own, and load changes of quantity or limit with --amendments."
    new = without_repeats(rows, ORDER_KEY, terms, remedy)
    stored, read = old.select(ORDER_KEY).with_row_index("old"), new.select(ORDER_KEY).with_row_index("new")
    merged, tally = apply_matches(old, new, stored.join(read, on=ORDER_KEY))
    tally.duplicate += rows.height - new.height
    return merged.sort("symbol", "arrival_time", "order_id"), tally
