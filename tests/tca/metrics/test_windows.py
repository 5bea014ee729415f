from tests.tca.metrics.desk import BPS, expect


def test_start_time_comes_before_arrival_time(desk):
    desk.mids({"10:00": 50.0, "10:30": 51.0})
    desk.order("10:00", "10:31", start_time="10:30")
    expect(desk.measure().order, window_start="10:30", arrival_price=51)


def test_a_cancelled_order_ends_when_done_and_keeps_its_schedule(desk):
    desk.mids({"10:00": 50.0, "10:00:30": 50.2, "10:01": 59.0})
    desk.trade("10:00:20", 1000, 50.1)
    desk.trade("10:00:40", 1000, 59.0)
    desk.order("10:00", "10:01", 600, done_time="10:00:30", algo="TWAP")
    desk.fill("10:00:20", 200, 50.1)
    measured = desk.measure()
    expect(measured.order, window_end="10:00:30", interval_vwap=50.1, opportunity_cost=400 * 0.2)
    assert measured.series("cum_scheduled_quantity") == [100, 200, 300]


def test_an_order_cancelled_before_the_open_has_an_empty_window(desk):
    desk.trade("09:30", 5000, 50.0, "O")
    desk.order("08:00", "16:00", done_time="09:00")
    expect(desk.measure().order, ["zero_window"], window_start="09:30", window_end="09:30", opportunity_cost=0)


def test_with_no_end_only_the_opportunity_cost_runs_on_to_the_close(desk):
    desk.mids({"10:00": 50.0, "10:02": 50.2, "15:59": 51.0, "16:05": 60.0})
    desk.trade("10:01", 3000, 50.1)
    desk.trade("12:00", 3000, 58.0)
    desk.order("10:00")
    desk.fill("10:02", 600, 50.15)
    expect(
        desk.measure().order,
        ["assumed_end"],
        window_end="10:02",
        interval_vwap=50.1,
        interval_twap=50,
        participation_rate=0.2,
        opportunity_cost=400 * (51 - 50),
    )


def test_with_no_end_and_no_fill_the_window_ends_at_the_close(desk):
    desk.order("15:00")
    measured = desk.measure()
    expect(measured.order, ["assumed_end", "unfilled"], window_end="16:00")
    assert len(measured.intervals) == 360


def test_a_late_fill_extends_the_window_but_not_the_schedule(desk):
    desk.order("10:00", "10:00:20", algo="TWAP")
    desk.fill("10:00:35", 1000, 50.0)
    measured = desk.measure()
    expect(measured.order, not_flags=["assumed_end"], window_end="10:00:35")
    assert measured.series("scheduled_quantity") == [500, 500, 0, 0]
    assert measured.series("gap_rate") == [-1, -1, None, None]
    assert measured.series("cum_gap_rate") == [-1, -1, -1, 0]


def test_an_order_filled_at_once_has_one_interval_and_no_averages(desk):
    desk.mids({"09:59": 50.0})
    desk.trade("10:00:03", 1000, 50.01)
    desk.order("10:00:03")
    desk.fill("10:00:03", 1000, 50.01)
    measured = desk.measure()
    nothing = {"interval_vwap": None, "interval_twap": None, "participation_rate": None}
    expect(measured.order, ["zero_window"], arrival_cost_bps=0.01 / 50 * BPS, **nothing)
    (interval,) = measured.intervals
    expect(interval, interval_start="10:00", executed_quantity=1000, gap_quantity=0, participation_rate=None)


def test_a_fill_before_the_start_counts_in_the_first_interval(desk):
    desk.order("10:00", "10:00:30")
    desk.fill("09:59:40", 300, 50.0)
    measured = desk.measure()
    expect(measured.order, ["fill_before_start"], window_start="10:00")
    assert measured.series("executed_quantity") == [300, 0, 0]


def test_an_overnight_order_skips_the_night(desk):
    desk.mids({"15:50": 50.0, "17:00": 70.0, "2024-03-06 09:30": 52.0, "2024-03-06 09:50": 53.0})
    desk.trade("15:55", 1000, 50.0)
    desk.trade("17:00", 9999, 70.0, "T")
    desk.trade("2024-03-06 08:00", 9999, 70.0, "T")
    desk.trade("2024-03-06 09:45", 3000, 52.0)
    desk.order("15:50", "2024-03-06 09:50", 900, algo="TWAP")
    desk.fill("15:55", 200, 50.0)
    desk.fill("2024-03-06 09:45", 600, 52.0)
    measured = desk.measure(interval_seconds=600)
    expect(
        measured.order,
        date="2024-03-05",
        interval_vwap=(1000 * 50 + 3000 * 52) / 4000,
        interval_twap=(10 * 50 + 20 * 52) / 30,
        participation_rate=800 / 4000,
        opportunity_cost=100 * (53 - 50),
    )
    assert measured.series("interval_start") == ["15:50", "2024-03-06 09:30", "2024-03-06 09:40"]
    assert measured.series("cum_gap_quantity") == [200 - 300, 200 - 600, 800 - 900]
    expect(measured.fills[1], date="2024-03-05", trade_date="2024-03-06")


def test_an_order_that_comes_after_the_close_starts_at_the_next_open(desk):
    desk.trade("2024-03-06 09:30", 5000, 52.0, "O")
    desk.order("17:00", "2024-03-06 09:31")
    expect(desk.measure().order, date="2024-03-06", window_start="2024-03-06 09:30", arrival_price=52)


def test_an_order_stamped_after_the_close_that_traded_before_it_starts_on_its_own_date(desk):
    desk.order("16:00:03", "2024-03-06 09:31")
    desk.fill("15:59:50", 100, 50.0)
    expect(desk.measure().order, ["fill_before_start"], date="2024-03-05", window_start="16:00")


def test_an_order_that_trades_outside_hours_runs_on_the_clock(desk):
    desk.mids({"09:00": 48.0, "09:30": 50.0, "10:00": 50.0})
    desk.trade("09:10", 1000, 48.0, "T")
    desk.trade("09:30", 3000, 50.0, "O")
    desk.order("09:00", "10:00", algo="TWAP")
    desk.fill("09:10", 400, 48.0)
    measured = desk.measure(interval_seconds=1800)
    expect(
        measured.order, ["outside_hours"], window_start="09:00", arrival_price=48, interval_twap=49, interval_vwap=49.5
    )
    expect(measured.fill, ["outside_hours"], price_improvement_per_share=0.01)
    assert measured.series("scheduled_quantity") == [500, 500]
    assert measured.series("participation_rate") == [0.4, 0]
