import numpy as np
import pytest

from tca.market.bars import bar_length
from tests.tca.metrics.desk import BPS, expect


def three_bars(desk):
    desk.bar("09:59:00", 10.0, 300, open=9.0, vwap=9.5)
    desk.bar("10:00:00", 11.0, 600, open=10.2, vwap=10.5)
    desk.bar("10:01:00", 12.0, 1200, open=11.2, high=12.5, low=10.0)


def test_a_window_takes_its_share_of_the_bars_that_it_cuts(desk):
    three_bars(desk)
    desk.order("10:00:33", "10:01:15", 100)
    desk.fill("10:01:01", 50, 11.0)
    measured = desk.measure()
    # 27 seconds of the second bar, and 15 of the third at its typical price.
    expect(
        measured.order,
        {"from_bars"},
        {"no_trades"},
        market_source="bars",
        market_volume=570,
        interval_vwap=(270 * 10.5 + 300 * 11.5) / 570,
        participation_rate=50 / 570,
    )
    assert measured.series("market_volume") == [70, 100, 100, 200, 100]
    assert measured.series("participation_rate") == [0, 0, 0, 0.25, 0]
    assert all("from_bars" in row["flags"] for row in measured.intervals)


def test_a_close_is_known_only_once_its_bar_ends(desk):
    three_bars(desk)
    desk.order("10:00:30", "10:01:30", 100)
    desk.fill("10:01:01", 50, 11.0)
    expect(desk.measure().order, arrival_price=10, interval_twap=10.5, end_mid=11, shortfall=100)


def test_what_needs_a_quote_is_null_unless_the_fill_has_its_own(desk):
    three_bars(desk)
    desk.fill("10:00:30", 50, 10.4)
    desk.fill("10:00:40", 50, 10.4, bid=10.3, ask=10.5)
    measured = desk.measure()
    expect(measured.fills[0], {"no_quote"}, mid=None, price_improvement=None, markout_1m_bps=None)
    expect(measured.fills[1], {"own_quote"}, price_improvement=5, markout_1m_bps=None)
    expect(measured.order, {"inferred_order"}, arrival_price=10)


def test_a_fill_larger_than_an_even_share_makes_no_spike(desk):
    three_bars(desk)
    desk.order("10:00:00", "10:01:00", 300)
    desk.fill("10:00:55", 300, 11.0)
    measured = desk.measure()
    expect(measured.intervals[-1], {"from_bars"}, {"over_market_volume"}, participation_rate=None)
    expect(measured.order, participation_rate=0.5)


def test_hourly_bars_are_cut_to_regular_hours_and_give_the_open_and_close(desk):
    for hour in range(9, 16):
        desk.bar(f"{hour:02}:00:00", hour + 1.0, 100, open=hour + 0.5, vwap=hour + 0.25)
    desk.order("08:00:00", "16:00:00")
    expect(desk.measure().order, market_volume=700, arrival_price=9.5, open_price=9.5, close_price=16, end_mid=16)


def test_a_bar_after_the_close_does_not_move_the_end_mid(desk):
    desk.bar("15:59:00", 10.0, 100, open=9.9)
    desk.bar("16:00:00", 12.0, 500, open=11.0)
    desk.order("15:59:00", "16:00:00")
    expect(desk.measure().order, end_mid=10, close_price=10, market_volume=100)


def test_bars_run_through_a_lunch_break(desk):
    desk.market = "XHKG"
    for time, price in (("11:58:00", 10.0), ("11:59:00", 11.0), ("13:00:00", 13.0), ("13:01:00", 14.0)):
        desk.bar(time, price, 60, open=price - 0.5)
    desk.order("11:59:30", "13:00:30", order_id="across")
    desk.order("12:30:00", "13:02:00", order_id="at lunch")
    orders = desk.measure().orders
    expect(orders["across"], market_volume=60, interval_vwap=12, interval_twap=(10 + 12.5) / 2)
    expect(orders["at lunch"], arrival_price=12.5, market_volume=120)


def test_prints_beat_bars_and_each_symbol_keeps_its_own(desk):
    for desk.symbol in ("AAA", "BBB", "CCC"):
        three_bars(desk)
        desk.order("10:00:00", "10:01:00", order_id=desk.symbol)
        if desk.symbol != "BBB":
            desk.trade("10:00:05", 77, 20.0)
            desk.mids({"09:59:00": 20.0})
    orders = desk.measure().orders
    expect(orders["BBB"], market_source="bars", market_volume=600, arrival_price=10)
    for symbol in ("AAA", "CCC"):
        expect(orders[symbol], (), {"from_bars"}, market_source="ticks", market_volume=77, arrival_price=20)


def test_quotes_give_the_mids_beside_bars(desk):
    three_bars(desk)
    desk.mids({"09:59:00": 10.1})
    desk.order("10:00:00", "10:01:00")
    expect(desk.measure().order, market_source="bars", market_volume=600, arrival_price=10.1)


def test_a_volume_curve_comes_from_earlier_bars(desk):
    desk.bar("2024-03-04 10:00:00", 10.0, 300)
    desk.bar("2024-03-04 10:05:00", 10.0, 100)
    desk.order("10:00:00", "10:10:00", algo="VWAP")
    assert desk.measure(volume_curve_days=1, interval_seconds=300).series("scheduled_quantity") == [750, 250]


@pytest.mark.parametrize(
    ("minutes", "length"), [([0], 1), ([0, 37], 1), ([0, 10, 25], 5), ([0, 30, 90, 150, 210], 60), ([0, 1, 2, 9], 1)]
)
def test_a_bars_length_is_found_from_the_stamps(minutes, length):
    assert bar_length(np.array(minutes) * 60 * 10**9) == length * 60 * 10**9


def test_a_daily_bar_measures_an_order_for_the_close(desk):
    desk.daily_bar("2024-03-05", 50.0, open=49.0)
    desk.daily_bar("2024-03-06", 60.0, open=59.0)
    desk.order("15:00:00", algo="MOC")
    desk.fill("15:59:00", 1000, 50.1)
    expect(desk.measure().order, {"from_daily_bar"}, open_price=49, close_price=50, benchmark_cost_bps=0.002 * BPS)


def test_auctions_beat_the_daily_bar(desk):
    desk.daily_bar("2024-03-05", 50.0, open=49.0)
    desk.trade("09:30:00", 100, 49.2, "O")
    desk.trade("16:00:01", 100, 50.2, "6")
    desk.order("15:00:00")
    expect(desk.measure().order, (), {"from_daily_bar"}, open_price=49.2, close_price=50.2)
