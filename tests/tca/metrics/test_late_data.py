"""Bars, rates, splits and logs that are loaded after the orders."""

from datetime import date

import polars as pl
import pytest

import tca
from tests.desks import fills

FIRST, SECOND = date(2024, 3, 14), date(2024, 3, 26)
LATE = {
    "fx_rates": {"date": SECOND, "base": "EUR", "quote": "USD", "rate": 1.1},
    "daily_bars": {"date": SECOND, "symbol": "X", "close": 10.0, "volume": 100},
    "splits": {"date": SECOND, "symbol": "X", "ratio": 2.0},
    "bars": {"time": f"{SECOND} 10:00:00", "symbol": "X", "close": 10.0, "volume": 100},
    "interval_log": {
        "time": f"{SECOND} 10:00:00",
        "symbol": "X",
        **dict.fromkeys(("executed_quantity", "scheduled_quantity", "market_volume"), 100),
    },
}


@pytest.mark.parametrize("table", LATE)
def test_only_the_dates_that_depend_on_it_are_recomputed(tmp_path, table):
    tca.load(store=tmp_path, fills=[fills({}, day=str(day)) for day in (FIRST, SECOND)])
    assert tca.load(store=tmp_path, **{table: pl.DataFrame([LATE[table]])}).analysis.dates == [SECOND]
    assert tca.analyze(tmp_path).dates == []
    assert tca.sql("SELECT count(*) FROM order_tca", tmp_path).item() == 2 + (table == "interval_log")
