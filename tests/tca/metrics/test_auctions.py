import pytest

from tca.schema import MARKOUT_SECONDS
from tests.tca.metrics.desk import BPS, expect

NO_MARKOUTS = {f"markout_{name}_bps": None for name in MARKOUT_SECONDS}


@pytest.mark.parametrize("terms", [{"order_type": "MOC"}, {"algo": "close"}, {"time_in_force": "CLS"}])
def test_market_on_close_with_the_print_and_the_fill_stamped_late(desk, terms):
    desk.mids({"15:50": 50.0, "15:59:59": 50.2, "16:00:30": 55.0})
    desk.trade("15:55", 1000, 50.1)
    desk.trade("16:00:20", 500, 55.0, "T")
    desk.trade("16:01:10", 9000, 50.3, "6")
    desk.trade("16:01:10", 9000, 50.3, "M")
    desk.order("15:50", **terms)
    desk.fill("16:01:11", 1000, 50.3)
    measured = desk.measure()
    expect(
        measured.order,
        not_flags=["outside_hours"],
        window_end="16:00",
        market_volume=10_000,
        participation_rate=0.1,
        interval_vwap=(1000 * 50.1 + 9000 * 50.3) / 10_000,
        benchmark="close",
        benchmark_cost=0,
        arrival_cost_bps=0.3 / 50 * BPS,
        schedule_source="none",
    )
    expect(
        measured.fill, ["auction"], auction="close", time="16:01:11", mid=50.2, price_improvement=None, **NO_MARKOUTS
    )
    assert measured.series("executed_quantity") == [0] * 59 + [1000]
    assert measured.series("cum_gap_quantity") == [None] * 60
    expect(measured.intervals[-1], interval_start="15:59:50", market_volume=9000)


def test_only_a_window_that_reaches_the_close_holds_the_closing_auction(desk):
    desk.trade("15:59", 100, 50.0)
    desk.trade("16:02", 900, 50.0, "6")
    for end in ("15:59:59.999", "16:00", "17:00"):
        desk.order("15:59", end, order_id=end)
    volumes = {end: order["market_volume"] for end, order in desk.measure().orders.items()}
    assert volumes == {"15:59:59.999": 100, "16:00": 1000, "17:00": 1000}


def test_a_fill_matches_an_auction_at_its_price_within_two_seconds(desk):
    desk.trade("16:00:10", 9000, 50.3, "6")
    for time, price in {"16:00:07.999": 50.3, "16:00:08": 50.3, "16:00:10": 50.31, "16:00:12": 50.3}.items():
        desk.fill(time, 100, price)
    desk.fill("16:00:12.001", 100, 50.3)
    desk.fill("16:05", 100, 50.3, liquidity="auction")
    assert [fill["auction"] for fill in desk.measure().fills] == [None, "close", None, "close", None, "close"]


def test_an_order_stamped_with_its_closing_fill_stays_on_that_date(desk):
    desk.trade("16:00:05", 9000, 50.3, "6")
    desk.order("16:00:05", order_type="MOC")
    desk.fill("16:00:05", 1000, 50.3)
    expect(desk.measure().order, date="2024-03-05", window_start="16:00", window_end="16:00", close_cost_bps=0)


def test_market_on_open(desk):
    desk.mids({"09:29": 48.0, "09:30": 50.1})
    desk.trade("09:29:58", 5000, 50.0, "O")
    desk.order("09:00", "09:30", time_in_force="OPG")
    desk.fill("09:29:59", 1000, 50.0)
    measured = desk.measure()
    expect(measured.order, not_flags=["outside_hours"], window_start="09:30", arrival_price=50, shortfall=0)
    expect(measured.fill, auction="open", price_improvement=None, markout_1s_bps=0.1 / 50 * BPS)
    assert measured.series("gap_quantity") == [None]


def test_a_pre_open_order_arrives_at_the_opening_auctions_price(desk):
    desk.mids({"08:00": 48.0, "09:30:01": 50.2})
    desk.trade("08:30", 700, 48.0, "T")
    desk.trade("09:30:00.2", 100, 50.5, "O", venue="P")
    desk.trade("09:30:00.5", 4900, 50.0, "O", venue="N")
    desk.order("08:15", "09:31", 600, algo="TWAP")
    desk.fill("09:30:30", 600, 50.25)
    measured = desk.measure()
    expect(measured.order, window_start="09:30", arrival_price=50, arrival_cost_bps=50, market_volume=5000)
    assert measured.series("scheduled_quantity") == [100] * 6


def test_without_an_auction_a_pre_open_order_arrives_at_the_first_regular_mid(desk):
    desk.mids({"09:29": 48.0, "09:30:02": 50.2, "09:30:03": 50.4})
    desk.quote("09:30:01", 0, 50.0)
    desk.order("08:15", "09:31")
    expect(desk.measure().order, arrival_price=50.2, open_price=50.2)


def test_the_first_regular_mid_is_the_last_of_its_stamp(desk):
    desk.mids({"09:30": 49.0})
    desk.mids({"09:30": 50.0})
    desk.order("08:15", "09:31")
    expect(desk.measure().order, arrival_price=50, open_price=50)


def test_an_after_hours_quote_is_no_opening_price(desk):
    desk.mids({"17:00": 49.0, "2024-03-06 09:30": 50.0})
    desk.order("08:15", "2024-03-06 09:40")
    expect(desk.measure(interval_seconds=1800).order, ["no_arrival_price"], arrival_price=None)


def test_a_fill_in_a_reopening_auction_has_markouts_and_no_price_improvement(desk):
    desk.mids({"11:00": 50.0, "11:05:01": 45.9})
    desk.trade("11:05", 9000, 45.0, "5")
    desk.fill("11:05", 100, 45.0)
    expect(desk.measure().fill, auction="intraday", price_improvement=None, markout_1s_bps=0.9 / 45 * BPS)
