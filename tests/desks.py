"""Small inputs, and ways to compare stores."""

import hashlib
from functools import cache

import polars as pl
from polars.testing import assert_frame_equal

import tca
from sample_data import generate_desk

RESULT_KEYS = {
    "order_tca": ["date", "order_id"],
    "fill_tca": ["date", "order_id", "time", "fill_id", "price", "quantity"],
    "intervals": ["date", "order_id", "interval_start"],
}


@cache
def small_desk():
    return generate_desk(seed=1, days=3, symbols=3, orders_per_day=6).tables()


def day_of(rows):
    return rows["arrival_time" if "arrival_time" in rows else "time"].dt.convert_time_zone("America/New_York").dt.date()


def fills(*rows, day="2024-03-14"):
    """Each row gives what differs from a buy of 100 X at 10.00, at 10:00."""
    usual = {"symbol": "X", "side": "buy", "time": "10:00:00", "quantity": 100.0, "price": 10.0}
    return pl.DataFrame([usual | row for row in rows]).with_columns(time=day + " " + pl.col("time"))


def results(store):
    return {
        name: tca.sql(f"SELECT COLUMNS(lambda c: c NOT LIKE 'source_%') FROM {name}", store).sort(key)
        for name, key in RESULT_KEYS.items()
    }


def assert_same_results(store, other):
    ours, theirs = results(store), results(other)
    for name in RESULT_KEYS:
        assert ours[name].height
        assert_frame_equal(ours[name], theirs[name], rel_tol=1e-9, abs_tol=1e-9)


def contents(folder):
    """Every file under `folder`, and a hash of it."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
