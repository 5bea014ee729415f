import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sample_data import generate_desk
from tca.schema import INPUT_TABLES, SET_BY_LOAD


def assert_follows_schema(desk):
    assert set(desk.tables()) == {"orders", "fills", "trades", "quotes", "instruments", "schedule"}
    for name, frame in desk.tables().items():
        table = INPUT_TABLES[name]
        assert table.extras(frame) == (["strategy"] if name == "orders" else [])
        assert not SET_BY_LOAD & set(frame.columns)
        for column in table:
            if column.name in frame.columns:
                assert frame.schema[column.name] == column.dtype
            if column.required:
                assert frame[column.name].null_count() == 0


def test_frames_follow_the_schema(desk):
    assert_follows_schema(desk)


def test_default_desk_stays_small_enough_for_the_demo(desk):
    assert desk.orders.height == 25 * 40
    assert desk.instruments.height == 20
    assert desk.quotes.height < 4_500_000
    assert desk.trades.height < 2_000_000


def test_identifiers_are_unique(desk):
    assert desk.orders["order_id"].is_unique().all()
    assert desk.fills["fill_id"].is_unique().all()
    assert desk.instruments["symbol"].is_unique().all()


def test_the_seed_settles_every_frame():
    first, again, other = (generate_desk(seed, days=3, symbols=4, orders_per_day=10) for seed in (1, 1, 2))
    for name, frame in vars(first).items():
        assert_frame_equal(frame, getattr(again, name), check_exact=True)
    assert not first.quotes.equals(other.quotes)


@pytest.mark.parametrize(("days", "symbols", "orders_per_day"), [(1, 1, 1), (1, 25, 2), (3, 2, 12), (70, 1, 1)])
def test_any_size_gives_the_orders_and_days_asked_for(days, symbols, orders_per_day):
    desk = generate_desk(days=days, symbols=symbols, orders_per_day=orders_per_day)
    assert_follows_schema(desk)
    assert desk.orders.height == days * orders_per_day
    assert desk.trades.filter(pl.col("condition") == "6").height == days * symbols
    assert desk.instruments["symbol"].n_unique() == symbols


@pytest.mark.parametrize("name", ["days", "symbols", "orders_per_day"])
def test_an_empty_desk_is_refused(name):
    with pytest.raises(ValueError, match=f"{name} is 0"):
        generate_desk(**{name: 0})
