"""The orders that start on one date: all that their results depend on, and how they are split into units of work."""

import datetime
import hashlib
from functools import cached_property

import msgspec
import numpy as np
import polars as pl
from polars import col

from gpu_kernels.backend import Device
from tca.errors import FillscopeError
from tca.market.days import Days
from tca.market.sessions import Sessions
from tca.market.ticks import StoredTicks
from tca.metrics.results import Work
from tca.pipeline.merge_orders import ORDER_KEY
from tca.schema import AMENDMENTS, FILLS, MARKET_DAYS, ORDERS, QUOTES, SCHEDULE, TRADES, Table
from tca.settings import Settings
from tca.store import Snapshot

HISTORY = datetime.timedelta(days=90)
"""How far back a volume curve looks for its days."""
# A unit's memory, counted in interval rows.
_UNIT_WEIGHT, _FILL_WEIGHT, _ORDER_WEIGHT = 1_200_000, 3, 6
_DAY_SECONDS = 86_400


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


class Batch:
    """`orders` are one date's rows of the plan, and `groups` holds the fill groups of each date that they traded on."""

    def __init__(
        self, snapshot: Snapshot, sessions: Sessions, settings: Settings, orders: pl.DataFrame, groups: pl.DataFrame
    ) -> None:
        self.date: datetime.date = orders["date"][0]
        self._snapshot, self._sessions, self._settings = snapshot, sessions, settings
        self._orders, self._groups = orders, groups
        own = groups.filter(col("key").is_in(orders["key"].implode()))
        touched = pl.concat(
            [
                orders.select("key", "symbol", session=pl.int_ranges("first", col("last") + 1)).explode("session"),
                orders.select("key", "symbol", session="decision").drop_nulls(),
                own.select("key", "symbol", "session"),
            ]
        )
        self._touched = touched.with_columns(date=sessions.take("date", col("session")))
        self.dates = self._touched["date"].unique().sort().to_list()
        self._fill_dates = own["date"].unique().sort().to_list()

    @cached_property
    def _event_span(self) -> pl.DataFrame:
        """From when until when each order's amendments and schedule points may be stamped."""
        since = pl.min_horizontal("arrival_time", self._sessions.take("day_start", col("first")))
        return self._orders.select("key", "order_id", since=since, until=self._sessions.take("day_end", col("last")))

    def _event_dates(self) -> list[datetime.date]:
        """Amendments and schedules are filed by UTC date."""
        dates = pl.date_range(col("since").min().dt.date(), col("until").max().dt.date())
        return self._event_span.select(dates).to_series().to_list()

    def _hours(self) -> pl.DataFrame:
        return self._sessions.frame[self._touched["session"].unique().sort()]

    def history_dates(self) -> list[datetime.date]:
        return [date for date in self._snapshot.dates(TRADES) if self.date - HISTORY <= date < self.date]

    def fingerprint(self) -> str:
        """Changes with anything that the results depend on, a file that was absent included."""
        read = {
            ORDERS: self._orders["origin"].unique().sort().to_list(),
            FILLS: self._fill_dates,
            TRADES: [*self.history_dates(), *self.dates],
            QUOTES: self.dates,
            AMENDMENTS: self._event_dates(),
            SCHEDULE: self._event_dates(),
        }
        paths = [sorted(file.path for file in self._snapshot.files(table, dates)) for table, dates in read.items()]
        terms = self._orders.select("origin", "label", "inferred", "fills", "market", "currency", "multiplier")
        return digest(paths, terms.write_csv(), self._hours().write_csv(), msgspec.to_builtins(self._settings))

    @cached_property
    def _ticks(self) -> tuple[StoredTicks, StoredTicks]:
        return StoredTicks(self._snapshot, TRADES, self.dates), StoredTicks(self._snapshot, QUOTES, self.dates)

    def units(self) -> list[pl.DataFrame]:
        """The orders in equal runs, whose results each take a bounded amount of memory."""
        seconds = pl.min_horizontal(col("span").dt.total_seconds(), (col("last") - col("first") + 1) * _DAY_SECONDS)
        weight = seconds // self._settings.interval_seconds + _FILL_WEIGHT * col("fills") + _ORDER_WEIGHT
        share = weight.sum() // (weight.sum() // _UNIT_WEIGHT + 1) + 1
        return self._orders.with_columns(unit=(weight.cum_sum() - weight // 2) // share).partition_by("unit")

    @cached_property
    def _loaded_orders(self) -> pl.DataFrame:
        return self._snapshot.read(ORDERS, self._orders["origin"].unique()).rename({"date": "_origin"})

    @cached_property
    def _history(self) -> pl.DataFrame:
        return self._snapshot.read(MARKET_DAYS, self.history_dates())

    @cached_property
    def _events(self) -> dict[str, pl.DataFrame]:
        """The amendments and the schedule points, each with the `key` of its order."""
        linked = {}
        for table in (AMENDMENTS, SCHEDULE):
            events = self._snapshot.read(table, self._event_dates()).with_row_index("row")
            events = events.join(self._event_span, on="order_id").filter(col("time").is_between("since", "until"))
            for order_id in events.filter(col("row").is_duplicated())["order_id"].head(1):
                raise FillscopeError(
                    f'"{order_id}" names several orders of {self.date}, so its {table.name} could be any one\'s.\n'
                    "Give those orders ids of their own."
                )
            linked[table.name] = events.sort("key", "time", "row")
        return linked

    def _events_of(self, table: Table, unit: pl.DataFrame) -> pl.DataFrame:
        return self._events[table.name].join(unit.select("key", "_order"), on="key", maintain_order="left")

    def _fills(self, unit: pl.DataFrame, days: pl.DataFrame) -> pl.DataFrame:
        """Each group's fills lie together in its date's file, so they are found without a join."""
        fills = []
        for date in self._fill_dates:
            groups = (
                self._groups.filter(date=date)
                .with_columns(stop=col("fills").cum_sum())
                .join(unit.select("key", "_order"), on="key", maintain_order="left")
                .join(days, on=["symbol", "session"], maintain_order="left")
            )
            if groups.is_empty():
                continue
            counts, stops = groups["fills"].to_numpy(), groups["stop"].to_numpy()
            first = int(stops[0] - counts[0])
            (file,) = self._snapshot.files(FILLS, [date])
            rows = self._snapshot.scan(file).drop("order_id").slice(first, int(stops[-1]) - first).collect()
            if rows.height > counts.sum():
                rows = rows[np.arange(counts.sum()) + np.repeat(stops - first - counts.cumsum(), counts)]
            fills.append(
                rows.with_columns(**{name: np.repeat(groups[name].to_numpy(), counts) for name in ("_order", "_day")})
            )
        if not fills:
            return FILLS.empty().with_columns(_order=pl.lit(None, pl.UInt32), _day=pl.lit(None, pl.UInt32))
        rows = pl.concat(fills, how="diagonal")
        return rows if rows["_order"].is_sorted() else rows.sort("_order", maintain_order=True)

    def work(self, unit: pl.DataFrame, device: Device) -> tuple[Work, Days]:
        unit = unit.with_row_index("_order")
        touched = self._touched.filter(col("key").is_in(unit["key"].implode()))
        days = touched.select("symbol", "session").unique().sort("symbol", "session").with_row_index("_day")
        hours = self._sessions.frame[days["session"]].with_columns(days["symbol"])

        def day(session: str) -> pl.Series:
            return unit.select("symbol", session=session).join(
                days, on=["symbol", "session"], how="left", maintain_order="left"
            )["_day"]

        orders = unit.select(
            *("_order", "date", *ORDER_KEY, "market", "currency", "multiplier", "time_zone"),
            _origin=pl.when(~col("inferred")).then("origin"),
            _label="label",
            _inferred="inferred",
            _first_day=day("first"),
            _last_day=day("last"),
            _decision_day=day("decision"),
        ).join(self._loaded_orders, on=["_origin", *ORDER_KEY], how="left", maintain_order="left")
        amended = (
            self._events_of(AMENDMENTS, unit).group_by("_order").agg(col("quantity", "limit_price").drop_nulls().last())
        )
        orders = orders.update(amended, on="_order").with_columns(order_id="_label")
        work = Work(orders, self._fills(unit, days), self._events_of(SCHEDULE, unit), self._history)
        return work, Days(hours, *self._ticks, self._settings, device)
