"""An order in words and tables: its terms, its flags, its benchmarks and its fills."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import polars as pl
import streamlit as st
from polars import col

from app.charts.figure import Order, flags_of
from app.charts.formats import number, short_day
from app.dashboard.tables import show_table
from tca.metrics.summary import FILL_SUMMARY, summarise_fills
from tca.schema import BENCHMARK_PRICES, FILL_TCA, FLAGS, MARKOUT_SECONDS, ORDER_TCA, Column, Unit

_TERMS = ORDER_TCA.pick(
    *("order_id", "parent_order_id", "algo", "order_type", "time_in_force", "limit_price", "broker", "trader"),
    *("account", "capacity", "directed", "market", "currency", "decision_time", "decision_price", "arrival_time"),
    *("start_time", "end_time", "done_time", "source_file", "source_line"),
)
_BENCHMARKS = (
    ORDER_TCA["benchmark"].meaning_here("The order is ranked on the one with a star."),
    replace(ORDER_TCA["benchmark_price"], label="Price"),
    replace(ORDER_TCA["benchmark_cost_bps"], label="Cost"),
)
_MARKOUTS = [f"markout_{horizon}_bps" for horizon in MARKOUT_SECONDS]
_PER_SHARE = replace(FILL_TCA["price_improvement_per_share"], label="Improvement per share")
_FILLS = (
    *FILL_TCA.pick("time", "quantity", "price", "bid", "ask"),
    _PER_SHARE,
    *FILL_TCA.pick("effective_spread_bps", *_MARKOUTS),
)
_FILLS_IF_ANY = FILL_TCA.pick(
    "venue", "liquidity", "fees", "quote_age", "fill_id", "flags", "source_file", "source_line"
)


def _text(column: Column, order: Order) -> str:
    value = order[column.name]
    if isinstance(value, datetime):
        local = value.astimezone(ZoneInfo(order["time_zone"]))
        return f"{local:%H:%M:%S}" if local.date() == order["date"] else f"{short_day(local)} {local:%H:%M:%S}"
    return value if column.unit is Unit.TEXT else number(value, column.unit)


def _pairs(pairs: Iterable[tuple[str, str]], key: str) -> None:
    with st.container(key=f"pairs_{key}"):
        st.text("\n".join("\t".join(" ".join(text.split()) for text in pair) for pair in pairs))


def window(order: Order) -> str:
    start, end = (_text(column, order) for column in ORDER_TCA.pick("window_start", "window_end"))
    return start if order["window_start"] == order["window_end"] else f"{start} to {end}"


def terms(order: Order) -> None:
    known = [(column.label, _text(column, order)) for column in _TERMS if order[column.name] is not None]
    extras = [(name, value) for name, value in order.items() if name not in ORDER_TCA and value is not None]
    _pairs([*known, *extras], "terms")


def flags(order: Order) -> None:
    st.markdown("\n".join(f"- {FLAGS[flag]}" for flag in flags_of(order) if flag in FLAGS))


def benchmarks(order: Order) -> None:
    rows = [
        (
            ORDER_TCA[price].label.removesuffix(" price") + " ★" * (name == order["benchmark"]),
            order[price],
            order[f"{name}_cost_bps"],
        )
        for name, price in BENCHMARK_PRICES.items()
    ]
    frame = pl.DataFrame(rows, schema={column.name: column.dtype for column in _BENCHMARKS}, orient="row")
    show_table(frame, _BENCHMARKS, "Benchmarks")


def by_liquidity(fills: pl.DataFrame) -> None:
    summary = summarise_fills(fills).with_columns(col("liquidity").cast(pl.String).fill_null("not given"))
    show_table(summary, [FILL_TCA["liquidity"], *FILL_SUMMARY], "Fills by liquidity")


def fill_table(order: Order, fills: pl.DataFrame) -> None:
    local = col("time").dt.convert_time_zone(order["time_zone"])
    is_one_day = fills.select((local.dt.date() == order["date"]).all()).item()
    rows = fills.with_columns(
        local.dt.strftime("%H:%M:%S%.3f" if is_one_day else "%Y-%m-%d %H:%M:%S%.3f"),
        col("flags").cast(pl.String).str.replace_all("_", " ").replace("", None),
    )
    columns = [*_FILLS, *(column for column in _FILLS_IF_ANY if rows[column.name].count())]
    extras = [name for name in FILL_TCA.extras(rows) if rows[name].count()]
    show_table(rows, columns, "Fills", extras=extras, most_rows=12)
