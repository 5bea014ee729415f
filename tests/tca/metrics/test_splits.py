from tests.tca.metrics.desk import expect


def across_a_split(desk):
    desk.order("15:59:00", "2024-03-06 09:31:00", 300)
    desk.mids({"15:58:00": 100.0, "2024-03-06 09:30:00": 25.5})
    desk.trade("15:59:30", 1000, 100.0)
    desk.trade("2024-03-06 09:30:30", 4000, 25.5)
    desk.fill("15:59:30", 100, 100.0)
    desk.fill("2024-03-06 09:30:30", 400, 25.5)


def test_an_order_is_measured_in_the_shares_of_its_start_date(desk):
    across_a_split(desk)
    desk.split("2024-03-06", 4)
    measured = desk.measure()
    expect(
        measured.order,
        {"split_adjusted"},
        {"unexplained_jump", "overfilled"},
        filled_quantity=200,
        avg_price=101,
        interval_vwap=101,
        market_volume=2000,
        end_mid=102,
        shortfall=200 + 200,
    )
    expect(measured.fills[1], {"split_adjusted"}, quantity=100, price=102, notional=10200, price_improvement=4)


def test_an_amendment_after_the_split_is_in_the_new_shares(desk):
    across_a_split(desk)
    desk.split("2024-03-06", 4)
    desk.amend("2024-03-06 09:30:10", quantity=1000, limit_price=26.0)
    expect(desk.measure().order, quantity=250, limit_price=104)


def test_a_jump_without_a_split_is_flagged(desk):
    across_a_split(desk)
    expect(desk.measure().order, {"unexplained_jump"}, {"split_adjusted"})


def test_fills_alone_show_a_jump_and_an_ordinary_fall_is_none(desk):
    for order_id, price in (("A", 51.0), ("B", 80.0)):
        desk.fill("15:00:00", 100, 100.0, order_id=order_id)
        desk.fill("2024-03-06 10:00:00", 100, price, order_id=order_id)
    assert {name for name, order in desk.measure().orders.items() if "unexplained_jump" in order["flags"]} == {"A"}


def test_a_decision_before_a_split_is_restated(desk):
    desk.mids({"2024-03-04 15:00:00": 100.0, "09:59:00": 50.5})
    desk.order("10:00:00", "10:01:00", decision_time="2024-03-04 15:00:00")
    desk.order("10:00:00", "10:01:00", decision_time="2024-03-04 15:00:00", decision_price=99.0, order_id="B")
    expect(desk.measure().orders["A"], {"unexplained_jump"})
    desk.split("2024-03-05", 2)
    orders = desk.measure().orders
    expect(orders["A"], {"split_adjusted"}, {"unexplained_jump"}, decision_price=50, delay_cost=500)
    expect(orders["B"], decision_price=49.5, delay_cost=1000)
