import pytest

from tests.tca.metrics.desk import BPS, expect


@pytest.mark.parametrize(("side", "s"), [("buy", 1), ("sell", -1), ("short", -1)])
def test_shortfall_is_delay_trading_opportunity_and_fees(desk, side, s):
    desk.mids({"10:00": 50.10, "11:00": 50.50})
    desk.order("10:00", "11:00", 10_000, side=side, decision_price=50.00)
    desk.fill("10:10", 3000, 50.20, side=side, fees=30)
    desk.fill("10:40", 4000, 50.30, side=side, fees=45)
    expect(
        desk.measure().order,
        notional=351_800,
        avg_price=351_800 / 7000,
        fill_rate=0.7,
        delay_cost=s * 1000,
        trading_cost=s * 1100,
        opportunity_cost=s * 1200,
        fees=75,
        shortfall=s * 3300 + 75,
        shortfall_bps=67.5 if s > 0 else -64.5,
        shortfall_basis="from decision",
        benchmark_cost=s * 1100,
    )


def test_the_decision_price_is_the_one_given_else_the_mid_then(desk):
    desk.mids({"2024-03-04 15:00": 49.0, "09:45": 49.5, "10:00": 50.0})
    desk.order("10:00", "10:01", order_id="given", decision_time="09:45", decision_price=49.8)
    desk.order("10:00", "10:01", order_id="today", decision_time="09:45")
    desk.order("10:00", "10:01", order_id="yesterday", decision_time="2024-03-04 15:05")
    desk.order("10:00", "10:01", order_id="unquoted", decision_time="09:00")
    orders = desk.measure().orders
    expect(orders["given"], delay_cost=1000 * (50 - 49.8))
    expect(orders["today"], delay_cost=1000 * (50 - 49.5))
    expect(orders["yesterday"], delay_cost=1000 * (50 - 49))
    expect(orders["unquoted"], ["no_decision_price"], delay_cost=None)


def test_without_decision_or_fees_shortfall_is_labelled(desk):
    desk.mids({"10:00": 50.0})
    desk.order("10:00", "10:05")
    desk.fill("10:01", 1000, 50.05)
    expect(
        desk.measure().order,
        ["no_decision_price", "no_fees"],
        delay_cost=None,
        fees=None,
        shortfall=1000 * 0.05,
        shortfall_bps=0.05 / 50 * BPS,
        shortfall_basis="from arrival, before fees",
    )


def test_an_unfilled_order_costs_what_it_missed(desk):
    desk.mids({"10:00": 50.0, "10:05": 50.2})
    desk.order("10:00", "10:05")
    expect(
        desk.measure().order,
        ["unfilled"],
        filled_quantity=0,
        fill_rate=0,
        avg_price=None,
        arrival_cost_bps=None,
        trading_cost=0,
        opportunity_cost=1000 * 0.2,
        shortfall_bps=0.2 / 50 * BPS,
    )


def test_only_unfilled_quantity_needs_an_end_mid(desk):
    desk.mids({"10:00": 50.0})
    for order_id, filled in (("whole", 1000), ("part", 400)):
        desk.order("10:00", "11:00", order_id=order_id)
        desk.fill("10:01", filled, 50.1, order_id=order_id)
    orders = desk.measure().orders
    expect(orders["whole"], end_mid=None, opportunity_cost=0, shortfall=100)
    expect(orders["part"], ["no_end_mid"], trading_cost=40, opportunity_cost=None, shortfall=None)


def test_an_overfill_is_flagged_and_not_capped(desk):
    desk.order("10:00", "10:01")
    desk.fill("10:00:30", 1200, 50.0)
    expect(desk.measure().order, ["overfilled"], fill_rate=1.2)


@pytest.mark.parametrize(
    ("currency", "fees", "total", "flag"),
    [
        ("USD", [(2.0, None), (-0.5, "usd")], 1.5, None),
        ("USD", [(2.0, None), (None, None)], 2.0, "partial_fees"),
        ("USD", [(2.0, None), (3.0, "EUR")], None, "foreign_fees"),
        ("USD", [(2.0, None), (0.0, "EUR")], 2.0, None),
        ("GBp", [(2.0, "GBp"), (3.0, "GBX")], 5.0, None),
        ("GBp", [(2.0, "GBP"), (3.0, "GBP")], 500.0, "converted_fees"),
    ],
)
def test_fees_count_only_in_the_instruments_currency(desk, currency, fees, total, flag):
    desk.instrument(currency=currency)
    desk.mids({"10:00": 50.0})
    desk.order("10:00", "10:01")
    for time, (fee, fee_currency) in zip(["10:00:10", "10:00:20"], fees, strict=True):
        desk.fill(time, 500, 50.01, fees=fee, fee_currency=fee_currency)
    order = desk.measure().order
    expect(order, fees=total, shortfall=10 + (total or 0))
    assert order["flags"] & {"no_fees", "partial_fees", "foreign_fees", "converted_fees"} == {flag} - {None}
    assert order["shortfall_basis"].endswith("before fees") == (total is None)


def test_the_last_amended_quantity_is_the_orders(desk):
    desk.mids({"10:00": 50.0, "10:01": 50.1})
    desk.order("10:00", "10:01", 1000, algo="TWAP", decision_price=49.9)
    desk.amend("10:00:40", quantity=600)
    desk.amend("10:00:20", quantity=2000)
    desk.amend("10:00:50", limit_price=50.2)
    desk.fill("10:00:30", 300, 50.0)
    measured = desk.measure()
    expect(measured.order, quantity=600, limit_price=50.2, fill_rate=0.5, delay_cost=60, opportunity_cost=30)
    assert measured.series("scheduled_quantity") == [100] * 6


def test_an_amendment_made_days_before_the_start_counts(desk):
    desk.order("2024-03-01 10:00", "10:01", 1000, start_time="10:00")
    desk.amend("2024-03-01 11:00", quantity=600)
    expect(desk.measure().order, quantity=600)
