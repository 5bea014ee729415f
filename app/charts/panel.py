"""One plot on an order's time axis, built up mark by mark."""

from collections.abc import Iterator, Sequence

import altair as alt
import polars as pl
from polars import col

from app.charts.formats import number, numbers
from app.charts.legend import BLOCK, DOT, SOLID, STROKES, Key, legend
from app.charts.limits import Limits
from app.charts.palette import BAND, INK
from app.charts.readout import readout
from app.charts.timeline import Timeline
from tca.schema import Unit

# With the same room for every value axis, the time axes line up down the page.
_AXIS_WIDTH = 68
_BAR_SHARE = 0.85
_WIDEST_BAR = 0.06
_MOST_EDGE_MARKS = 80


class Panel:
    """Marks with no rows are left out, legend and all. Values beyond `limits` are marked at the edge and noted."""

    def __init__(self, timeline: Timeline, title: str, unit: Unit, limits: Limits) -> None:
        self._timeline, self._title, self._unit, self._limits = timeline, title, unit, limits
        self._behind: list[alt.Chart] = []
        self._in_front: list[alt.Chart] = []
        self._keys: list[Key] = []
        self._beyond = pl.DataFrame(schema={"x": pl.Float64, "y": pl.Float64})

    def _add(self, key: Key, rows: pl.DataFrame, overshoot: float = 0) -> alt.Chart:
        """A chart of `rows`, with `y` held to the limits, or to `overshoot` times their range beyond them."""
        low, high = self._limits.low, self._limits.high
        self._keys.append(key)
        self._beyond = pl.concat([self._beyond, rows.filter(~col("y").is_between(low, high)).select("x", "y")])
        slack = overshoot * (high - low)
        return alt.Chart(rows.with_columns(col("y").clip(low - slack, high + slack)))

    def line(
        self, label: str, points: pl.DataFrame, colour: str, width: float = 2, dash: Sequence[int] = SOLID
    ) -> None:
        """`points` have `x`, `y` and `piece`."""
        if points.is_empty():
            return
        # Held to the limits, a line would seem to run level along the edge. It leaves the plot instead.
        chart = self._add(Key(label, colour, STROKES[tuple(dash)]), points, overshoot=10).encode(
            x=alt.X("x:Q"), y=alt.Y("y:Q")
        )
        stroke = chart.mark_line(color=colour, strokeWidth=width, strokeDash=list(dash), strokeJoin="round", clip=True)
        self._behind.append(stroke.encode(detail=alt.Detail("piece:N")))
        alone = points.filter(col("piece").is_unique(), col("y").is_between(self._limits.low, self._limits.high))
        if alone.height:
            size = 60 if points.height == 1 else 8 * width
            self._behind.append(chart.properties(data=alone).mark_circle(color=colour, size=size, opacity=1))

    def level(self, label: str, value: float, colour: str, dash: Sequence[int]) -> None:
        """A level line, with its value in the legend."""
        label = f"{label} {number(value, self._unit)}"
        if value not in self._limits:
            self._keys.append(Key(f"{label} (off the scale)", colour, STROKES[tuple(dash)]))
            return
        chart = self._add(Key(label, colour, STROKES[tuple(dash)]), pl.DataFrame({"x": [0.0], "y": [value]}))
        self._behind.append(
            chart.mark_rule(color=colour, strokeWidth=1.5, strokeDash=list(dash)).encode(y=alt.Y("y:Q"))
        )

    def band(self, label: str, points: pl.DataFrame) -> None:
        """`points` have `x`, `y`, `y2` and `piece`."""
        chart = self._add(Key(label, BAND, BLOCK), points)
        self._behind.append(
            chart.mark_area(color=BAND).encode(
                x=alt.X("x:Q"), y=alt.Y("y:Q"), y2=alt.Y2("y2"), detail=alt.Detail("piece:N")
            )
        )

    def bars(self, label: str, bars: pl.DataFrame, colour: str) -> None:
        """`bars` have `left`, `right` and `y`."""
        if bars.is_empty():
            return
        middle = (col("left") + col("right")) / 2
        half = ((col("right") - col("left")) * _BAR_SHARE).clip(upper_bound=self._timeline.width * _WIDEST_BAR) / 2
        rows = bars.select("y", x=middle, left=middle - half, right=middle + half, y2=pl.lit(0.0))
        chart = self._add(Key(label, colour, BLOCK), rows)
        self._behind.append(
            chart.mark_rect(color=colour).encode(x=alt.X("left:Q"), x2=alt.X2("right"), y=alt.Y("y:Q"), y2=alt.Y2("y2"))
        )

    def points(self, label: str, points: pl.DataFrame, colour: str, tooltip: Sequence[alt.Tooltip]) -> None:
        """`points` have `x`, `y`, `area` in square pixels, and the fields of `tooltip`."""
        if points.is_empty():
            return
        chart = self._add(Key(label, colour, DOT), points).mark_circle(color=colour, opacity=0.75)
        self._in_front.append(
            chart.encode(x=alt.X("x:Q"), y=alt.Y("y:Q"), size=alt.Size("area:Q", scale=None), tooltip=tooltip)
        )

    @property
    def notes(self) -> list[str]:
        values = self._beyond["y"].sort()
        if values.is_empty():
            return []
        ends = [f"▲ up to {number(values[-1], self._unit)}"] if values[-1] > self._limits.high else []
        ends += [f"▼ down to {number(values[0], self._unit)}"] if values[0] < self._limits.low else []
        return [f"{self._title} runs off the scale: {', '.join(ends)}."]

    def _edge_marks(self) -> Iterator[alt.Chart]:
        low, high = self._limits.low, self._limits.high
        place, distance = (col("x") / self._timeline.width * _MOST_EDGE_MARKS).floor(), (col("y") - low).abs()
        for shape, edge, past in (("triangle-up", high, col("y") > high), ("triangle-down", low, col("y") < low)):
            if (
                rows := self._beyond.filter(past).filter(distance.rank("ordinal", descending=True).over(place) == 1)
            ).height:
                marks = alt.Chart(rows.select("x", y=edge, value=numbers(rows["y"], self._unit)))
                yield marks.mark_point(shape=shape, filled=True, color=INK, size=50, opacity=0.8).encode(
                    x=alt.X("x:Q"), y=alt.Y("y:Q"), tooltip=[alt.Tooltip("value:N", title=self._title)]
                )

    def _axes(self, height: int) -> alt.Chart:
        """The first layer, which shades the breaks and gives all the others their scales."""
        axis = alt.Axis(
            format="%" if self._unit is Unit.RATE else ",f",
            tickCount=max(height // 50, 3),
            minExtent=_AXIS_WIDTH,
            titlePadding=0,
        )
        low, high = self._limits.low, self._limits.high
        scale = alt.Scale(domain=[low, high], nice=False, zero=False)
        breaks = self._timeline.sessions.select(x="right", x2=col("left").shift(-1), y=low, y2=high).drop_nulls()
        chart: alt.Chart = (
            alt.Chart(breaks)
            .mark_rect(color=BAND, aria=False, tooltip=False)
            .encode(
                x=self._timeline.x("x"),
                x2=alt.X2("x2"),
                y=alt.Y("y:Q", title=self._title, axis=axis, scale=scale),
                y2=alt.Y2("y2"),
            )
        )
        return chart

    def chart(self, height: int, tooltip: Sequence[str]) -> alt.LayerChart:
        """The finished panel. `tooltip` names columns of `intervals`."""
        layers = [self._axes(height), *self._behind, readout(self._timeline, tooltip), *self._in_front]
        layers += [*self._edge_marks(), *([legend(self._keys)] if self._keys else [])]
        return alt.LayerChart(layer=layers, height=height, padding={"top": 4, "bottom": 6})
