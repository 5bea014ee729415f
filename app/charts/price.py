"""An order's fills against the mid and the running VWAP."""

import altair as alt
import polars as pl
from polars import col

from app.charts import thinning
from app.charts.figure import Figure, Order, reasons
from app.charts.formats import UNKNOWN, numbers
from app.charts.legend import DASHED, DOTTED
from app.charts.limits import price_limits
from app.charts.palette import BAD, GOOD, GREY, INK
from app.charts.panel import Panel
from app.charts.timeline import Timeline
from tca.metrics.formulas import cost_bps
from tca.schema import FILL_TCA, Unit

_NUMBERS = FILL_TCA.pick("quantity", "price", "bid", "ask", "price_improvement_per_share")
_TEXTS = FILL_TCA.pick("venue", "liquidity")
_TOOLTIP = [alt.Tooltip(f"{c.name}:N", title=c.label) for c in (FILL_TCA["time"], *_NUMBERS, *_TEXTS)]
_SMALLEST_AREA, _LARGE_AREA = 10, 55


def _draw_fills(panel: Panel, timeline: Timeline, order: Order, fills: pl.DataFrame) -> None:
    points = fills.select(
        "x",
        timeline.clock(col("time"), "%H:%M:%S%.3f"),
        *(numbers(fills[column.name], column.unit) for column in _NUMBERS),
        *(col(column.name).cast(pl.String).fill_null(UNKNOWN) for column in _TEXTS),
        y="price",
        area=_SMALLEST_AREA
        + (_LARGE_AREA - _SMALLEST_AREA) * (col("quantity") / col("quantity").quantile(0.95)).clip(0, 2),
        cost=cost_bps(col("price"), pl.lit(order["benchmark_price"], pl.Float64)).round(6),
    )
    panel.points("Better fill", points.filter(col("cost") < 0), GOOD, _TOOLTIP)
    panel.points("Worse fill", points.filter(col("cost") > 0), BAD, _TOOLTIP)
    panel.points("Level fill", points.filter(col("cost") == 0), GREY, _TOOLTIP)
    panel.points("Fill", points.filter(col("cost").is_null()), GREY, _TOOLTIP)


def price_chart(timeline: Timeline, order: Order, fills: pl.DataFrame) -> Figure:
    mid, vwap = thinning.line(timeline, "mid"), thinning.line(timeline, "cum_market_vwap")
    drawn = thinning.fill_points(timeline, fills.drop(FILL_TCA.extras(fills)))
    arrival, benchmark, limit = (
        [] if order[name] is None else [order[name]] for name in ("arrival_price", "benchmark_price", "limit_price")
    )
    notes = [
        *reasons(order, "unfilled"),
        *reasons(order, "from_log", "from_bars", "no_quotes"),
        *reasons(order, "zero_window", "no_trades", "no_volume"),
    ]
    if not (mid.height or vwap.height or drawn.height):
        return Figure([], notes)

    limits = price_limits(pl.concat([mid["y"], vwap["y"], drawn["price"]]), showing=arrival, if_near=benchmark + limit)
    panel = Panel(timeline, "Price", Unit.PRICE, limits)
    _draw_fills(panel, timeline, order, drawn)
    panel.line("Mid", mid, GREY, width=1.2)
    panel.line("Running VWAP", vwap, INK)
    on_arrival = order["benchmark"] == "arrival"
    for price in benchmark:
        panel.level("Benchmark (arrival)" if on_arrival else "Benchmark", price, INK, DASHED)
    for price in [] if on_arrival else arrival:
        panel.level("Arrival", price, GREY, DASHED)
    for price in limit:
        panel.level("Limit", price, INK, DOTTED)
    if drawn.height < fills.height:
        notes.append(
            f"{drawn.height:,} of {fills.height:,} fills are drawn: the highest, lowest and largest of each period."
        )
    chart = panel.chart(320, ("mid", "market_vwap", "cum_market_vwap", "executed_quantity"))
    return Figure([chart], [*notes, *panel.notes, timeline.axis_note])
