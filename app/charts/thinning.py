"""Fewer rows that draw the same picture. Nothing is averaged, so no sum changes and no extreme is lost."""

import polars as pl
from polars import col

from app.charts.timeline import MOST_STEPS, Timeline
from tca.metrics.formulas import known_sum

MOST_FILLS = 3 * MOST_STEPS


def _rows_at(frame: pl.DataFrame, *places: pl.Expr) -> pl.DataFrame:
    """The rows at `places` within each step, in their order."""
    picks = (col("row").get(place).alias(f"pick_{i}") for i, place in enumerate(places))
    picked = frame.with_row_index("row").group_by("step").agg(picks).drop("step")
    return frame[pl.concat(picked.get_columns()).drop_nulls().unique().sort()]


def line(timeline: Timeline, name: str, *, from_zero: bool = False) -> pl.DataFrame:
    """`x`, `y` and `piece` of the column's last, lowest and highest value in each step.

    A break in trading or an unknown value starts a new piece. A running total starts `from_zero`.
    """
    rows = timeline.intervals.select("step", "session", "left", x="right", y=name)
    known = rows.with_columns(unknown=col("y").is_null().cum_sum()).drop_nulls("y")
    points = _rows_at(known, col("y").arg_min(), col("y").arg_max(), pl.len() - 1)
    if from_zero and points.height:
        # Each session starts where the one before it ended.
        starts = known.with_columns(x="left", y=col("y").shift(fill_value=0.0)).unique("session", keep="first")
        points = pl.concat([starts, points]).sort("x")
    return points.select("x", "y", piece=pl.struct("session", "unknown").rle_id())


def steps(timeline: Timeline, *totals: pl.Expr, **named: pl.Expr) -> pl.DataFrame:
    """`left`, `right` and the aggregates of each step."""
    by_step = timeline.intervals.group_by("step", maintain_order=True)
    return by_step.agg(col("left").first(), col("right").last(), *totals, **named).drop("step")


def extremes(timeline: Timeline, name: str) -> pl.DataFrame:
    """Bars whose `y` is the column's highest value above zero in each step, and its lowest below."""
    both = steps(timeline, low=col(name).min(), high=col(name).max())
    below = both.filter(col("low") < 0).select("left", "right", y="low")
    return pl.concat([below, both.filter(col("high") > 0).select("left", "right", y="high")])


def sums(timeline: Timeline, name: str) -> pl.DataFrame:
    """Bars whose `y` is the column's sum in each step."""
    return steps(timeline, y=known_sum(col(name))).filter(col("y") != 0)


def fill_points(timeline: Timeline, fills: pl.DataFrame) -> pl.DataFrame:
    """The fills with their `x`: all of them, or else the lowest, highest and largest of each step."""
    placed = fills.with_columns(x=timeline.position(fills["time"]))
    if fills.height <= MOST_FILLS:
        return placed
    step = (col("x") / timeline.width * MOST_STEPS).cast(pl.Int64).clip(upper_bound=MOST_STEPS - 1)
    stepped = placed.with_columns(step=step)
    return _rows_at(stepped, col("price").arg_min(), col("price").arg_max(), col("quantity").arg_max()).drop("step")
