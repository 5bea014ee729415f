from tests.tca.metrics.desk import expect


def test_with_no_market_data_every_row_stays(desk):
    desk.order("10:00", "10:00:20", algo="TWAP", decision_price=50.0)
    desk.fill("10:00:05", 1000, 50.1)
    measured = desk.measure()
    unknown = dict.fromkeys(["arrival_price", "interval_vwap", "interval_twap", "market_volume", "shortfall"])
    expect(measured.order, ["no_trades", "no_quotes"], market_source="none", notional=50_100, **unknown)
    expect(measured.fill, ["no_quotes"], mid=None, price_improvement=None, markout_1s_bps=None)
    assert measured.series("market_volume") == [None, None]
    assert measured.series("gap_quantity") == [500, -500]


def test_each_symbol_has_only_its_own_data(desk):
    desk.mids({"10:00": 50.0})
    desk.order("10:00", "10:01", order_id="quoted")
    desk.symbol = "XYZ"
    desk.trade("10:00:30", 100, 20.0)
    desk.order("10:00", "10:01", order_id="printed")
    orders = desk.measure().orders
    expect(orders["quoted"], ["no_trades"], market_source="quotes", arrival_price=50, market_volume=None)
    expect(orders["printed"], ["no_quotes"], market_source="trades", arrival_price=None, market_volume=100)


def test_a_window_without_prints_does_not_borrow_the_next_one(desk):
    desk.trade("10:01:01", 100, 50.0)
    desk.order("10:00", "10:01")
    desk.fill("10:00:30", 100, 50.0)
    expect(desk.measure().order, ["no_volume"], market_volume=0, interval_vwap=None, participation_rate=None)


def test_one_missing_day_makes_the_totals_unknown(desk):
    desk.mids({"15:30": 50.0, "16:00": 50.0})
    desk.trade("15:45", 2000, 50.0)
    desk.order("15:30", "2024-03-06 10:00", algo="POV")
    desk.fill("15:45", 100, 50.0)
    measured = desk.measure(interval_seconds=1800)
    expect(measured.order, ["no_trades", "no_quotes"], market_volume=None, interval_vwap=None, interval_twap=None)
    assert measured.order["market_source"] != "fills"
    assert measured.series("cum_market_volume") == [2000, None]
    assert measured.series("cum_scheduled_quantity") == [200, None]
