"""The time axis that an order's charts share.

It counts seconds of trading time, so nights and lunch breaks shrink to a narrow gap. Its labels are written here, in
the market's zone: Vega can show times only in UTC or in the browser's zone.
"""

import json
import math
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

import altair as alt
import numpy as np
import polars as pl
from polars import col

from app.charts.figure import Order, flags_of
from app.charts.formats import duration, short_day

MOST_STEPS = 400
"""A step is a run of intervals drawn as one bar. This many leave each two pixels on a laptop."""

_MOST_TICKS = 9
_TICK_SECONDS = (1, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400)
_GAP_SHARE, _ALL_GAPS_SHARE = 0.015, 0.1
_IDLE_SECONDS = 3600


def _seconds(time: pl.Expr) -> pl.Expr:
    return time.dt.epoch("us") / 1e6


def _without_idle_hours(intervals: pl.DataFrame, interval_seconds: int) -> pl.DataFrame:
    """An order on clock time has intervals all through the night, with no fill, print or quote in them."""
    idle = (col("executed_quantity") == 0) & (col("market_volume").fill_null(0) == 0) & col("mid").is_null()
    inside = pl.int_range(pl.len()).is_between(1, pl.len() - 2)
    marked = intervals.with_columns(idle=idle & inside).with_columns(run=col("idle").rle_id())
    return marked.filter(~col("idle") | (pl.len().over("run") * interval_seconds < _IDLE_SECONDS)).drop("idle", "run")


class Timeline:
    """An order's `intervals`, each with its `session` and `step` and with its place, `left` to `right`, on the axis."""

    def __init__(self, order: Order, intervals: pl.DataFrame, interval_seconds: int) -> None:
        self.zone: str = order["time_zone"]
        self.interval_seconds = interval_seconds
        if "outside_hours" in flags_of(order):
            intervals = _without_idle_hours(intervals, interval_seconds)
        self.intervals_per_step = math.ceil(intervals.height / MOST_STEPS)

        start = _seconds(col("interval_start"))
        rows = intervals.with_columns(session=(start.diff() > interval_seconds).fill_null(False).cum_sum())
        length, breaks = rows.height * interval_seconds, rows["session"][-1]
        gap = length * min(_GAP_SHARE, _ALL_GAPS_SHARE / max(breaks, 1))
        left = pl.int_range(pl.len()) * interval_seconds + col("session") * gap
        in_session = pl.int_range(pl.len()).over("session") // self.intervals_per_step
        self.intervals = rows.with_columns(
            left=left, right=left + interval_seconds, step=pl.struct("session", in_session).rle_id()
        )
        self.width: float = length + breaks * gap
        self.sessions = self.intervals.group_by("session", maintain_order=True).agg(
            col("left").first(), col("right").last(), since=start.first(), until=start.last() + interval_seconds
        )

    def position(self, times: pl.Series) -> pl.Series:
        """Where each time lies. One outside the window, such as a closing auction's stamp, lies at its edge."""
        seconds = times.dt.epoch("us").to_numpy() / 1e6
        times_known = self.sessions.select("since", "until").to_numpy().ravel()
        return pl.Series(np.interp(seconds, times_known, self.sessions.select("left", "right").to_numpy().ravel()))

    def clock(self, time: pl.Expr, pattern: str = "%H:%M:%S") -> pl.Expr:
        """`time` as text, with the day where the order has several."""
        return time.dt.convert_time_zone(self.zone).dt.strftime(f"%a %-d %b {pattern}" if self._spans_days else pattern)

    @property
    def axis_note(self) -> str:
        return f"Times are in {self.zone}{', with closed hours left out' if self.sessions.height > 1 else ''}."

    @property
    def bar_note(self) -> str:
        length = duration(self.interval_seconds)
        if self.intervals_per_step == 1:
            return f"A bar is one interval of {length}."
        return f"A bar reaches the extremes of {self.intervals_per_step:,} intervals of {length}."

    def x(self, field: str) -> alt.X:
        values, labels = list(self.ticks), json.dumps([label.split("\n") for label in self.ticks.values()])
        axis = alt.Axis(
            values=values,
            labelExpr=f"{labels}[indexof({values}, datum.value)]",
            labelFlush=True,
            labelOverlap="greedy",
            labelPadding=3,
            grid=False,
            ticks=True,
        )
        return alt.X(f"{field}:Q", title=None, axis=axis, scale=alt.Scale(domain=[0, self.width], nice=False))

    def _local(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(seconds, ZoneInfo(self.zone))

    @cached_property
    def _spans_days(self) -> bool:
        return self._local(self.sessions["since"][0]).date() != self._local(self.sessions["until"][-1] - 1).date()

    @cached_property
    def ticks(self) -> dict[float, str]:
        """Labels by position: the start of each session after a break, then round times where there is room."""
        every = next((n for n in _TICK_SECONDS if n * _MOST_TICKS >= self.width), _TICK_SECONDS[-1])
        starts, round_times = [], []
        for _, left, _, since, until in self.sessions.iter_rows():
            offset = self._local(since).utcoffset()
            first = since + -(since + (offset.total_seconds() if offset else 0)) % every
            starts.append((left, since))
            round_times += [(left + time - since, time) for time in np.arange(first, until + 1, every).tolist()]
        chosen: dict[float, datetime] = {}
        for position, time in (starts if len(starts) > 1 else []) + round_times or starts:
            if all(abs(position - other) > self.width / (1.5 * _MOST_TICKS) for other in chosen):
                chosen[position] = self._local(time)
        ticks, day = {}, None
        for position, local in sorted(chosen.items()):
            ticks[position] = f"{local:%H:%M:%S}" if every < 60 else f"{local:%H:%M}"
            if self._spans_days and local.date() != day:
                ticks[position], day = f"{ticks[position]}\n{short_day(local)}", local.date()
        return ticks
