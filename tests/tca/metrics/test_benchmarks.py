from tests.tca.metrics.desk import BPS, expect


def test_running_vwap(desk):
    for second, (size, price) in enumerate([(100, 35), (50, 40), (100, 45), (100, 30), (100, 30)]):
        desk.trade(f"10:00:{second}5", size, price)
    desk.order("10:00", "10:00:50", 450, algo="TWAP")
    measured = desk.measure()
    assert [round(row["cum_market_vwap"], 2) for row in measured.intervals] == [35, 36.67, 40, 37.14, 35.56]
    assert measured.series("scheduled_quantity") == [90] * 5
    expect(measured.order, interval_vwap=16_000 / 450, market_volume=450)


def test_vwap_includes_both_ends_and_nothing_beyond(desk):
    for time, price in {"09:59:59.999999": 1, "10:00": 50, "10:01": 52, "10:01:00.000001": 99}.items():
        desk.trade(time, 100, price)
    desk.order("10:00", "10:01", side="sell")
    desk.fill("10:00", 50, 50, side="sell")
    expect(desk.measure().order, interval_vwap=51, vwap_cost_bps=1 / 51 * BPS, participation_rate=50 / 200)


def test_twap_weighs_each_mid_by_how_long_it_stood(desk):
    desk.mids({"09:58": 50.0, "10:01": 51.0, "10:04": 53.0, "10:05": 99.0})
    desk.order("10:00", "10:05")
    desk.fill("10:02", 1000, 51.5)
    twap = (1 * 50 + 3 * 51 + 1 * 53) / 5
    expect(desk.measure().order, arrival_price=50, interval_twap=twap, twap_cost_bps=(51.5 - twap) / twap * BPS)


def test_twap_leaves_out_time_without_a_quote(desk):
    desk.mids({"10:00": 50.0, "10:03": 53.0})
    desk.quote("10:01", 0, 50.01)
    desk.order("10:00", "10:05")
    expect(desk.measure().order, interval_twap=(1 * 50 + 2 * 53) / 3)


def test_twap_is_null_where_quotes_cover_only_part_of_the_window(desk):
    desk.mids({"09:30": 50.0, "12:00": 51.0})
    desk.order("11:00", "13:00", order_id="ends late")
    desk.order("08:00", "10:00", order_id="starts early")
    desk.fill("08:10", 100, 49.0, order_id="starts early")
    for order in desk.measure(interval_seconds=1800).orders.values():
        expect(order, ["no_twap"], interval_twap=None)


def test_twap_survives_ending_just_before_a_days_first_quote(desk):
    desk.mids({"15:50": 50.0, "15:55": 52.0, "2024-03-06 09:30:05": 60.0})
    desk.order("15:50", "2024-03-06 09:30:02")
    expect(desk.measure().order, interval_twap=51)


def test_an_order_is_ranked_on_its_own_benchmark_else_its_algos(desk):
    desk.mids({"10:00": 50.0, "10:00:30": 50.4})
    desk.trade("09:30", 100, 49.0, "O")
    desk.trade("10:00:30", 100, 50.1)
    desk.trade("16:00", 100, 51.0, "6")
    prices = {"arrival": 50.0, "vwap": 50.1, "twap": 50.2, "open": 49.0, "close": 51.0}
    cases = [
        ({"algo": "vwap"}, "vwap"),
        ({"algo": "TWAP"}, "twap"),
        ({"algo": "Close"}, "close"),
        ({"order_type": "MOC"}, "close"),
        ({"algo": "POV"}, "arrival"),
        ({"algo": "IS"}, "arrival"),
        ({}, "arrival"),
        ({"algo": "VWAP", "benchmark": "Arrival"}, "arrival"),
        ({"algo": "TWAP", "benchmark": "open"}, "open"),
    ]
    for number, (terms, _) in enumerate(cases):
        desk.order("10:00", "10:01", order_id=f"{number}", decision_price=45.0, **terms)
        desk.fill("10:00:40", 400, 50.5, order_id=f"{number}")
    orders = desk.measure().orders
    for number, (_, name) in enumerate(cases):
        paid = 50.5 - prices[name]
        expect(
            orders[f"{number}"], benchmark=name, benchmark_cost=400 * paid, benchmark_cost_bps=paid / prices[name] * BPS
        )


def test_an_unknown_benchmark_is_not_replaced_by_another(desk):
    desk.mids({"10:00": 50.0})
    desk.order("10:00", "10:01", benchmark="WMR fix")
    desk.fill("10:00:30", 1000, 50.1)
    expect(desk.measure().order, ["unknown_benchmark"], benchmark="WMR fix", benchmark_cost=None, arrival_cost_bps=20)


def test_without_an_auction_the_close_is_the_last_regular_print(desk):
    for time, price in {"15:59:58": 50.0, "15:59:59": 50.1, "16:00:01": 55.0}.items():
        desk.trade(time, 100, price)
    desk.trade("15:59:59.5", 100, 44.0, "W")
    desk.order("15:00", "15:01")
    expect(desk.measure().order, close_price=50.1)


def test_data_that_ends_at_noon_has_no_close(desk):
    desk.trade("12:00", 100, 50.0)
    desk.order("11:59", "12:00")
    expect(desk.measure().order, ["no_close_price"], close_price=None)
