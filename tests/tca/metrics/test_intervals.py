from tests.tca.metrics.desk import expect


def test_an_hour_makes_360_rows_and_the_last_includes_the_end(desk):
    desk.trade("10:00:10", 70, 50.0)
    desk.trade("11:00", 30, 50.0)
    desk.order("10:00", "11:00", 3, algo="TWAP")
    for time in ("10:00", "10:00:10", "11:00"):
        desk.fill(time, 1, 50.0)
    measured = desk.measure()
    assert measured.series("executed_quantity") == [1, 1, *[0] * 357, 1]
    assert measured.series("market_volume") == [0, 70, *[0] * 357, 30]
    assert measured.intervals[-1]["cum_scheduled_quantity"] == 3


def test_intervals_are_aligned_to_the_clock_and_clipped_to_the_window(desk):
    desk.mids({"10:00:10": 50.0, "10:00:22": 51.0, "10:00:23": 99.0})
    for time in ("10:00:06", "10:00:08", "10:00:21", "10:00:23"):
        desk.trade(time, 100, 50.0)
    desk.order("10:00:07", "10:00:22", 150, algo="TWAP")
    desk.fill("10:00:15", 110, 50.0)
    measured = desk.measure()
    assert measured.series("interval_start") == ["10:00", "10:00:10", "10:00:20"]
    assert measured.series("scheduled_quantity") == [30, 100, 20]
    assert measured.series("gap_quantity") == [-30, 10, -20]
    assert measured.series("gap_rate") == [-1, 0.1, -1]
    assert measured.series("cum_gap_rate") == [-1, -20 / 130, -40 / 150]
    assert measured.series("market_volume") == [100, 0, 100]
    assert measured.series("mid") == [50, 50, 51]


def test_participation_is_null_on_no_volume_and_flagged_above_one(desk):
    for time, size in {"10:00:05": 100, "10:00:15": 100, "10:00:35": 800}.items():
        desk.trade(time, size, 50.0)
    desk.order("10:00", "10:00:40")
    desk.fill("10:00:05", 300, 50.0)
    measured = desk.measure()
    assert measured.series("participation_rate") == [3, 0, None, 0]
    assert measured.series("cum_participation_rate") == [3, 1.5, 1.5, 0.3]
    assert ["over_market_volume" in row["flags"] for row in measured.intervals] == [True, True, True, False]
    expect(measured.order, not_flags=["over_market_volume"], participation_rate=0.3, target_rate=0.1)


def test_price_improvement_is_weighted_over_the_fills_that_have_one(desk):
    desk.quote("10:00:05", 50.00, 50.10)
    desk.order("10:00", "10:00:40")
    desk.fill("10:00:01", 500, 50.00)
    desk.fill("10:00:21", 100, 50.06)
    desk.fill("10:00:22", 300, 50.10)
    desk.fill("10:00:31", 100, 50.12)
    measured = desk.measure()
    assert measured.series("price_improvement") == [None, None, 4, -2]
    assert measured.series("price_improvement_per_share") == [None, None, 4 / 400, -0.02]
    assert measured.series("cum_price_improvement_per_share") == [None, None, 4 / 400, 2 / 500]
    expect(measured.order, price_improvement=2, price_improvement_per_share=2 / 500)


def test_a_small_print_keeps_its_digits_after_a_huge_one(desk):
    desk.trade("09:45", 1e15, 50.0)
    desk.trade("10:00:05", 0.001, 50.37)
    desk.order("10:00", "10:00:10")
    expect(desk.measure().order, market_volume=0.001, interval_vwap=50.37)
