from polars.testing import assert_frame_equal

from tests.tca.metrics.desk import expect


def test_an_inferred_order_starts_at_its_first_fill(desk):
    desk.mids({"09:59": 50.0, "10:00": 50.4, "15:59": 60.0})
    desk.trade("10:00:10", 4000, 50.3)
    desk.fill("10:00", 100, 50.1)
    desk.fill("10:00:20", 300, 50.5)
    measured = desk.measure()
    unknown = dict.fromkeys(["quantity", "fill_rate", "delay_cost", "opportunity_cost"])
    expect(
        measured.order,
        ["inferred_order"],
        window_start="10:00",
        window_end="10:00:20",
        arrival_price=50,
        trading_cost=100 * 0.1 + 300 * 0.5,
        participation_rate=0.1,
        **unknown,
    )
    assert measured.series("scheduled_quantity") == [None, None]


def test_fills_without_an_id_are_grouped_by_date_symbol_side_and_account(desk):
    usual = {"order_id": None, "account": "pension"}
    desk.fill("10:00", 1, 50.0, **usual)
    desk.fill("10:01", 2, 50.0, **usual)
    desk.fill("2024-03-06 10:00", 10, 50.0, **usual)
    desk.fill("10:00", 20, 50.0, **usual, symbol="XYZ")
    desk.fill("10:00", 30, 50.0, **usual, side="sell")
    desk.fill("10:00", 40, 50.0, order_id=None, account="growth")
    assert sorted(desk.measure().frames.order_tca["filled_quantity"]) == [3, 10, 20, 30, 40]


def test_a_long_silence_starts_another_inferred_order(desk):
    for time, quantity in {"2024-03-05 10:00": 1, "2024-03-12 10:00": 2, "2024-03-20 10:00": 10}.items():
        desk.fill(time, quantity, 50.0)
    assert desk.measure(interval_seconds=1800).frames.order_tca.sort("date")["filled_quantity"].to_list() == [3, 10]


def test_an_id_used_again_the_next_day_is_another_order(desk):
    for desk.date, filled in {"2024-03-05": 100, "2024-03-06": 200}.items():
        desk.order("10:00", "10:01")
        desk.fill("10:00:30", filled, 50.0)
    desk.amend("10:00:10", quantity=400)
    desk.schedule({"10:01": 400})
    orders = desk.measure().frames.order_tca.sort("date")
    assert orders.select("fill_rate", "schedule_source").rows() == [(100 / 1000, "assumed_vwap"), (200 / 400, "loaded")]


def test_an_id_shared_by_a_basket_is_told_apart(desk):
    for desk.symbol, filled in {"ABC": 100, "XYZ": 200}.items():
        desk.order("10:00", "10:01")
        desk.fill("10:00:30", filled, 50.0)
    filled = {name: order["filled_quantity"] for name, order in desk.measure().orders.items()}
    assert filled == {"A (ABC buy)": 100, "A (XYZ buy)": 200}


def test_ids_of_19_digits_are_unchanged(desk):
    ids = [9_007_199_254_740_993_001, 9_007_199_254_740_993_002]
    for order_id in ids:
        desk.order("10:00", "10:00:10", order_id=order_id)
        desk.fill("10:00:05", 100, 50.0, order_id=order_id, fill_id=order_id)
    for frame in desk.measure().frames:
        assert sorted(frame["order_id"]) == ["9007199254740993001", "9007199254740993002"]


def test_rows_out_of_order_give_the_same_results(desk):
    for desk.symbol in ("ABC", "XYZ"):
        desk.order("10:00", "10:01", order_id=desk.symbol, algo="POV")
        for second in range(0, 60, 7):
            desk.mids({f"10:00:{second:02}": 50 + second / 100})
            desk.trade(f"10:00:{second:02}", 100 + second, 50 + second / 100)
            desk.fill(f"10:00:{second:02}.5", 1 + second, 50.2, order_id=desk.symbol)
    in_order = desk.measure().frames
    for rows in desk.tables.values():
        rows.reverse()
    for one, other in zip(in_order, desk.measure().frames, strict=True):
        assert_frame_equal(one.drop("^source_.*$"), other.drop("^source_.*$"))
