"""Busts and corrections, and orders that are made of others."""

from itertools import permutations

import polars as pl
import pytest

import tca
from tests.desks import fills


def report(action, names, time="2024-03-18 09:00", **more):
    return pl.DataFrame([{"symbol": "X", "action": action, "corrected_fill_id": names, "time": time, **more}])


def traded(store):
    return tca.sql("SELECT date::TEXT, fill_id, quantity, price FROM fill_tca ORDER BY ALL", store).rows()


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_chain_of_corrections_days_later_applies_in_any_order_of_loading(tmp_path, order):
    loads = [
        {"fills": fills({"fill_id": "1"}, {"fill_id": "2"})},
        {"corrections": report("correct", "1", fill_id="C1", quantity=90, price=10.5)},
        {
            "corrections": pl.concat(
                [report("correct", "C1", "2024-03-19 09:00", price=10.25), report("bust", "2")], how="diagonal"
            )
        },
    ]
    for place in order:
        tca.load(store=tmp_path, **loads[place])
    assert traded(tmp_path) == [("2024-03-14", "1", 90, 10.25)]
    assert tca.sql("SELECT sum(quantity) FROM received_fills", tmp_path).item() == 200


def test_a_busted_fill_does_not_come_back_with_an_overlapping_file(tmp_path):
    tca.load(store=tmp_path, fills=fills({"fill_id": "1"}), corrections=report("bust", "1"))
    assert tca.sql("FROM order_tca", tmp_path).is_empty()
    tca.load(store=tmp_path, fills=fills({"fill_id": "1"}, {"fill_id": "2"}))
    assert traded(tmp_path) == [("2024-03-14", "2", 100, 10)]


def test_a_bust_names_its_own_counterpartys_latest_fill_with_the_id(tmp_path):
    ours, theirs = {"fill_id": "1", "broker": "A"}, {"fill_id": "1", "broker": "B", "price": 11.0}
    tca.load(store=tmp_path, fills=fills(ours), corrections=report("bust", "1", broker="A"))
    tca.load(store=tmp_path, fills=fills(ours, theirs, day="2024-03-15"))
    assert traded(tmp_path) == [("2024-03-14", "1", 100, 10), ("2024-03-15", "1", 100, 11)]


def test_a_bust_without_its_fill_is_pointed_out(tmp_path):
    notes = tca.load(store=tmp_path, corrections=report("bust", "1")).notes
    assert any("whose fill is not loaded: 1" in note for note in notes)


def orders(*rows):
    usual = {"symbol": "X", "side": "buy", "quantity": 100, "arrival_time": "2024-03-14 09:45", "parent_order_id": None}
    return pl.DataFrame([usual | row for row in rows])


def test_children_roll_up_to_a_loaded_parent_and_stay_on_record(tmp_path):
    children = orders({"order_id": "C", "parent_order_id": "P"}, {"order_id": "G", "parent_order_id": "C"})
    tca.load(store=tmp_path, orders=children, fills=fills({"order_id": "C"}, {"order_id": "G"}))
    tca.load(store=tmp_path, orders=orders({"order_id": "P", "quantity": 400}))
    assert tca.sql("SELECT order_id, fill_rate FROM order_tca", tmp_path).rows() == [("P", 0.5)]
    assert tca.sql("SELECT count(*) FROM orders", tmp_path).item() == 3


def test_orders_that_are_each_others_parents_stand_alone():
    both = orders({"order_id": "A", "parent_order_id": "B"}, {"order_id": "B", "parent_order_id": "A"})
    measured = tca.measure(orders=both, fills=fills({"order_id": "A"})).order_tca
    assert measured["order_id", "filled_quantity"].rows() == [("A", 100), ("B", 0)]


def test_a_cancel_in_a_later_file_ends_the_order(tmp_path):
    tca.load(store=tmp_path, orders=orders({"order_id": "A"}))
    cancel = {"order_id": "A", "time": "2024-03-15 11:00", "done_time": "2024-03-15 11:00"}
    tca.load(store=tmp_path, amendments=pl.DataFrame([cancel]))
    assert tca.sql("SELECT strftime(window_end::TIMESTAMPTZ, '%d %H:%M') FROM order_tca", tmp_path).item() == "15 11:00"
