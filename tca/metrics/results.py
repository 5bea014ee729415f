"""The three result tables, from orders, their fills and the tape."""

from typing import NamedTuple

import polars as pl
from polars import col

from tca.market.days import Days
from tca.metrics.against_tape import Sweep
from tca.metrics.fills import measure_fills, with_order_terms
from tca.metrics.intervals import label_intervals
from tca.metrics.orders import measure_orders
from tca.models.algos import ranking_benchmark, style
from tca.models.schedules import Timetable, schedule_source
from tca.schema import FILL_TCA, ORDER_TCA, Table
from tca.schema.inputs import PROVENANCE
from tca.settings import Settings


class Results(NamedTuple):
    order_tca: pl.DataFrame
    fill_tca: pl.DataFrame
    intervals: pl.DataFrame


class Work(NamedTuple):
    """Orders that start on one date. Working columns start with an underscore, which the user's own never do."""

    orders: pl.DataFrame
    """`ORDERS` and the instrument's columns; `_order`, its row number; `_inferred`; and its
    `_first_day`, `_last_day` and `_decision_day` among the `Days`. Sorted by symbol."""
    fills: pl.DataFrame
    """`FILLS`, with their `_day`, by `_order`."""
    points: pl.DataFrame
    """`SCHEDULE`, by `_order` and time."""
    history: pl.DataFrame
    """`MARKET_DAYS` of earlier dates."""


def _finish(frame: pl.DataFrame, table: Table) -> pl.DataFrame:
    return table.conform(frame.drop(pl.selectors.starts_with("_")))


def _with_terms_of_fills(orders: pl.DataFrame, fills: pl.DataFrame) -> pl.DataFrame:
    """An inferred order has the broker and account that all its fills share, and points to its first fill's line."""
    if not orders["_inferred"].any():
        return orders
    shared = [pl.when(col(name).n_unique() == 1).then(col(name).first()).alias(name) for name in ("broker", "account")]
    provenance = col(*(column.name for column in PROVENANCE)).first()
    inferred = fills.filter(orders["_inferred"].gather(fills["_order"]))
    terms = inferred.group_by("_order").agg(*shared, provenance).cast({pl.Categorical: pl.String})
    return orders.update(terms, on="_order")


def compute_results(work: Work, days: Days, settings: Settings) -> Results:
    fills = with_order_terms(work.fills, work.orders)
    orders = _with_terms_of_fills(work.orders, fills).with_columns(_style=style())
    orders = orders.with_columns(
        col("target_rate").fill_null(settings.target_rate),
        benchmark=ranking_benchmark(col("_style")),
        schedule_source=schedule_source(col("_style"), col("_order").is_in(work.points["_order"].implode())),
    )
    found = Sweep(orders, fills, Timetable(orders, work.points, work.history, days, settings), settings).over(days)
    orders = orders.hstack(found.orders)
    fills = measure_fills(fills.with_columns(*found.fills, _has_quotes=days.has_quotes[fills["_day"].to_numpy()]))
    intervals = label_intervals(found.intervals, orders)
    return Results(_finish(measure_orders(orders, fills, intervals), ORDER_TCA), _finish(fills, FILL_TCA), intervals)
