"""Which fills belong to which order, and which trading dates each order touches."""

from typing import NamedTuple

import polars as pl
from polars import col

from tca.market.sessions import Sessions
from tca.pipeline.instruments import instrument_terms
from tca.pipeline.merge_orders import ORDER_KEY
from tca.schema import FILL_GROUPS, MARKOUT_SECONDS, ORDERS
from tca.store import Snapshot

# Fills that share an id but no loaded order are one order, unless this long a silence shows that the id was reused.
_LONGEST_SILENCE_DAYS = 7
_IDENTITY = ("origin", *ORDER_KEY, "inferred")
_TIMES = ("arrival_time", "start_time", "end_time", "done_time", "decision_time")


class Plan(NamedTuple):
    orders: pl.DataFrame
    """One row an order: its `key`; the `date` and `label` of its results; `origin`, the date it is filed under; its
    instrument's terms; and the rows of the sessions that it touches, `first`, `last` and `decision`."""
    groups: pl.DataFrame
    """`FILL_GROUPS` in stored order, with the `key` of their order and the row of their `session`."""


def _link(groups: pl.DataFrame, orders: pl.DataFrame) -> pl.DataFrame:
    """A fill's order is the last with its id, symbol and side to arrive by its date. Otherwise one is inferred."""
    arrivals = orders.select(*ORDER_KEY, "origin").sort("origin")
    groups = groups.join_asof(arrivals, left_on="date", right_on="origin", by=ORDER_KEY, check_sortedness=False)
    made_up = pl.concat_str(pl.lit("inferred"), "date", "symbol", "side", "account", separator="-", ignore_nulls=True)
    groups = groups.with_columns(col("order_id").fill_null(made_up), inferred=col("origin").is_null())
    if not groups["inferred"].any():
        return groups
    starts_anew = (col("date").diff() > pl.duration(days=_LONGEST_SILENCE_DAYS)).fill_null(True)
    first_date = pl.when(starts_anew).then("date").forward_fill().over(*ORDER_KEY, "inferred")
    return groups.with_columns(col("origin").fill_null(first_date))


def _with_sessions(orders: pl.DataFrame, sessions: Sessions) -> pl.DataFrame:
    markets, start = orders["market"].unique(), pl.coalesce("start_time", "arrival_time", "first_fill")
    end = pl.max_horizontal(start, "end_time", "done_time", "last_fill")
    orders = orders.with_columns(
        first=sessions.position(markets, start),
        last=sessions.position(markets, end),
        decision=sessions.position(markets, col("decision_time")),
        last_traded=sessions.position(markets, col("last_fill")),
    )
    after_close = start >= sessions.take("close", col("first"))
    waits = after_close & (col("first_fill") >= sessions.take("day_end", col("first"))).fill_null(True)
    # Where trading runs on through the close, the last markouts lie in the next session.
    close = sessions.take("close", col("last_traded"))
    runs_on = (close == sessions.take("day_end", col("last_traded"))) & (
        col("last_fill") + pl.duration(seconds=int(max(MARKOUT_SECONDS.values())), time_unit="ns") >= close
    )
    final = pl.lit(sessions.frame.with_row_index().select(col("index").max().over("market")).to_series()).gather(
        col("first")
    )
    begins = pl.min_horizontal(col("first") + waits, final)
    return orders.with_columns(
        date=sessions.take("date", begins),
        time_zone=sessions.take("time_zone", col("first")),
        last=pl.min_horizontal(pl.max_horizontal("last", begins, col("last_traded") + runs_on), final),
        span=end - start,
    )


def _with_labels(orders: pl.DataFrame) -> pl.DataFrame:
    """Results join on date and id, so an id that names several orders of one date is told apart."""
    orders = orders.with_columns(label="order_id")
    nth = pl.int_range(1, pl.len() + 1).over("date", "label")
    for suffix in (pl.concat_str("symbol", "side", separator=" "), nth):
        if (shared := orders.select(pl.struct("date", "label").is_duplicated()).to_series()).any():
            orders = orders.with_columns(
                label=pl.when(shared).then(pl.format("{} ({})", "label", suffix)).otherwise("label")
            )
    return orders


def make_plan(snapshot: Snapshot, sessions: Sessions) -> Plan:
    loaded = snapshot.read(ORDERS, columns=["date", *ORDER_KEY, *_TIMES]).rename({"date": "origin"})
    groups = _link(snapshot.read(FILL_GROUPS), loaded)
    traded = groups.group_by(_IDENTITY).agg(col("fills").sum(), col("first_fill").min(), col("last_fill").max())
    orders = (
        loaded.with_columns(inferred=False)
        .join(traded, on=_IDENTITY, how="full", coalesce=True)
        .join(instrument_terms(snapshot), on="symbol")
        .sort("symbol", "order_id", "side", "origin", "inferred")
        .with_row_index("key")
        .with_columns(col("fills").fill_null(0))
    )
    groups = groups.join(orders.select(*_IDENTITY, "key", "market"), on=_IDENTITY, maintain_order="left")
    groups = groups.with_columns(session=sessions.position(orders["market"].unique(), col("first_fill")))
    return Plan(_with_labels(_with_sessions(orders, sessions)), groups)
