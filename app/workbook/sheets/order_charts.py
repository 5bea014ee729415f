"""The four charts of an order."""

from typing import NamedTuple

import polars as pl

from app.workbook.xlsx.charts import Axis, Source, Trace, chart, place
from app.workbook.xlsx.sheet import Sheet
from app.workbook.xlsx.styles import GREY, INK

_ORDER, _EACH, _MARKET = "0F766E", "9CCFC9", "A3AAB5"
_CHART_ROWS, _CHART_COLUMNS = 23, 4


class _Plot(NamedTuple):
    title: str
    up: Axis
    measured: list[Trace]
    """Without any of these there is nothing to chart."""
    guides: list[Trace]
    otherwise: str


def _plots(currency: str, band: float) -> list[_Plot]:
    return [
        _Plot(
            "Price against running VWAP",
            Axis(f"Price ({currency})", "#,##0.00########"),
            [
                Trace("mid", "Mid", _MARKET),
                Trace("cum_market_vwap", "Running VWAP", INK),
                Trace("lowest_fill", "Fills", _ORDER, "dots"),
                Trace("highest_fill", None, _ORDER, "dots"),
            ],
            [Trace("arrival_price", "Arrival", GREY, "dashes")],
            "the order has no fills and no market data.",
        ),
        _Plot(
            "Executed against scheduled",
            Axis("Quantity to date", "[>=100]#,##0;General"),
            [Trace("cum_scheduled_quantity", "Scheduled", _MARKET), Trace("cum_executed_quantity", "Executed", _ORDER)],
            [Trace("band_low", f"±{band * 100:g}% band", GREY, "dashes"), Trace("band_high", None, GREY, "dashes")],
            "the order has no intervals.",
        ),
        _Plot(
            "Price improvement",
            Axis(f"{currency} per share (positive is good)", "#,##0.000#######"),
            [
                Trace("price_improvement_per_share", "Each interval", _EACH, "bars"),
                Trace("cum_price_improvement_per_share", "To date", _ORDER),
            ],
            [],
            "no fill has one. It needs a usable quote, and auction fills have none.",
        ),
        _Plot(
            "Participation against target",
            Axis("Share of market volume", "0.0%"),
            [
                Trace("participation_rate", "Each interval", _EACH, "bars"),
                Trace("cum_participation_rate", "To date", _ORDER),
            ],
            [Trace("target_rate", "Target", INK, "dashes")],
            "there is no market volume in the order's window.",
        ),
    ]


def _time_axis(times: pl.Series, zone: str) -> Axis:
    day = "d mmm " if times.dt.date().n_unique() > 1 else ""
    clock = "hh:mm" if len(times) > 60 else "hh:mm:ss"
    # The spaces keep labels apart in LibreOffice, which shows as many as fit.
    return Axis(f"Start of interval ({zone})", f'"   "{day}{clock}"   "')


def draw_charts(sheet: Sheet, source: Source, *, currency: str, zone: str, band: float) -> None:
    """Two to a row, below what `sheet` holds. A sentence takes the place of one with nothing to show."""
    frame, drawn = source.frame, []
    for plot in _plots(currency, band):
        if not any(frame[trace.column].count() for trace in plot.measured):
            sheet.line(f"{plot.title} is not charted: {plot.otherwise}")
            continue
        traces = [trace for trace in (*plot.measured, *plot.guides) if frame[trace.column].count()]
        drawn.append(chart(source, plot.title, traces, _time_axis(frame["interval_start"], zone), plot.up))
    sheet.skip()
    for number, one in enumerate(drawn):
        top, left = sheet.row + 1 + number // 2 * _CHART_ROWS, 1 + number % 2 * _CHART_COLUMNS
        place(sheet, one, columns=range(left, left + _CHART_COLUMNS), rows=range(top, top + _CHART_ROWS))
