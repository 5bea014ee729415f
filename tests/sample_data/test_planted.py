"""Each planted fault is there, costs real money, and is found in no ordinary order."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from polars import col

from sample_data import generate_desk


def planted(orders, kind):
    return orders.filter(kind=kind)["order_id"].item()


def test_each_kind_is_planted_once_and_three_fall_on_the_last_day(desk, orders):
    assert desk.planted["kind"].n_unique() == desk.planted.height == 6
    assert orders.filter(col("kind").is_not_null(), day=date(2024, 12, 3)).height == 3


def test_nothing_is_planted_unless_asked():
    desk = generate_desk(days=1, symbols=7, orders_per_day=6, plant=False)
    assert desk.planted.is_empty()
    assert desk.planted.columns == ["order_id", "kind", "description"]


def test_one_order_fills_outside_the_quote(fills, orders):
    beyond = pl.max_horizontal(col("price") - col("ask"), col("bid") - col("price"))
    outside = fills.filter(beyond > 0, col("liquidity") != "auction")
    assert set(outside["order_id"]) == {planted(orders, "outside_quote")}
    assert outside.select((beyond * col("quantity")).sum()).item() > 4000


def test_one_order_breaches_its_limit(fills, orders):
    beyond = col("sign") * (col("price") - col("limit_price"))
    breaches = fills.join(orders.select("order_id", "limit_price"), on="order_id").filter(beyond > 0)
    assert set(breaches["order_id"]) == {planted(orders, "limit_breach")}
    assert breaches.select((beyond * col("quantity")).sum()).item() > 4000


def test_one_order_is_overfilled(orders):
    over = orders.filter(col("filled") > col("quantity"))
    assert over["kind"].to_list() == ["overfill"]
    assert (over["filled"] / over["quantity"]).item() == pytest.approx(1.2)


@pytest.fixture(scope="module")
def progress(desk, orders, fills, trades):
    """Each algo order's participation, and its largest gap as a share of the order, sampled every 30 s."""
    tapes = trades.filter("eligible", "regular").partition_by("symbol", as_dict=True)
    executions = fills.partition_by("order_id", as_dict=True)
    schedules = desk.schedule.partition_by("order_id", as_dict=True)
    by_minute = trades.filter("eligible", "regular", col("day") != date(2024, 11, 29)).group_by("minute")
    curve = by_minute.agg(col("size").sum()).sort("minute")["size"].cum_sum().to_numpy()

    def running(frame, column, times):
        return np.append(0, frame[column].cum_sum())[np.searchsorted(frame["time"].to_physical(), times, "right")]

    rows = []
    worked = orders.filter(col("algo") != "Close", col("filled") > 0, col("end_time") <= col("close"))
    for order in worked.with_columns(col("open", "start", "stop", "end_time").to_physical()).iter_rows(named=True):
        key, start, end = (order["order_id"],), order["start"], order["end_time"]
        times = np.arange(start, order["stop"], 30 * 10**9)
        volume = running(tapes[order["symbol"],], "size", times)
        volume, elapsed = volume - volume[0], (times - start) / (end - start)
        expected = np.interp((np.append(times, end) - order["open"]) / 60e9, np.arange(391), np.append(0, curve))
        due = {
            "TWAP": elapsed,
            "IS": 1 - np.sinh(2 * (1 - elapsed)) / np.sinh(2),
            "VWAP": (expected[:-1] - expected[0]) / (expected[-1] - expected[0]),
            "POV": np.minimum(1, (order["target_rate"] or 0) * volume / order["quantity"]),
        }[order["algo"]]
        if key in schedules:
            due = np.interp(times, schedules[key]["time"].to_physical(), schedules[key]["scheduled_quantity"])
            due /= order["quantity"]
        done = running(executions[key], "quantity", times)
        gap = np.abs(done / order["quantity"] - due)
        lasting_gap = np.minimum(gap[1:], gap[:-1]).max(initial=0)
        rows.append(order | {"gap": lasting_gap, "participation": done[-1] / max(volume[-1], 1)})
    return pl.DataFrame(rows, infer_schema_length=None)


def test_only_planted_orders_leave_their_schedule(progress):
    assert set(progress.filter(col("gap") > 0.1)["kind"]) == {"schedule_gap", "over_participation", "overfill"}
    assert progress.filter(kind="schedule_gap")["gap"].item() > 0.35


def test_one_order_runs_far_past_its_participation_target(progress):
    assert progress.filter(col("participation") > 1.3 * col("target_rate"))["kind"].to_list() == ["over_participation"]
    assert progress.filter(kind="over_participation")["participation"].item() > 0.2
    assert (progress["participation"] < 0.25).mean() > 0.97


def test_the_cost_outlier_is_the_dearest_order_in_money(fills, orders, quotes):
    arrivals = orders.sort("start").join_asof(
        quotes.select("symbol", start="time", arrival="mid"), on="start", by="symbol", check_sortedness=False
    )
    ranked_on_arrival = arrivals.filter(col("algo").is_in(["IS", "POV"])).select("order_id", "arrival")
    cost = (col("sign") * col("quantity") * (col("price") - col("arrival"))).sum().alias("cost")
    dearest = fills.join(ranked_on_arrival, on="order_id").group_by("order_id").agg(cost).sort("cost").tail(2)
    assert dearest["order_id"][1] == planted(orders, "cost_outlier")
    assert dearest["cost"][1] > 2 * dearest["cost"][0]
