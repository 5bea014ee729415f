import polars as pl
from polars import col

from sample_data import generate_desk


def cost_above_the_best_broker(desk):
    """Each broker's fill prices against the mid a second earlier, before any fill could be seen coming."""
    mids = desk.quotes.select("symbol", "time", mid=(col("bid") + col("ask")) / 2)
    fills = desk.fills.filter(col("liquidity") != "auction").join(desk.planted, on="order_id", how="anti")
    earlier = fills.sort("time").with_columns(col("time").dt.offset_by("-1s"))
    # Quotes within reach of the previous fill still carry its leak.
    apart = earlier.filter(col("time").diff().over("symbol") > pl.duration(seconds=20))
    priced = apart.join_asof(mids, on="time", by="symbol", check_sortedness=False)
    cost = pl.when(col("side") == "buy").then(1).otherwise(-1) * (col("price") / col("mid") - 1) * 1e4
    costs = priced.group_by("broker").agg(cost=cost.mean()).with_columns(col("cost") - col("cost").min())
    return costs.join(desk.brokers, on="broker")


def test_fills_cost_what_was_planted_and_one_broker_is_clearly_worst(desk):
    costs = cost_above_the_best_broker(desk).sort("extra_cost_bps")
    assert (costs["cost"] - costs["extra_cost_bps"]).abs().max() < 1
    assert costs["extra_cost_bps"][-1] > costs["extra_cost_bps"][-2] + 5


def test_equal_brokers_cost_the_same():
    costs = cost_above_the_best_broker(generate_desk(days=10, symbols=8, orders_per_day=30, equal_brokers=True))
    assert costs["extra_cost_bps"].to_list() == [0] * 5
    assert costs["cost"].max() < 0.5
