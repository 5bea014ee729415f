from tests.tca.metrics.desk import expect


def test_a_log_alone_gives_gaps_and_participation(desk):
    desk.log("09:30:00", 100, 200, 500)
    desk.log("09:30:10", 300, 200, 900)
    desk.log("09:30:20", 0, 0, 0)
    measured = desk.measure()
    assert measured.series("gap_rate") == [-0.5, 0.5, None]
    assert measured.series("cum_gap_quantity") == [-100, 0, 0]
    assert measured.series("participation_rate") == [0.2, 1 / 3, None]
    assert measured.series("cum_participation_rate") == [0.2, 4 / 14, 4 / 14]
    expect(
        measured.order,
        {"from_log", "no_price_improvement"},
        filled_quantity=400,
        participation_rate=4 / 14,
        side=None,
        notional=None,
        shortfall=None,
        schedule_source="log",
        market_source="log",
        window_start="09:30",
        window_end="09:30:30",
    )


def test_improvement_is_weighted_by_quantity_and_each_side_is_an_order(desk):
    for side in ("buy", "sell"):
        desk.log("10:00:00", 100, 100, 900, side=side, order_id="A", price=10.01, bid=10.0, ask=10.04)
        desk.log("10:00:10", 300, 100, 800, side=side, order_id="A", price=10.05, bid=10.0, ask=10.04)
    orders = desk.measure().orders
    expect(orders["A (ABC buy)"], price_improvement=3 - 3, avg_price=10.04, notional=4016)
    expect(orders["A (ABC sell)"], price_improvement=1 + 15, price_improvement_per_share=0.04)


def test_rows_within_an_interval_are_added_up_and_an_idle_row_needs_no_side(desk):
    desk.log("10:00:00", 100, 100, 400, side="buy", price=10.0)
    desk.log("10:00:05", 0, 100, 600)
    measured = desk.measure()
    assert measured.series("participation_rate") == [0.1]
    expect(measured.order, side="buy", avg_price=10, window_end="10:00:10")


def test_an_order_with_fills_is_not_counted_again_from_its_log(desk):
    desk.fill("10:00:01", 100, 10.0)
    desk.log("10:00:00", 100, 100, 400, order_id="A")
    desk.log("10:00:00", 50, 100, 400, order_id="B")
    assert {name: order["market_source"] for name, order in desk.measure().orders.items()} == {"A": "none", "B": "log"}
