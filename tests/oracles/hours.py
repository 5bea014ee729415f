"""Trading dates and regular hours. Times are UTC nanoseconds."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo

import exchange_calendars

SECOND = 10**9
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
FIRST_DATE, LAST_DATE = date(2024, 1, 1), date(2025, 2, 1)
NEW_YORK = "America/New_York"


@dataclass(frozen=True)
class Day:
    """A trading date, which owns the times in [begins, ends)."""

    date: date
    begins: int
    ends: int
    sessions: tuple  # (open, close) pairs, both included: two where there is a lunch break

    @property
    def open(self):
        return self.sessions[0][0]

    @property
    def close(self):
        return self.sessions[-1][1]

    def is_regular(self, t):
        return any(start <= t <= end for start, end in self.sessions)

    def nearest_regular(self, t):
        return min((min(max(t, start), end) for start, end in self.sessions), key=lambda near: abs(near - t))

    @property
    def length(self):
        return sum(end - start for start, end in self.sessions)

    def passed(self, t):
        """The day's trading time that lies before `t`."""
        return sum(min(max(t, start), end) - start for start, end in self.sessions)


class Market:
    def __init__(self, name):
        self.name = name
        self.days = []
        for day, sessions, ends in _calendar(name):
            self.days.append(Day(day, self.days[-1].ends if self.days else sessions[0][0], ends, sessions))

    def day_of(self, t):
        return next(day for day in self.days if t < day.ends)

    def days_between(self, start, end):
        return [day for day in self.days if day.begins <= end and start < day.ends]

    def after(self, day):
        return self.day_of(day.ends)


@cache
def market(name):
    return Market(name)


def _calendar(name):
    """Each trading date, its sessions and the time at which the date rolls."""
    every_date = [FIRST_DATE + timedelta(n) for n in range((LAST_DATE - FIRST_DATE).days)]
    if name == "CRYPTO":
        for day in every_date:
            start = _local(day, 0, "UTC")
            yield day, ((start, start + 24 * HOUR),), start + 24 * HOUR
    elif name == "FX":
        for day in every_date:
            if day.weekday() < 5:
                close = _local(day, 17, NEW_YORK)
                yield day, ((_local(day - timedelta(1), 17, NEW_YORK), close),), close
    else:
        yield from _exchange(name)


def _exchange(name):
    calendar = exchange_calendars.get_calendar(name, start=str(FIRST_DATE), end=str(LAST_DATE))
    zone = str(calendar.tz)
    for row, following in pairwise(calendar.schedule.itertuples()):
        day = row.Index.date()
        sessions = ((row.open.value, row.close.value),)
        if row.open < row.break_start < row.close:
            sessions = ((row.open.value, row.break_start.value), (row.break_end.value, row.close.value))
        if name == "CMES":
            yield day, sessions, following.open.value
        else:
            yield day, sessions, _local(day, 20, zone) if name == "XNYS" else _local(day + timedelta(1), 0, zone)


def _local(day, hour, zone):
    return int(datetime.combine(day, time(hour), ZoneInfo(zone)).timestamp()) * SECOND
