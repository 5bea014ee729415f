"""Native charts of a table's cells.

Nothing is left to a default: where openpyxl says nothing, Excel hides the axes, lays titles over the plot and
smooths the lines.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import polars as pl
from openpyxl.chart import BarChart, LineChart
from openpyxl.chart.axis import ChartLines, NumericAxis, TextAxis
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumFmt, NumRef
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series, SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import (
    CharacterProperties,
    Font,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
    RichTextProperties,
)
from openpyxl.utils import get_column_letter

from app.workbook.xlsx import styles
from app.workbook.xlsx.formats import show
from app.workbook.xlsx.sheet import Sheet
from tca.schema import Column

_POINT = 12_700
_LABELS, _LONGEST_STEP = 6, 31_999
# In 60,000ths of a degree. LibreOffice ignores the step between labels, and thins them only if they are turned.
_NEARLY_LEVEL = 1


class Source(NamedTuple):
    """A table that has been written. Its first column runs along the bottom of a chart."""

    sheet: Sheet
    first_row: int
    frame: pl.DataFrame
    columns: Sequence[Column]


class Trace(NamedTuple):
    column: str
    label: str | None
    """None keeps it out of the legend."""
    colour: str
    mark: Literal["line", "dashes", "dots", "bars"] = "line"


class Axis(NamedTuple):
    title: str
    number_format: str


def _lettering(size: int, colour: str, *, bold: bool = False) -> CharacterProperties:
    return CharacterProperties(sz=size * 100, b=bold, solidFill=colour, latin=Font(typeface=styles.TYPEFACE))


def _title(text: str, lettering: CharacterProperties, *, degrees: int = 0) -> Title:
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=lettering), r=[RegularTextRun(rPr=lettering, t=text)])
    body = RichTextProperties(rot=degrees * 60_000, vert="horz")
    return Title(tx=Text(rich=RichText(bodyPr=body, p=[paragraph])), overlay=False)


def _labels(turn: int = 0) -> RichText:
    lettering = _lettering(9, styles.INK)
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=lettering), endParaRPr=lettering, r=[])
    return RichText(bodyPr=RichTextProperties(rot=turn, vert="horz"), p=[paragraph])


def _stroke(colour: str, points: float = 0.75, *, dashed: bool = False) -> GraphicalProperties:
    line = LineProperties(w=round(points * _POINT), solidFill=colour, prstDash="dash" if dashed else "solid")
    return GraphicalProperties(ln=line)


def _filled(colour: str) -> GraphicalProperties:
    # The outline keeps a bar visible when there are more bars than pixels.
    return GraphicalProperties(solidFill=colour, ln=_stroke(colour, 0.5).ln)


def _reference(source: Source, name: str) -> NumRef:
    """A column's cells. The chart holds a copy of their values, for viewers that do not calculate."""
    index = [column.name for column in source.columns].index(name)
    letter, count = get_column_letter(index + 1), source.frame.height
    cells = f"'{source.sheet.name}'!${letter}${source.first_row}:${letter}${source.first_row + count - 1}"
    shown = show(source.frame[name], source.columns[index].unit)
    point = pl.format('<pt idx="{}"><v>{}</v></pt>', pl.int_range(count), shown.values)
    points = pl.select(point.str.join()).item()
    cache = f'<formatCode>{shown.number_format}</formatCode><ptCount val="{count}"/>{points}'
    source.sheet.book.caches[cells] = f"<numCache>{cache}</numCache>"
    return NumRef(f=cells)


def _series(source: Source, trace: Trace, number: int) -> Series:
    series = Series(
        idx=number,
        order=number,
        tx=SeriesLabel(v=trace.label or next(c.label for c in source.columns if c.name == trace.column)),
        cat=AxDataSource(numRef=_reference(source, source.columns[0].name)),
        val=NumDataSource(numRef=_reference(source, trace.column)),
    )
    if trace.mark == "bars":
        series.spPr, series.invertIfNegative = _filled(trace.colour), False
        return series
    series.smooth = False
    series.spPr = _stroke(trace.colour, 1, dashed=True) if trace.mark == "dashes" else _stroke(trace.colour, 1.5)
    series.marker = Marker("none")
    if trace.mark == "dots":
        series.spPr = GraphicalProperties(ln=LineProperties(noFill=True))
        series.marker = Marker("circle", 3 if source.frame[trace.column].count() > 20 else 6, _filled(trace.colour))
    elif source.frame[trace.column].count() == 1:  # A line through one point is invisible.
        series.marker = Marker("dash", 12, _filled(trace.colour))
    return series


def _dress(axis: TextAxis | NumericAxis, wanted: Axis, *, degrees: int = 0) -> None:
    axis.delete, axis.crosses, axis.tickLblPos = False, "autoZero", "low"
    axis.title = _title(wanted.title, _lettering(9, styles.GREY), degrees=degrees)
    axis.numFmt, axis.txPr = NumFmt(wanted.number_format, sourceLinked=False), _labels()
    axis.spPr = _stroke(styles.RULE)


def chart(source: Source, title: str, traces: Sequence[Trace], across: Axis, up: Axis) -> BarChart | LineChart:
    """Rows are spaced evenly, so that closed hours take no room. Bars come first in `traces`."""
    bars, lines = BarChart(varyColors=False), LineChart(varyColors=False, marker=True)
    bars.gapWidth = 30 if source.frame.height > 3 else 500
    for number, trace in enumerate(traces):
        (bars if trace.mark == "bars" else lines).series.append(_series(source, trace, number))
    whole = bars if bars.series else lines
    if bars.series and lines.series:
        whole += lines
    whole.title = _title(title, _lettering(11, styles.NAVY, bold=True))
    unlisted = [LegendEntry(idx=number, delete=True) for number, trace in enumerate(traces) if trace.label is None]
    whole.legend = Legend(legendPos="b", legendEntry=unlisted, overlay=False, txPr=_labels())
    whole.roundedCorners = False
    whole.visible_cells_only = False  # A filter on the table must not change what the chart says.
    whole.graphical_properties = GraphicalProperties(solidFill=styles.WHITE, ln=_stroke(styles.RULE).ln)
    step = min(_label_step(source.frame.height), _LONGEST_STEP)
    # Left to itself, Excel takes times for dates and piles a day's rows on one point.
    whole.x_axis = bottom = TextAxis(axPos="b", auto=False, tickLblSkip=step, tickMarkSkip=step, noMultiLvlLbl=True)
    _dress(bottom, across)
    bottom.txPr = _labels(_NEARLY_LEVEL)
    _dress(whole.y_axis, up, degrees=-90)
    whole.y_axis.crossBetween = "between"
    whole.y_axis.majorGridlines = ChartLines(_stroke(styles.RULE, 0.5))
    return whole


def _label_step(rows: int) -> int:
    """Steps that fall on round minutes with 10-second rows."""
    least = math.ceil(rows / _LABELS)
    return next((step for step in (1, 2, 3, 6, 12, 30, 60, 90, 180) if step >= least), math.ceil(least / 360) * 360)


def place(sheet: Sheet, drawn: BarChart | LineChart, *, columns: range, rows: range) -> None:
    """Stretch a chart over those cells."""
    corners = (
        AnchorMarker(col=columns.start - 1, row=rows.start - 1),
        AnchorMarker(columns.stop - 1, row=rows.stop - 1),
    )
    drawn.anchor = TwoCellAnchor("twoCell", *corners)
    sheet.outline.add_chart(drawn)
