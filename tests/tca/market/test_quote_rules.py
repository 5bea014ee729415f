import pytest

from tests.tca.metrics.desk import BPS, expect

NO_SPREAD = dict.fromkeys(["price_improvement", "effective_spread_bps", "quoted_spread_bps"])


def test_a_quote_stamped_with_a_fill_is_the_orders_but_not_the_fills(desk):
    desk.mids({"09:59": 50.0, "10:00": 51.0})
    desk.order("10:00", "10:01")
    desk.fill("10:00", 100, 50.0)
    measured = desk.measure()
    expect(measured.fill, mid=50, quote_age=60)
    expect(measured.order, arrival_price=51)


@pytest.mark.parametrize("count", [2, 20_000])
def test_the_last_of_equal_stamps_counts_at_any_size(desk, count):
    for number in range(count):
        desk.mids({"10:02": 60.0, "10:00": 50.0 if number == count - 1 else 40.0 + number % 20})
    desk.order("10:00", "10:01")
    desk.fill("10:00:30", 100, 50.0)
    measured = desk.measure()
    expect(measured.fill, mid=50, markout_1s_bps=0)
    expect(measured.order, arrival_price=50, interval_twap=50)


@pytest.mark.parametrize(("bid", "ask"), [(0, 50.01), (49.99, 0), (None, 50.01), (None, None)])
def test_a_withdrawn_quote_does_not_revive_the_one_before(desk, bid, ask):
    desk.mids({"09:59": 50.0, "10:00:10": 50.5})
    desk.quote("09:59:30", bid, ask)
    desk.order("10:00", "10:01")
    desk.fill("10:00:01", 100, 50.0)
    measured = desk.measure()
    expect(measured.fill, ["no_quote"], mid=None, markout_1s_bps=None, markout_15s_bps=100, **NO_SPREAD)
    expect(measured.order, ["no_arrival_price"], arrival_price=None, shortfall=None)


def test_a_locked_quote_is_usable(desk):
    desk.quote("09:59", 50.0, 50.0)
    desk.fill("10:00", 100, 50.01)
    expect(desk.measure().fill, mid=50, quoted_spread_bps=0, effective_spread_bps=4, price_improvement=-1)


@pytest.mark.parametrize(("bid", "ask", "mid"), [(50.24, 49.76, 50), (50.26, 49.74, None)])
def test_a_crossed_quote_gives_only_a_mid_and_none_beyond_one_percent(desk, bid, ask, mid):
    desk.quote("09:59", bid, ask)
    desk.fill("10:00", 100, 50.0)
    expect(desk.measure().fill, ["crossed_quote"], mid=mid, **NO_SPREAD)


def test_a_quote_goes_stale_only_after_the_days_last(desk):
    desk.mids({"10:00": 50.0, "12:00": 51.0})
    for time in ("11:30", "12:15", "12:15:00.001"):
        desk.fill(time, 100, 50.0)
    quiet, last, stale = desk.measure(interval_seconds=1800).fills
    expect(quiet, mid=50, quote_age=5400)
    expect(last, ["no_markout"], mid=51, markout_50ms_bps=None)
    expect(stale, ["no_quote"], mid=None)


def test_yesterdays_quote_is_not_todays(desk):
    desk.mids({"2024-03-04 19:59": 50.0, "09:31": 51.0})
    desk.fill("09:30:30", 100, 50.0)
    expect(desk.measure().fill, ["no_quote"], mid=None, markout_1m_bps=1 / 50 * BPS)


def test_the_best_bid_and_offer_is_built_from_the_venues(desk):
    desk.quote("10:00", 50.00, 50.10, "N")
    desk.quote("10:01", 50.02, 50.12, "P")
    desk.quote("10:02", 0, 50.08, "P")
    desk.quote("10:03", 0, 0, "N")
    for minute in range(4):
        desk.fill(f"10:0{minute}:30", 100, 50.05)
    best = [(fill["bid"], fill["ask"]) for fill in desk.measure().fills]
    assert best == [(50.00, 50.10), (50.02, 50.10), (50.00, 50.08), (None, None)]


@pytest.mark.parametrize(("minutes", "is_flagged"), [(19, False), (20, True)])
def test_a_day_crossed_for_over_5_percent_of_its_390_minutes_is_flagged(desk, minutes, is_flagged):
    desk.mids({"09:30": 50.0, f"12:{minutes}": 50.0, "16:00": 50.0})
    desk.quote("12:00", 50.01, 49.99)
    desk.order("10:00", "10:01")
    assert ("crossed_day" in desk.measure().order["flags"]) == is_flagged


def test_the_days_last_quote_is_crossed_for_as_long_as_it_stands(desk):
    desk.mids({"09:30": 50.0})
    desk.quote("15:35", 50.01, 49.99)
    desk.quote("15:45", 50.02, 49.99)
    desk.order("10:00", "10:01")
    expect(desk.measure().order, ["crossed_day"])
