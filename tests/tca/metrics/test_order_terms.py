"""What fills, amendments and child orders say of an order."""

from tests.tca.metrics.desk import expect


def test_an_inferred_order_takes_its_quantity_and_arrival_from_its_fills(desk):
    desk.mids({"09:59:00": 10.0, "10:00:15": 10.1, "15:59:00": 10.5})
    desk.fill("10:00:20", 400, 10.1, order_quantity=1000, order_time="10:00:00")
    measured = desk.measure()
    expect(
        measured.order,
        {"inferred_order"},
        quantity=1000,
        fill_rate=0.4,
        arrival_price=10,
        trading_cost=40,
        opportunity_cost=300,
        schedule_source="assumed_vwap",
    )
    assert not {"order_quantity", "order_time"} & measured.fill.keys()


def test_an_amendment_can_end_the_window(desk):
    desk.order("10:00:00", "11:00:00")
    desk.amend("10:20:00", done_time="10:20:00")
    expect(desk.measure().order, window_end="10:20", done_time="10:20", quantity=1000)


def test_a_childs_fill_keeps_its_own_id(desk):
    desk.order("10:00:00", "11:00:00")
    desk.order("10:05:00", quantity=200, order_id="A-1", parent_order_id="A")
    desk.fill("10:01:00", 100, 10.0)
    desk.fill("10:06:00", 200, 10.0, order_id="A-1")
    desk.fill("10:07:00", 50, 10.0, order_id=None)
    measured = desk.measure()
    assert [fill["child_order_id"] for fill in measured.fills] == [None, "A-1", None]
    expect(measured.orders["A"], filled_quantity=300)


def test_an_amendment_goes_to_the_loaded_order_of_its_id(desk):
    desk.order("10:00:00", "11:00:00")
    desk.fill("10:01:00", 100, 10.0, side="sell")
    desk.amend("10:20:00", quantity=500)
    orders = desk.measure().orders
    assert (orders["A (ABC buy)"]["quantity"], orders["A (ABC sell)"]["quantity"]) == (500, None)
