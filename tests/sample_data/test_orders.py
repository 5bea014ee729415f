import numpy as np
import polars as pl
from polars import col


def test_the_blotter_holds_every_kind_of_order(orders):
    assert set(orders["algo"]) == {"VWAP", "TWAP", "POV", "IS", "Close", None}
    assert (orders["algo"].eq_missing("Close") == (orders["order_type"] == "MOC")).all()
    assert 0.7 < (orders["filled"] == orders["quantity"]).mean() < 0.95
    cancelled = orders.filter(col("done_time").is_not_null())
    assert cancelled.filter(col("filled") == 0).height > 5
    assert cancelled.filter(col("filled").is_between(0, "quantity", closed="none")).height > 20
    assert 5 < orders.filter(col("arrival_time") < col("open")).height < 80
    assert orders.filter(col("end_time") > col("close")).height == 2


def test_an_orders_times_run_in_order(orders):
    assert (orders["decision_time"] < orders["arrival_time"]).all()
    assert (orders["arrival_time"] <= orders["start"]).all()
    assert (orders["start"] < orders["stop"]).all()
    assert (orders["stop"] <= orders["end_time"]).all()


def test_the_decision_price_is_the_mid_at_the_decision(orders, quotes):
    decided = orders.sort("decision_time").join_asof(
        quotes.select("symbol", "mid", decision_time="time"), on="decision_time", by="symbol", check_sortedness=False
    )
    np.testing.assert_allclose(decided["decision_price"], decided["mid"])


def test_most_orders_are_a_modest_share_of_daily_volume(orders, trades):
    daily = trades.filter("eligible").group_by("symbol").agg(volume=col("size").sum() / 25)
    sized = orders.join(daily, on="symbol")
    assert (sized["quantity"] / sized["volume"]).is_between(0.001, 0.05).mean() > 0.95


def test_own_schedules_rise_from_nothing_to_the_whole_order(desk, orders):
    schedules = desk.schedule.group_by("order_id").agg(
        first=col("scheduled_quantity").first(),
        last=col("scheduled_quantity").last(),
        rising=(col("scheduled_quantity").diff() >= 0).all() & (col("time").diff() > pl.duration()).all(),
        starts=col("time").first(),
        ends=col("time").last(),
    )
    schedules = schedules.join(orders, on="order_id")
    assert 5 < schedules.height < 100
    assert schedules["rising"].all()
    assert (schedules["first"] == 0).all()
    assert (schedules["last"] == schedules["quantity"]).all()
    assert (schedules["starts"] == schedules["start"]).all()
    assert (schedules["ends"] == schedules["end_time"]).all()


def test_unfilled_limit_orders_were_never_reached(orders, quotes):
    resting = orders.filter(col("algo").is_null())
    assert resting.height > 5
    for order in resting.iter_rows(named=True):
        book = quotes.filter(col("time").is_between(order["start"], order["stop"]), symbol=order["symbol"])
        assert not book["bid"].min() <= order["limit_price"] <= book["ask"].max()
        assert (order["limit_price"] < book["bid"].min()) == (order["side"] == "buy")
