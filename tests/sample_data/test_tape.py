import numpy as np
import polars as pl
from polars import col


def test_ticks_are_sorted_by_symbol_then_time(desk):
    same_symbol = col("symbol") == col("symbol").shift()
    for frame in (desk.trades, desk.quotes):
        assert frame["symbol"].is_sorted()
        assert frame.filter(same_symbol & (col("time") < col("time").shift())).is_empty()


def test_quotes_are_on_the_tick_grid_and_prints_on_it_or_at_a_mid(quotes, trades):
    assert quotes.select(((col("bid", "ask").round(2) - col("bid", "ask")).abs() < 1e-9).all()).row(0) == (True, True)
    assert (quotes["ask"] > quotes["bid"]).all()
    off_grid = trades.filter((col("price").round(2) - col("price")).abs() > 1e-9)
    np.testing.assert_allclose(off_grid["price"], off_grid["mid"])
    assert set(off_grid["venue"]) == {"Off exchange"}


def test_exchange_prints_are_at_the_touch(trades):
    lit = trades.filter("regular", col("venue") != "Off exchange", col("condition") != "O")
    assert ((lit["price"] == lit["bid"]) | (lit["price"] == lit["ask"])).all()


def test_every_session_has_its_auctions_and_a_restated_close(trades, hours):
    opening, closing, restated = (trades.filter(col("condition") == code) for code in "O6M")
    for auctions, bell in ((opening, "open"), (closing, "close")):
        assert auctions.select("symbol", "day").n_unique() == auctions.height == 20 * hours.height
        assert (auctions["time"] - auctions[bell]).dt.total_milliseconds().is_between(1, 5000).all()
    assert restated.select("price", "size").equals(closing.select("price", "size"))


def test_continuous_prints_keep_to_regular_hours_and_extended_ones_stay_outside(trades):
    assert trades.filter(col("condition").str.starts_with("@"))["regular"].all()
    extended = trades.filter(col("condition") == "T")
    assert not extended["regular"].any()
    assert set(extended["time"] < extended["open"]) == {True, False}


def test_a_few_quotes_lie_on_each_side_of_regular_hours(quotes):
    assert 0 < (quotes["time"] < quotes["open"]).mean() < 0.01
    assert 0 < (quotes["time"] > quotes["close"]).mean() < 0.01


def test_odd_lots_are_common_and_ineligible_prints_rare(trades):
    continuous = trades.filter(col("condition").str.starts_with("@"))
    assert (continuous["condition"].str.contains("I") == (continuous["size"] < 100)).all()
    assert 0.2 < (continuous["size"] < 100).mean() < 0.5
    assert 0.99 < trades["eligible"].mean() < 1
    assert trades["correction"].max() > 1


def first_middle_and_last_half_hour(frame, value):
    by_half_hour = frame.filter("regular").group_by(half_hour=col("minute") // 30).agg(value.alias("value"))
    return by_half_hour.sort("half_hour")["value"].gather([0, 7, 12])


def test_volume_and_variance_are_u_shaped(trades, quotes):
    moves = quotes.with_columns(move=col("mid").log().diff()).filter(col("regular").shift())
    for frame, value in ((trades.filter("eligible"), col("size").sum()), (moves, (col("move") ** 2).sum())):
        first, middle, last = first_middle_and_last_half_hour(frame, value)
        assert min(first, last) > 1.4 * middle


def test_spreads_are_widest_at_the_open(quotes):
    first, middle, last = first_middle_and_last_half_hour(quotes, (col("ask") / col("bid") - 1).mean())
    assert first > 1.5 * max(middle, last)


def test_symbols_differ(trades):
    by_symbol = trades.group_by("symbol").agg(
        col("price").mean(), col("size").sum(), spread=(col("ask") / col("bid") - 1).median()
    )
    assert min(by_symbol.select(pl.exclude("symbol").max() / pl.exclude("symbol").min()).row(0)) > 3


def test_returns_share_a_market_factor_and_gap_overnight(trades):
    opens, closes = (np.log(trades.filter(col("condition") == c)["price"].to_numpy()).reshape(20, 25) for c in "O6")
    days, nights = closes - opens, opens[:, 1:] - closes[:, :-1]
    assert 0.1 < np.corrcoef(days)[np.triu_indices(20, 1)].mean() < 0.5
    assert 0.008 < days.std() < 0.02
    assert 0.003 < nights.std() < days.std()


def test_liquid_names_trade_in_most_ten_second_intervals(trades, hours):
    intervals = (hours["close"] - hours["open"]).dt.total_seconds().sum() / 10
    busy = trades.filter("regular").group_by("symbol").agg(col("time").dt.truncate("10s").n_unique())
    assert busy["time"].top_k(5).min() / intervals > 0.8
