"""Each order's window: the trading time that it is judged on, and how many intervals that makes."""

from typing import NamedTuple

from gpu_kernels.arrays import NO_TIME, Bools, Ints
from gpu_kernels.backend import helper, kernel
from gpu_kernels.hours import Hours, period_bounds


class Instructions(NamedTuple):
    """What is known of each order's times. Any of them may be `NO_TIME`, but not both `start` and `first_fill`."""

    first_day: Ints
    last_day: Ints
    """The days between hold the start, the end, the schedule's end and every fill."""
    start: Ints
    end: Ints
    first_fill: Ints
    last_fill: Ints
    on_clock: Bools


class Windows(NamedTuple):
    """From `start` to `end`, both included, within the periods from `first_period` to `last_period`."""

    start: Ints
    end: Ints
    first_period: Ints
    last_period: Ints
    on_clock: Bools


@helper
def window_span(hours: Hours, windows: Windows, order: int, period: int) -> tuple[int, int]:
    """The part of a period that lies in the window; the first instant is the later one if there is none."""
    since, until = period_bounds(hours, period, windows.on_clock[order])
    return max(since, int(windows.start[order])), min(until, int(windows.end[order]))


@helper
def interval_count(since: int, until: int, interval: int) -> int:
    """The last interval includes `until`, so an end on the clock's grid opens no new one."""
    return max(1, (until + interval - 1) // interval - since // interval) if since <= until else 0


@helper
def _find_start(hours: Hours, orders: Instructions, order: int) -> tuple[int, int]:
    asked, first_fill = int(orders.start[order]), int(orders.first_fill[order])
    close = int(hours.close[orders.first_day[order]])
    traded_by_close = NO_TIME < first_fill <= close
    if asked == NO_TIME:
        asked = first_fill
    elif traded_by_close:  # An order that is stamped with its closing-auction fill seems to arrive after the close.
        asked = min(asked, close)
    found, start = 0, NO_TIME
    for period in range(2 * orders.first_day[order], 2 * orders.last_day[order] + 2):
        since, until = period_bounds(hours, period, orders.on_clock[order])
        if since <= until:
            found, start = period, min(max(asked, since), until)
            if asked < until or asked == until == first_fill or (traded_by_close and until == close):
                break
    return found, start


@kernel
def find_windows(
    start: int, stop: int, step: int, hours: Hours, orders: Instructions, interval: int, out: Windows, intervals: Ints
) -> None:
    for order in range(start, stop, step):
        first_period, begins = _find_start(hours, orders, order)
        last_fill = orders.last_fill[order]
        asked = max(orders.end[order], last_fill)
        asked = max(begins, hours.close[first_period >> 1] if asked == NO_TIME else asked)
        count = 0
        for period in range(first_period, 2 * orders.last_day[order] + 2):
            since, until = period_bounds(hours, period, orders.on_clock[order])
            # An end at the very start of a period reaches into it only to take in a fill.
            if since <= until and (period == first_period or since < asked or since == last_fill):
                out.last_period[order], out.end[order] = period, min(asked, until)
                count += interval_count(max(since, begins), min(asked, until), interval)
        out.first_period[order], out.start[order], intervals[order] = first_period, begins, count
