"""The stretches of time that an order is judged on."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from tests.oracles.hours import Day


class Piece(NamedTuple):
    """An unbroken stretch within one trading date."""

    day: Day
    start: int
    end: int


@dataclass
class Window:
    date: date
    pieces: list
    on_clock: bool
    assumed_end: bool

    @property
    def start(self):
        return self.pieces[0].start

    @property
    def end(self):
        return self.pieces[-1].end

    @property
    def days(self):
        return list(dict.fromkeys(piece.day for piece in self.pieces))

    @property
    def has_length(self):
        return self.start < self.end


def pieces_between(market, start, end, on_clock):
    pieces = []
    for day in market.days_between(start, end):
        for first, last in [(day.begins, day.ends)] if on_clock else day.sessions:
            if max(first, start) <= min(last, end):
                pieces.append(Piece(day, max(first, start), min(last, end)))
    return pieces


def window_of(order, fills, market):
    times = [fill["counts_at"] for fill in fills]
    on_clock = any(fill["outside"] for fill in fills)
    start = order.get("start_time") or order["arrival_time"]
    day = market.day_of(start)
    waits = start >= day.close and not any(fill["day"].date <= day.date for fill in fills)
    if times and min(times) <= day.close <= start:
        start = day.close
    elif not on_clock and start != min(times, default=None):
        start = min(max(start, opens) for opens, closes in day.sessions + market.after(day).sessions if start < closes)
    given_end = order.get("done_time") or order.get("end_time")
    ends = times + ([given_end] if given_end else [])
    end = max(start, *ends) if ends else market.day_of(start).close
    pieces = pieces_between(market, start, end, on_clock)
    if len(pieces) > 1 and pieces[-1].start == end and end not in times:
        pieces.pop()
    return Window((market.after(day) if waits else day).date, pieces, on_clock, not given_end)
