from datetime import UTC, datetime

import pytest

from tests.tca.metrics.desk import BPS, expect


def test_a_half_day_closes_at_one(desk):
    desk.date = "2024-11-29"
    desk.mids({"12:00": 50.0, "12:59": 50.5, "13:02": 60.0})
    desk.trade("13:00:30", 5000, 50.5, "6")
    desk.trade("14:00", 100, 60.0, "T")
    desk.order("12:00", "16:00", algo="TWAP")
    desk.fill("12:58", 400, 50.0)
    measured = desk.measure(interval_seconds=1800)
    expect(measured.order, window_end="13:00", market_volume=5000, close_price=50.5, opportunity_cost=600 * 0.5)
    expect(measured.fill, markout_5m_bps=100)
    assert measured.series("scheduled_quantity") == [500, 500]


def test_lunch_is_no_part_of_a_window(desk):
    desk.market = "XTKS"
    desk.mids({"11:00": 3000.0, "12:00": 9000.0, "12:30": 3030.0, "13:30": 3030.0})
    for time, size in {"11:30": 100, "12:00": 9999, "12:30": 300}.items():
        desk.trade(time, size, 3000.0)
    desk.order("11:00", "13:30", 900, algo="TWAP")
    measured = desk.measure(interval_seconds=1800)
    expect(measured.order, currency="JPY", interval_twap=(30 * 3000 + 60 * 3030) / 90)
    assert measured.series("interval_start") == ["11:00", "12:30", "13:00"]
    assert measured.series("scheduled_quantity") == [300, 300, 300]
    assert measured.series("market_volume") == [100, 300, 0]


def test_an_order_that_comes_at_lunch_arrives_at_the_afternoons_first_mid(desk):
    desk.market = "XHKG"
    desk.mids({"11:59": 80.0, "13:00:02": 81.0})
    desk.trade("09:30", 1000, 79.0, "O")
    desk.order("12:20", "13:05")
    expect(desk.measure().order, window_start="13:00", arrival_price=81)


def test_a_lunchtime_print_is_not_the_close(desk):
    desk.market = "XHKG"
    desk.mids({"15:59": 80.0})
    desk.trade("11:59", 100, 80.0)
    desk.trade("12:30", 100, 90.0)
    desk.order("11:00", "11:01")
    expect(desk.measure().order, close_price=80)


def test_the_open_moves_in_utc_when_the_clocks_change(desk):
    desk.order("2024-03-08 15:30", "2024-03-11 10:00", algo="TWAP")
    measured = desk.measure(interval_seconds=1800)
    starts = [datetime(2024, 3, 8, 20, 30, tzinfo=UTC), datetime(2024, 3, 11, 13, 30, tzinfo=UTC)]
    assert measured.frames.intervals["interval_start"].to_list() == starts
    assert measured.series("scheduled_quantity") == [500, 500]


@pytest.mark.parametrize(
    ("market", "arrival", "start"),
    [
        ("XNYS", "2024-03-09 12:00", "2024-03-11 09:30"),
        ("XNYS", "2024-07-03 14:00", "2024-07-05 09:30"),
        ("XNYS", "2024-12-31 17:00", "2025-01-02 09:30"),
        ("XLON", "2024-03-28 17:00", "2024-04-02 08:00"),
        ("FX", "2024-03-09 12:00", "2024-03-10 17:00"),
        ("CRYPTO", "2024-03-09 12:00", "2024-03-09 12:00"),
    ],
)
def test_an_order_waits_out_weekends_and_holidays(desk, market, arrival, start):
    desk.market = market
    desk.order(arrival)
    expect(desk.measure(interval_seconds=1800).order, window_start=start)


@pytest.mark.parametrize(
    ("market", "before", "roll"),
    [
        ("XNYS", "19:59:59", "20:00"),
        ("FX", "16:59:59", "17:00"),
        ("CMES", "16:59:59", "17:00"),
        ("CRYPTO", "23:59:59", "2024-03-06 00:00"),
    ],
)
def test_the_trading_date_rolls(desk, market, before, roll):
    desk.market = market
    desk.fill(before, 1, 50.0)
    desk.fill(roll, 1, 50.0, order_id="B")
    assert [fill["trade_date"] for fill in desk.measure().fills] == ["2024-03-05", "2024-03-06"]


def test_fx_trades_on_through_five_oclock_but_not_on_friday(desk):
    desk.market, desk.symbol = "FX", "USDJPY"
    for desk.date in ("2024-03-07", "2024-03-08"):
        desk.mids({"16:58": 150.0, "17:01": 150.3})
        desk.fill("16:59", 1e6, 150.0, order_id=desk.date)
    thursday, friday = desk.measure().fills
    expect(thursday, currency="JPY", notional=150e6, markout_5m_bps=20)
    expect(friday, markout_5m_bps=0)


def test_crypto_runs_across_midnight_in_fractions(desk):
    desk.market, desk.symbol, desk.date = "CRYPTO", "BTC-USD", "2024-03-09"
    desk.mids({"23:59": 68_000.0, "2024-03-10 00:00": 68_068.0})
    for time, size in {"23:59:55": 0.1, "2024-03-10 00:00": 0.2}.items():
        desk.trade(time, size, 68_000.0)
        desk.fill(time, size, 68_000.0)
    desk.order("23:59:50", "2024-03-10 00:00:10", 0.3, algo="VWAP")
    measured = desk.measure()
    expect(
        measured.order,
        not_flags=["overfilled", "over_market_volume", "outside_hours"],
        date="2024-03-09",
        participation_rate=1,
        interval_twap=68_034,
        opportunity_cost=0,
    )
    assert measured.series("executed_quantity") == [0.1, 0.2]
    assert measured.series("scheduled_quantity") == [0.15, 0.15]
    expect(measured.fills[0], markout_1s_bps=0, markout_15s_bps=10)


def test_a_futures_money_includes_its_multiplier_and_its_prices_do_not(desk):
    desk.market, desk.symbol = "CMES", "ESH4"
    desk.instrument(multiplier=50)
    desk.quote("18:00", 5099.75, 5100.25)
    desk.quote("18:01", 5101.75, 5102.25)
    desk.order("18:00", "18:01", 10, side="sell", decision_price=5101.0)
    desk.fill("18:00:30", 6, 5100.0, side="sell", fees=12.0)
    expect(
        desk.measure().order,
        not_flags=["outside_hours"],
        date="2024-03-06",
        avg_price=5100,
        notional=6 * 5100 * 50,
        price_improvement_per_share=0.25,
        price_improvement=6 * 0.25 * 50,
        delay_cost=10 * 1 * 50,
        opportunity_cost=-4 * 2 * 50,
        shortfall_bps=(500 - 400 + 12) / (10 * 5101 * 50) * BPS,
    )
