"""The orders that start on one date: all that their results depend on, and how they are split into units of work."""

import datetime
from functools import cached_property

import msgspec
import numpy as np
import polars as pl
from polars import col

from gpu_kernels.backend import Device
from tca.errors import FillscopeError
from tca.market.days import Days
from tca.market.fx import Rates
from tca.market.sessions import Sessions
from tca.market.splits import restated, split_factors
from tca.market.ticks import StoredTicks
from tca.metrics.results import Work
from tca.pipeline.digest import digest
from tca.pipeline.merge_orders import ORDER_KEY
from tca.pipeline.reference import Reference
from tca.schema import AMENDMENTS, BARS, FILL_GROUPS, FILLS, MARKET_DAYS, ORDERS, QUOTES, SCHEDULE, TRADES, Table
from tca.settings import Settings
from tca.store import Snapshot

HISTORY = datetime.timedelta(days=90)
"""How far back a volume curve looks for its days."""
# A unit's memory, counted in interval rows.
_UNIT_WEIGHT, _FILL_WEIGHT, _ORDER_WEIGHT = 1_200_000, 3, 6
_DAY_SECONDS = 86_400
# What a fill says of its order, which the plan has already taken in.
_ABOUT_THE_ORDER = ("order_id", "order_quantity", "order_time")


def dates_with_volume(snapshot: Snapshot) -> list[datetime.date]:
    return sorted({*snapshot.dates(TRADES), *snapshot.dates(BARS)})


