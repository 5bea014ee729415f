"""One symbol's prints on one trading date."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

AUCTION_CODES = {"O": "open", "6": "close", "5": "intraday"}


class Print(NamedTuple):
    time: int  # when it counts
    stamp: int
    price: float
    size: float
    auction: str | None


def auction_of(row):
    return next((kind for code, kind in AUCTION_CODES.items() if code in (row.get("condition") or "")), None)


def is_eligible(row, settings):
    codes = set(row.get("condition") or "")
    if auction_of(row):
        codes.discard("X")
    return (
        not codes & set(settings.excluded_conditions) and (row.get("correction") or 0) in settings.eligible_corrections
    )


def vwap(prints):
    volume = sum(p.size for p in prints)
    return sum(p.price * p.size for p in prints) / volume if volume else None


class DayPrints:
    def __init__(self, rows, day, settings):
        self.loaded = bool(rows)
        self.last_stamp = max((row["time"] for row in rows), default=None)
        self.prints = []
        for row in sorted(rows, key=lambda row: row["time"]):
            if is_eligible(row, settings):
                auction = auction_of(row)
                time = day.nearest_regular(row["time"]) if auction else row["time"]
                self.prints.append(Print(time, row["time"], row["price"], row["size"], auction))
        self.prints.sort(key=lambda p: p.time)
        self.times = [p.time for p in self.prints]
        self.auctions = [p for p in self.prints if p.auction]
        self.regular = [p for p in self.prints if day.is_regular(p.time)]

    def __bool__(self):
        return self.loaded

    def between(self, first, last):
        """Eligible prints, both ends included."""
        return self.prints[bisect_left(self.times, first) : bisect_right(self.times, last)]

    def auction_price(self, kind):
        largest = max((p for p in self.auctions if p.auction == kind), key=lambda p: p.size, default=None)
        return largest and largest.price
