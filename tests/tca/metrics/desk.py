"""A desk small enough to work out by arithmetic. Times are text in the market's zone, by default on `date`."""

from collections import defaultdict
from datetime import date, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest

import tca
from tests.tca.metrics.invariants import broken_invariants, flags_of

BPS = 10_000


@pytest.fixture
def desk(device_name):
    return Desk(device_name)


def expect(row, flags=(), not_flags=(), **figures):
    """`row` has these figures, all of `flags` and none of `not_flags`."""
    __tracebackhide__ = True
    wrong = {name: (row[name], value) for name, value in figures.items() if row[name] != pytest.approx(value, abs=1e-7)}
    assert not wrong, f"(measured, expected): {wrong}"
    assert set(flags) <= row.get("flags", set()), f"the flags are {row['flags']}"
    assert not set(not_flags) & row.get("flags", set()), f"the flags are {row['flags']}"


class Desk:
    def __init__(self, device_name):
        self.device_name, self.market, self.date, self.symbol = device_name, "XNYS", "2024-03-05", "ABC"
        self.tables = defaultdict(list)

    def order(self, arrival_time, end_time=None, quantity=1000, **terms):
        usual = {"symbol": self.symbol, "order_id": "A", "side": "buy"}
        self._add("orders", usual | terms, arrival_time=arrival_time, end_time=end_time, quantity=quantity)

    def fill(self, time, quantity, price, **terms):
        usual = {"symbol": self.symbol, "order_id": "A", "side": "buy"}
        self._add("fills", usual | terms, time=time, quantity=quantity, price=price)

    def trade(self, time, size, price, condition=None, **more):
        self._add("trades", more, symbol=self.symbol, time=time, size=size, price=price, condition=condition)

    def quote(self, time, bid, ask, venue=None):
        self._add("quotes", {}, symbol=self.symbol, time=time, bid=bid, ask=ask, venue=venue)

    def mids(self, mids):
        """Quotes a cent either side of each mid."""
        for time, mid in mids.items():
            self.quote(time, mid - 0.01, mid + 0.01)

    def schedule(self, points, order_id="A"):
        for time, quantity in points.items():
            self._add("schedule", {}, order_id=order_id, time=time, scheduled_quantity=quantity)

    def amend(self, time, order_id="A", **terms):
        self._add("amendments", terms, order_id=order_id, time=time)

    def instrument(self, **terms):
        self._add("instruments", terms, symbol=self.symbol)

    def bar(self, time, close, volume, **more):
        self._add("bars", more, symbol=self.symbol, time=time, close=close, volume=volume)

    def daily_bar(self, day, close, **more):
        self._add("daily_bars", more, symbol=self.symbol, date=date.fromisoformat(day), close=close, volume=1e6)

    def split(self, day, ratio):
        self._add("splits", {}, symbol=self.symbol, date=date.fromisoformat(day), ratio=ratio)

    def fx_rate(self, day, pair, rate):
        self._add("fx_rates", {}, date=date.fromisoformat(day), base=pair[:3], quote=pair[3:], rate=rate)

    def log(self, time, executed, scheduled, volume, **more):
        quantities = {"executed_quantity": executed, "scheduled_quantity": scheduled, "market_volume": volume}
        self._add("interval_log", quantities | more, symbol=self.symbol, time=time)

    def _add(self, table, more, **row):
        row |= more
        for name, text in row.items():
            if name.endswith("time") and text:
                row[name] = datetime.fromisoformat(text if " " in text else f"{self.date} {text}")
        self.tables[table].append(row)

    def measure(self, **settings):
        frames = {name: pl.DataFrame(rows, infer_schema_length=None) for name, rows in self.tables.items()}
        frames = {name: frame.drop(pl.selectors.by_dtype(pl.Null)) for name, frame in frames.items()}
        results = tca.measure(**frames, market=self.market, settings=tca.Settings(**settings), device=self.device_name)
        assert not (broken := broken_invariants(results)), broken
        return Measured(results, self.date)


class Measured:
    """The results as dicts, with flags as sets and times as the desk writes them."""

    def __init__(self, results, date):
        self.frames, self._date, self._zone = results, date, ZoneInfo(results.order_tca["time_zone"][0])
        self.orders = {row["order_id"]: row for row in self._rows(results.order_tca)}
        self.fills = self._rows(results.fill_tca.sort("time", maintain_order=True))
        self.intervals = self._rows(results.intervals.sort("interval_start", maintain_order=True))

    @property
    def order(self):
        (order,) = self.orders.values()
        return order

    @property
    def fill(self):
        (fill,) = self.fills
        return fill

    def series(self, name, order_id=None):
        """One column of the intervals, to be compared with a list."""
        values = [row[name] for row in self.intervals if order_id in (None, row["order_id"])]
        return pytest.approx(values, abs=1e-7)

    def _rows(self, frame):
        rows = frame.with_columns(pl.selectors.date().cast(pl.String)).to_dicts()
        return [{name: self._as_written(v) for name, v in row.items()} | {"flags": flags_of(row)} for row in rows]

    def _as_written(self, value):
        if not isinstance(value, datetime):
            return value
        text = value.astimezone(self._zone).replace(tzinfo=None).isoformat(" ").removeprefix(f"{self._date} ")
        return text.removesuffix(":00")