class Batch:
    """`orders` are one date's rows of the plan, and `groups` holds the fill groups of each date that they traded on."""

    def __init__(
        self,
        snapshot: Snapshot,
        sessions: Sessions,
        settings: Settings,
        reference: Reference,
        orders: pl.DataFrame,
        groups: pl.DataFrame,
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
        self._reference = reference.excerpt(orders["symbol"], self.dates[0], self.dates[-1])

    @cached_property
    def _event_span(self) -> pl.DataFrame:
        """From when until when each order's amendments and schedule points may be stamped."""
        since = pl.min_horizontal("arrival_time", self._sessions.take("day_start", col("first")))
        until = self._sessions.take("day_end", col("last"))
        return self._orders.select("key", "order_id", "inferred", since=since, until=until)

    @cached_property
    def _event_dates(self) -> list[datetime.date]:
        """Amendments and schedules are filed by UTC date."""
        dates = pl.date_range(col("since").min().dt.date(), col("until").max().dt.date())
        return self._event_span.select(dates).to_series().to_list()

    def _hours(self) -> pl.DataFrame:
        return self._sessions.frame[self._touched["session"].unique().sort()]

    def history_dates(self) -> list[datetime.date]:
        return [date for date in dates_with_volume(self._snapshot) if self.date - HISTORY <= date < self.date]

    def fingerprint(self) -> str:
        """Changes with anything that the results depend on, a file that was absent included."""
        read = {
            ORDERS: self._orders["origin"].unique().sort().to_list(),
            FILLS: self._fill_dates,
            TRADES: [*self.history_dates(), *self.dates],
            BARS: [*self.history_dates(), *self.dates],
            QUOTES: self.dates,
            AMENDMENTS: self._event_dates,
            SCHEDULE: self._event_dates,
        }
        paths = [sorted(file.path for file in self._snapshot.files(table, dates)) for table, dates in read.items()]
        terms = self._orders.select(
            *("origin", "label", "inferred", "inferred_quantity", "fills", "market", "currency", "multiplier"),
            col("arrival_time", "done_time").to_physical(),
        )
        contents = terms.write_csv(), self._hours().write_csv(), self._reference.content()
        return digest(paths, *contents, msgspec.to_builtins(self._settings))

    @cached_property
    def _ticks(self) -> tuple[StoredTicks, StoredTicks]:
        return StoredTicks(self._snapshot, TRADES, self.dates), StoredTicks(self._snapshot, QUOTES, self.dates)

    @cached_property
    def _bars(self) -> StoredTicks | None:
        return StoredTicks(self._snapshot, BARS, self.dates) if self._snapshot.files(BARS, self.dates) else None

    @cached_property
    def _rates(self) -> Rates:
        return Rates(self._reference.fx_rates)

    def units(self) -> list[pl.DataFrame]:
        """The orders in equal runs, whose results each take a bounded amount of memory."""
        seconds = pl.min_horizontal(col("span").dt.total_seconds(), (col("last") - col("first") + 1) * _DAY_SECONDS)
        weight = seconds // self._settings.interval_seconds + _FILL_WEIGHT * col("fills") + _ORDER_WEIGHT
        share = weight.sum() // (weight.sum() // _UNIT_WEIGHT + 1) + 1
        return self._orders.with_columns(unit=(weight.cum_sum() - weight // 2) // share).partition_by("unit")

    @cached_property
    def _loaded_orders(self) -> pl.DataFrame:
        loaded = self._snapshot.read(ORDERS, self._orders["origin"].unique())
        return loaded.drop("arrival_time", "done_time").rename({"date": "_origin"})

    @cached_property
    def _dated_groups(self) -> dict[datetime.date, pl.DataFrame]:
        """Each date's groups, with the row at which each one's fills `stop` and the order id that they give."""
        return {
            date: self._groups.filter(date=date).with_columns(
                stop=col("fills").cum_sum(), given_id=self._snapshot.read(FILL_GROUPS, [date], ["order_id"]).to_series()
            )
            for date in self._fill_dates
        }

    @cached_property
    def _history(self) -> pl.DataFrame:
        return self._snapshot.read(MARKET_DAYS, self.history_dates())

    @cached_property
    def _events(self) -> dict[str, pl.DataFrame]:
        """The amendments and the schedule points, each with the `key` of its order."""
        linked = {}
        for table in (AMENDMENTS, SCHEDULE):
            events = self._snapshot.read(table, self._event_dates).with_row_index("row")
            events = events.join(self._event_span, on="order_id").filter(col("time").is_between("since", "until"))
            if events["inferred"].any():
                # A fill that missed its order, by its side or its date, makes an inferred one with the same id.
                events = events.filter(~col("inferred") | col("inferred").all().over("row"))
            for order_id in events.filter(col("row").is_duplicated())["order_id"].head(1):
                raise FillscopeError(
                    f'"{order_id}" names several orders of {self.date}, so its {table.name} could be any one\'s.\n'
                    "Give those orders ids of their own."
                )
            linked[table.name] = events.sort("key", "time", "row")
        return linked

    def _events_of(self, table: Table, unit: pl.DataFrame) -> pl.DataFrame:
        return self._events[table.name].join(unit.select("key", "_order"), on="key", maintain_order="left")

    def _amended_terms(self, unit: pl.DataFrame, hours: pl.DataFrame) -> pl.DataFrame:
        """The last quantity and limit of each amended order, in the shares of its start date."""
        amendments = self._events_of(AMENDMENTS, unit)
        if "split_factor" in hours:
            amendments = amendments.with_columns(symbol=unit["symbol"].gather(amendments["_order"]))
            amendments = amendments.sort("time", maintain_order=True).join_asof(
                hours.select("symbol", "day_start", "split_factor"),
                left_on="time",
                right_on="day_start",
                by="symbol",
                check_sortedness=False,
            )
            amendments = restated(amendments, amendments["split_factor"].fill_null(1.0), ["quantity"], ["limit_price"])
        return amendments.group_by("_order").agg(col("quantity", "limit_price").drop_nulls().last())

    def _fills(self, unit: pl.DataFrame, days: pl.DataFrame) -> pl.DataFrame:
        """Each group's fills lie together in its date's file, so they are found without a join."""
        fills = []
        for date, dated in self._dated_groups.items():
            groups = dated.join(unit.select("key", "_order", parent_id="order_id"), on="key", maintain_order="left")
            groups = groups.join(days, on=["symbol", "session"], maintain_order="left")
            if groups.is_empty():
                continue
            counts, stops = groups["fills"].to_numpy(), groups["stop"].to_numpy()
            first = int(stops[0] - counts[0])
            (file,) = self._snapshot.files(FILLS, [date])
            scan = self._snapshot.scan(file).drop(_ABOUT_THE_ORDER, strict=False)
            rows = scan.slice(first, int(stops[-1]) - first).collect()
            if rows.height > counts.sum():
                rows = rows[np.arange(counts.sum()) + np.repeat(stops - first - counts.cumsum(), counts)]
            children = groups.select(pl.when(col("given_id") != col("parent_id")).then("given_id")).to_series()
            if children.count():
                rows = rows.with_columns(child_order_id=children.gather(np.repeat(np.arange(len(counts)), counts)))
            fills.append(
                rows.with_columns(**{name: np.repeat(groups[name].to_numpy(), counts) for name in ("_order", "_day")})
            )
        if not fills:
            no_fills = FILLS.empty().drop(_ABOUT_THE_ORDER)
            return no_fills.with_columns(_order=pl.lit(None, pl.UInt32), _day=pl.lit(None, pl.UInt32))
        rows = pl.concat(fills, how="diagonal")
        return rows if rows["_order"].is_sorted() else rows.sort("_order", maintain_order=True)

    def work(self, unit: pl.DataFrame, device: Device) -> tuple[Work, Days]:
        unit = unit.with_row_index("_order")
        touched = self._touched.filter(col("key").is_in(unit["key"].implode()))
        days = touched.select("symbol", "session").unique().sort("symbol", "session").with_row_index("_day")
        hours = self._sessions.frame[days["session"]].with_columns(days["symbol"])
        if self._reference.splits.height:
            hours = hours.with_columns(split_factor=split_factors(hours, self._reference.splits, self.date))

        def day(session: str) -> pl.Series:
            return unit.select("symbol", session=session).join(
                days, on=["symbol", "session"], how="left", maintain_order="left"
            )["_day"]

        orders = unit.select(
            *("_order", "date", *ORDER_KEY, "market", "currency", "multiplier", "time_zone"),
            *("arrival_time", "done_time"),
            _inferred_quantity="inferred_quantity",
            _origin=pl.when(~col("inferred")).then("origin"),
            _label="label",
            _inferred="inferred",
            _first_day=day("first"),
            _last_day=day("last"),
            _decision_day=day("decision"),
        ).join(self._loaded_orders, on=["_origin", *ORDER_KEY], how="left", maintain_order="left")
        orders = orders.with_columns(col("quantity").fill_null(col("_inferred_quantity")), order_id="_label")
        orders = orders.update(self._amended_terms(unit, hours), on="_order")
        fills, points = self._fills(unit, days), self._events_of(SCHEDULE, unit)
        work = Work(orders, fills, points, self._history, self._reference.daily_bars, self._rates)
        return work, Days(hours, *self._ticks, self._settings, device, self._bars)
