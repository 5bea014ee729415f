"""The three result tables, from orders, their fills and the tape."""

from typing import NamedTuple

import polars as pl
from polars import col

from tca.market.tape import Tape
from tca.metrics.benchmarks import with_benchmarks
from tca.metrics.fills import measure_fills
from tca.metrics.intervals import measure_intervals
from tca.metrics.orders import measure_orders
from tca.metrics.windows import with_fill_totals, with_windows
from tca.models.algos import ranking_benchmark, style
from tca.models.schedules import build_schedules, schedule_source
from tca.schema import FILL_TCA, ORDER_TCA, Table
from tca.settings import Settings


class Results(NamedTuple):
    order_tca: pl.DataFrame
    fill_tca: pl.DataFrame
    intervals: pl.DataFrame


class Work(NamedTuple):
    """Orders that start on one date. Working columns start with an underscore, which the user's own never do."""

    orders: pl.DataFrame
    """`ORDERS` and the instrument's columns; `_order`, its row number; `_inferred`; and the tape's
    `_first_day`, `_last_day` and `_decision_day`."""
    fills: pl.DataFrame
    """`FILLS`, with their `_order` and the tape's `_day`."""
    points: pl.DataFrame
    """`SCHEDULE`, by `_order` and time."""
    history: pl.DataFrame
    """`MARKET_DAYS` of earlier dates."""


def _finish(frame: pl.DataFrame, table: Table) -> pl.DataFrame:
    return table.conform(frame.drop(pl.selectors.starts_with("_")))


def _currency_code(name: str) -> pl.Expr:
    """Letter case means nothing, except that GBp is pence."""
    return col(name).cast(pl.String).replace("GBp", "GBX").str.to_uppercase()


def _fills_with_terms(work: Work) -> pl.DataFrame:
    terms = work.orders.select("date", "order_id", "currency", "time_zone", _multiplier="multiplier", _broker="broker")
    # Categories are written several times faster than the same text repeated.
    terms = terms.with_columns(
        col(name).cast(pl.Enum(terms[name].unique())) for name in ("order_id", "currency", "time_zone")
    )
    fills = work.fills.with_columns(trade_date="date").with_columns(*terms[work.fills["_order"]])
    is_foreign = (col("fees") != 0) & (_currency_code("fee_currency") != _currency_code("currency"))
    return fills.with_columns(
        col("broker").fill_null(col("_broker")), _foreign_fees=is_foreign if fills["fee_currency"].count() else False
    )


def _by_order_and_time(fills: pl.DataFrame) -> pl.DataFrame:
    order, time = col("_order"), col("_time")
    out_of_place = (order < order.shift()) | ((order == order.shift()) & (time < time.shift()))
    return fills.sort(order, time, maintain_order=True) if fills.select(out_of_place.any()).item() else fills


def compute_results(work: Work, tape: Tape, settings: Settings) -> Results:
    fills = _by_order_and_time(measure_fills(_fills_with_terms(work), tape))
    orders = work.orders.with_columns(_style=style()).with_columns(
        col("target_rate").fill_null(settings.target_rate),
        benchmark=ranking_benchmark(col("_style")),
        schedule_source=schedule_source(col("_style"), col("_order").is_in(work.points["_order"].implode())),
    )
    orders, windows = with_windows(with_fill_totals(orders, fills), tape, settings)
    schedules = build_schedules(orders, work.points, work.history, tape, settings)
    intervals = measure_intervals(orders, fills, windows, schedules, tape, settings)
    orders = measure_orders(with_benchmarks(orders, intervals, windows, tape))
    return Results(_finish(orders, ORDER_TCA), _finish(fills, FILL_TCA), intervals)
