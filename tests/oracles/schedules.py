"""What an order's schedule asks for by a time."""

import math
from itertools import pairwise

from tests.oracles.windows import pieces_between

BINS = 78
CURVE_HISTORY_DAYS = 90
DAYS_FOR_OWN_CURVE = 5


def auction_aimed_at(order):
    terms = {(order.get(name) or "").lower() for name in ("algo", "order_type", "time_in_force")}
    if terms & {"close", "moc", "loc", "cls"}:
        return "close"
    return "open" if terms & {"open", "moo", "loo", "opg"} else None


def schedule_source(order):
    if order["points"]:
        return "loaded"
    if order["quantity"] is None or auction_aimed_at(order):
        return "none"
    algo = (order.get("algo") or "").lower()
    return algo if algo in ("twap", "vwap", "pov", "is") else "assumed_vwap"


def volume_curve(tape, today, settings, generic):
    """Shares of a day's volume: the opening auction, the bins, the closing auction."""
    earlier = [day for day in tape.market.days if 0 < (today - day.date).days <= CURVE_HISTORY_DAYS]
    days = [_volumes(day, tape.prints[day].regular) for day in earlier if tape.prints[day].regular]
    days = days[-settings.volume_curve_days :]
    if not days:
        return generic
    weights = [sum(volume > 0 for volume in day) for day in days]
    totals = [sum(day) for day in days]
    own = [
        sum(weight * day[i] / total for day, weight, total in zip(days, weights, totals, strict=True)) / sum(weights)
        for i in range(BINS + 2)
    ]
    trust = min(1, len(days) / min(DAYS_FOR_OWN_CURVE, settings.volume_curve_days))
    return [trust * mine + (1 - trust) * usual for mine, usual in zip(own, generic, strict=True)]


def _volumes(day, prints):
    volumes = [0.0] * (BINS + 2)
    for p in prints:
        in_bin = 1 + min(day.passed(p.time) * BINS // day.length, BINS - 1)
        volumes[{"open": 0, "close": BINS + 1}.get(p.auction, in_bin)] += p.size
    return volumes


class Schedule:
    def __init__(self, order, window, tape, settings, generic_curve):
        self.order, self.window, self.settings = order, window, settings
        self.market, self.source = tape.market, schedule_source(order)
        end = max(window.start, order.get("end_time") or window.end)
        self.pieces = pieces_between(tape.market, window.start, end, window.on_clock)
        if self.pieces[-1].start == end > window.end:
            self.pieces.pop()
        if self.source in ("vwap", "assumed_vwap"):
            self.curve = volume_curve(tape, window.date, settings, generic_curve)

    def due(self, t, inclusive, market_volume):
        """Quantity due before `t`, or by `t` if `inclusive`, which matters only for an auction at `t`."""
        quantity = self.order["quantity"]
        if self.source == "none":
            return None
        if self.source == "loaded":
            return self._loaded(t)
        if self.source == "pov":
            return None if market_volume is None else min(quantity, self.order["target_rate"] * market_volume)
        total = self._time_to(math.inf)
        passed = self._time_to(t) / total if total else 1
        if self.source == "is" and (u := self.settings.is_urgency):
            return quantity * (1 - math.sinh(u * (1 - passed)) / math.sinh(u))
        if self.source in ("vwap", "assumed_vwap") and (expected := self._volume_to(math.inf, True)):
            return quantity * self._volume_to(t, inclusive) / expected
        return quantity * passed

    def _time_to(self, t):
        return sum(min(max(t, start), end) - start for _, start, end in self.pieces)

    def _volume_to(self, t, inclusive):
        volume = 0
        for day, start, end in self.pieces:
            first, last = (day.passed(time) * BINS / day.length for time in (start, min(max(t, start), end)))
            bins = range(int(first), math.ceil(last))
            volume += day.length * sum(self.curve[1 + i] * (min(last, i + 1) - max(first, i)) for i in bins)
            for auction, share in ((day.open, self.curve[0]), (day.close, self.curve[-1])):
                if start <= auction <= end and (auction < t or (inclusive and auction == t)):
                    volume += day.length * share
        return volume

    def _loaded(self, t):
        points = self.order["points"]
        if points[0][0] > self.window.start:
            points = [(self.window.start, 0), *points]
        for (start, before), (end, after) in pairwise(points):
            if start <= t < end:
                return before + (after - before) * self._open_time(start, t) / (self._open_time(start, end) or 1)
        return points[-1][1]

    def _open_time(self, start, end):
        start = max(start, self.window.days[0].begins)
        return sum(piece.end - piece.start for piece in pieces_between(self.market, start, end, self.window.on_clock))
