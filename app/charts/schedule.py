"""Executed against scheduled quantity, and the gap between them."""

import polars as pl
from polars import col

from app.charts import thinning
from app.charts.figure import Figure, Order, reasons
from app.charts.legend import DASHED
from app.charts.limits import limits_from_zero
from app.charts.palette import BAD, BARS, GREY, INK
from app.charts.panel import Panel
from app.charts.timeline import Timeline
from tca.schema import FLAGS, Unit

_TO_DATE = ("cum_executed_quantity", "cum_scheduled_quantity", "cum_gap_quantity", "cum_gap_rate")
_IN_INTERVAL = ("executed_quantity", "scheduled_quantity", "gap_quantity", "gap_rate")
_SOURCES = {
    "loaded": "The schedule is the one loaded for the order.",
    "log": "The schedule is the one in the interval log.",
    "assumed_vwap": "The order names no known algo, so a VWAP schedule is assumed.",
}


def _quantities(timeline: Timeline, executed: pl.DataFrame, scheduled: pl.DataFrame, band_rate: float) -> Panel:
    band = scheduled.with_columns(y=col("y") * (1 + band_rate), y2=col("y") * (1 - band_rate))
    panel = Panel(
        timeline,
        "Quantity",
        Unit.QUANTITY,
        limits_from_zero(band["y"], showing=[executed["y"][-1], *band["y"].tail(1)]),
    )
    panel.line("Executed to date", executed, INK)
    if scheduled.height:
        panel.line("Scheduled to date", scheduled, GREY, width=1.5, dash=DASHED)
        panel.band(f"Tolerance ±{100 * band_rate:g}%", band)
    return panel


def _gap_to_date(timeline: Timeline, to_date: pl.DataFrame, band_rate: float) -> Panel:
    limits = limits_from_zero(to_date["y"], showing=(-2 * band_rate, 2 * band_rate))
    panel = Panel(timeline, "Gap rate", Unit.RATE, limits)
    edges = pl.DataFrame({"x": [0.0, timeline.width], "y": band_rate, "y2": -band_rate, "piece": 0})
    panel.band("Tolerance", edges)
    panel.line("Gap to date (below zero is behind)", to_date, INK)
    outside = to_date.with_columns(out=col("y").abs() > band_rate)
    outside = outside.with_columns(piece=pl.struct("piece", "out").rle_id()).filter("out").drop("out")
    panel.line("Outside the tolerance", outside, BAD, width=2.5)
    return panel


def _gap_by_interval(timeline: Timeline, gaps: pl.DataFrame) -> Panel:
    """Apart from the gap to date, because one lot in one interval is a gap many times the tolerance."""
    panel = Panel(timeline, "Interval gap", Unit.RATE, limits_from_zero(gaps["y"]))
    panel.bars("Gap in the interval", gaps, BARS)
    return panel


def schedule_chart(timeline: Timeline, order: Order, band_rate: float) -> Figure:
    executed = thinning.line(timeline, "cum_executed_quantity", from_zero=True)
    scheduled = thinning.line(timeline, "cum_scheduled_quantity", from_zero=True)
    notes = reasons(order, "unfilled")
    if scheduled.is_empty():
        notes.append(FLAGS["no_schedule"])
        if not order["filled_quantity"]:
            return Figure([], notes)
    elif source := order["schedule_source"]:
        notes.append(_SOURCES.get(source, f"The schedule is simulated from the order's algo, {source.upper()}."))

    charts = [_quantities(timeline, executed, scheduled, band_rate).chart(220, _TO_DATE)]
    if (to_date := thinning.line(timeline, "cum_gap_rate")).height:
        panel = _gap_to_date(timeline, to_date, band_rate)
        charts.append(panel.chart(165, _TO_DATE))
        notes += panel.notes
    elif scheduled.height:
        notes.append(FLAGS["nothing_scheduled"])
    if (gaps := thinning.extremes(timeline, "gap_rate")).height:
        panel = _gap_by_interval(timeline, gaps)
        charts.append(panel.chart(135, _IN_INTERVAL))
        notes += [*panel.notes, timeline.bar_note]
    return Figure(charts, notes)
