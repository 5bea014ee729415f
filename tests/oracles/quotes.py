"""One symbol's quotes on one trading date."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple

from tests.oracles.hours import MINUTE

STALE = 15 * MINUTE


class Quote(NamedTuple):
    time: int | None
    bid: float | None
    ask: float | None

    @property
    def crossed(self):
        return bool(self.bid and self.ask and self.bid > self.ask)

    @property
    def mid(self):
        if not self.bid or not self.ask:
            return None
        mid = (self.bid + self.ask) / 2
        return None if self.bid - self.ask > 0.01 * mid else mid


NO_QUOTE = Quote(None, None, None)


class DayQuotes:
    def __init__(self, rows):
        """`rows` are in the file's order, which a stable sort keeps among equal stamps."""
        per_venue = len({row.get("venue") for row in rows} - {None}) > 1
        venues = {}
        self.quotes = []
        for row in sorted(rows, key=lambda row: row["time"]):
            venues[row["venue"] if per_venue else None] = row
            bid = max((venue["bid"] for venue in venues.values() if venue["bid"]), default=None)
            ask = min((venue["ask"] for venue in venues.values() if venue["ask"]), default=None)
            self.quotes.append(Quote(row["time"], bid, ask))
        self.times = [quote.time for quote in self.quotes]

    def __bool__(self):
        return bool(self.quotes)

    def at(self, t):
        return self._last_of(bisect_right(self.times, t), t)

    def before(self, t):
        return self._last_of(bisect_left(self.times, t), t)

    def _last_of(self, count, t):
        return self.quotes[count - 1] if count and t <= self.times[-1] + STALE else NO_QUOTE

    def first_mid(self, start, end):
        mids = (self.at(t).mid for t in self.times if start <= t <= end)
        return next((mid for mid in mids if mid), None)

    def covers(self, start, end):
        return bool(self) and self.times[0] <= start + STALE and end <= self.times[-1] + STALE

    def standing(self, start, end):
        """Each quote in force between `start` and `end`, and for how long."""
        end = max(start, min(end, self.times[-1] + STALE)) if self else start
        changes = [start, *(t for t in self.times if start < t < end), end]
        return [(self.at(t), until - t) for t, until in pairwise(changes)]
