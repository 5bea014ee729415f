"""Orders into the store."""

import polars as pl
from polars import col

from tca.errors import InputError
from tca.pipeline.merging import apply_matches, without_repeats
from tca.pipeline.tally import Tally

# Many systems number their orders afresh each day, or give one id to a whole basket.
ORDER_KEY = ("order_id", "symbol", "side")


def merge_orders(old: pl.DataFrame, rows: pl.DataFrame) -> tuple[pl.DataFrame, Tally]:
    terms = ["quantity", "arrival_time", "start_time", "end_time", "done_time", "limit_price", "broker", "account"]
    remedy = "Give each order one row and an id of its own, and load changes of quantity or limit with --amendments."
    new = without_repeats(rows, ORDER_KEY, terms, remedy)
    compared = [*ORDER_KEY, "broker", "arrival_time", "source_file", "source_line"]
    matches = old.select(compared).with_row_index("old").join(new.select(compared).with_row_index("new"), on=ORDER_KEY)
    is_another = (col("broker") != col("broker_right")) & (col("arrival_time") != col("arrival_time_right"))
    for row in matches.filter(is_another).head(1).iter_rows(named=True):
        problem = f'"{row["order_id"]}" is already the id of an order with {row["broker"]}, in {row["source_file"]}.'
        advice = "Give the two brokers' orders different ids, or withdraw the earlier file with `tca unload`."
        raise InputError(row["source_file_right"], problem, advice, line=row["source_line_right"], column="order_id")
    merged, tally = apply_matches(old, new, matches)
    tally.duplicate += rows.height - new.height
    return merged.sort("symbol", "arrival_time", "order_id"), tally
