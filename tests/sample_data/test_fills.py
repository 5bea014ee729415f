import numpy as np
import polars as pl
from polars import col

from sample_data import generate_desk

CONTINUOUS = col("liquidity") != "auction"
ORDINARY = col("kind").is_null()


def test_fills_lie_inside_their_orders_window(fills, orders):
    windowed = fills.join(orders.select("order_id", "start", "stop"), on="order_id").filter(CONTINUOUS)
    assert windowed["regular"].all()
    assert windowed.select(col("time").is_between("start", "stop").all()).item()


def test_price_liquidity_and_fees_agree_with_the_quote_before(fills):
    half_spreads = (col("sign") * (col("price") - col("mid")) / (col("ask") - col("mid"))).round(6)
    ordinary = fills.filter(CONTINUOUS, ORDINARY)
    kinds = ordinary.select(half_spreads, "liquidity", col("fees").sign(), col("venue").str.ends_with("Pool"))
    assert set(kinds.unique().rows()) == {(-1, "added", -1, False), (0, "removed", 1, True), (1, "removed", 1, False)}
    assert (ordinary["quote_day"] == ordinary["day"]).all()


def test_fills_are_printed_on_the_tape(fills, trades):
    prints = trades.filter("eligible").select("symbol", "time", "price", quantity="size")
    assert fills.filter(CONTINUOUS).join(prints, on=prints.columns, how="anti").is_empty()


def test_auction_fills_are_part_of_the_closing_print(fills, trades):
    own = fills.filter(~CONTINUOUS).group_by("symbol", "time", "price").agg(col("quantity").sum())
    printed = own.join(trades.filter(condition="6"), on=["symbol", "time", "price"])
    assert printed.height == own.height > 50
    assert (printed["quantity"] < printed["size"]).all()


def markouts_bps(fills, quotes, horizon):
    """The mid's move in the fill's direction, from just before each fill."""
    later = fills.filter(CONTINUOUS, ORDINARY).with_columns(col("time").dt.offset_by(horizon))
    later = later.join_asof(
        quotes.select("symbol", "time", later="mid"), on="time", by="symbol", check_sortedness=False
    )
    return later.with_columns(move=col("sign") * (col("later") / col("mid") - 1) * 1e4)


def test_fills_move_the_quote_and_resting_ones_are_run_over(fills, quotes):
    moves = markouts_bps(fills, quotes, "50ms")
    assert 0.2 < moves["move"].mean() < 2
    assert moves.filter(liquidity="added")["move"].mean() < 0 < moves.filter(liquidity="removed")["move"].mean()


def test_orders_push_the_days_price_their_way():
    # One name traded heavily in one direction each day, so that impact stands clear of chance.
    desk = generate_desk(days=8, symbols=1, orders_per_day=150, plant=False)
    day = col("time").dt.date().alias("day")
    side = desk.fills.group_by(day).agg(sign=pl.when(col("side").mode().first() == "buy").then(1).otherwise(-1))
    opens, closes = (np.log(desk.trades.filter(condition=code)["price"].to_numpy()) for code in "O6")
    assert (side.sort("day")["sign"].to_numpy() * (closes - opens)).mean() > 0.015
