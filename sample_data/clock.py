"""Trading time: nanoseconds of regular hours since the first open, with the nights left out."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property

import numpy as np

from sample_data.arrays import Ints

MARKET = "XNYS"
# Three days back from here hold a half day, and 25 a clock change as well.
LAST_DAY = date(2024, 12, 3)

MILLISECOND = 1_000_000
SECOND = 1_000 * MILLISECOND
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
FULL_DAY_MINUTES = 390


@dataclass(frozen=True)
class Clock:
    """The sessions: `opens` and `closes` are UTC nanoseconds, `starts` and `ends` the same in trading time."""

    dates: list[date]
    opens: Ints
    closes: Ints

    @cached_property
    def ends(self) -> Ints:
        return np.cumsum(self.closes - self.opens)

    @cached_property
    def starts(self) -> Ints:
        return self.ends - (self.closes - self.opens)

    @cached_property
    def day_of_minute(self) -> Ints:
        return self.day(np.arange(0, self.ends[-1], MINUTE))

    @cached_property
    def minutes_since_open(self) -> Ints:
        return np.arange(len(self.day_of_minute)) - self.starts[self.day_of_minute] // MINUTE

    @cached_property
    def minutes_to_close(self) -> Ints:
        return self.ends[self.day_of_minute] // MINUTE - np.arange(len(self.day_of_minute))

    def day(self, time: Ints) -> Ints:
        return np.searchsorted(self.starts, time, side="right") - 1

    def utc(self, time: Ints) -> Ints:
        """UTC nanoseconds. A time between two sessions is the later one's open."""
        return time + (self.opens - self.starts)[self.day(time)]

    def utc_of_end(self, time: Ints) -> Ints:
        """UTC nanoseconds. A time between two sessions is the earlier one's close."""
        return self.utc(time - 1) + 1


@cache
def last_sessions(days: int) -> Clock:
    """The `days` sessions that end on `LAST_DAY`."""
    import exchange_calendars  # Slow to import, and not every importer of this package generates a desk.

    calendar = exchange_calendars.get_calendar(MARKET, start=LAST_DAY - timedelta(2 * days + 10), end=LAST_DAY)
    sessions = calendar.schedule.tail(days)
    opens, closes = (np.array([stamp.value for stamp in sessions[edge]]) for edge in ("open", "close"))
    return Clock([stamp.date() for stamp in sessions.index], opens, closes)
