"""The tooltip that shows a step's numbers."""

from collections.abc import Sequence

import altair as alt
import polars as pl
from polars import col

from app.charts.formats import numbers
from app.charts.palette import BAND
from app.charts.thinning import steps
from app.charts.timeline import Timeline
from tca.metrics.formulas import known_sum
from tca.schema import INTERVALS, Column, Unit


def _text(timeline: Timeline, column: Column) -> pl.Series:
    """A step's value to date, its sum, or else the range of its intervals."""
    values = col(column.name)
    if column.name.startswith("cum_") or column.name == "mid":
        low = high = values.last()
    elif column.unit in (Unit.QUANTITY, Unit.MONEY):
        low = high = known_sum(values)
    else:
        low, high = values.min(), values.max()
    ends = steps(timeline, low=low, high=high)
    texts = ends.select(numbers(ends[end], column.unit) for end in ("low", "high"))
    as_range = pl.when(col("low") == col("high")).then("low").otherwise(pl.format("{} to {}", "low", "high"))
    return texts.select(as_range.alias(column.name)).to_series()


def readout(timeline: Timeline, names: Sequence[str]) -> alt.Chart:
    """A strip over each step, which lights up under the pointer and tells the named columns of `intervals`."""
    columns, start = INTERVALS.pick(*names), col("interval_start")
    end = start.last() + pl.duration(seconds=timeline.interval_seconds, time_unit="ns")
    strips = steps(timeline, since=start.first(), until=end).select(
        "left",
        "right",
        *(_text(timeline, column) for column in columns),
        time=pl.format("{} to {}", timeline.clock(col("since")), timeline.clock(col("until"))),
    )
    pointer = alt.selection_point("pointer", fields=["left"], on="pointerover", clear="pointerout", empty=False)
    chart: alt.Chart = (
        alt.Chart(strips)
        .mark_rect(color=BAND, aria=False)
        .encode(
            x=alt.X("left:Q"),
            x2=alt.X2("right"),
            opacity=alt.when(pointer).then(alt.value(1)).otherwise(alt.value(0)),
            tooltip=[
                alt.Tooltip("time:N", title="Time"),
                *(alt.Tooltip(f"{c.name}:N", title=c.label) for c in columns),
            ],
        )
        .add_params(pointer)
    )
    return chart
