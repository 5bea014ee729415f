"""Cuts orders into child fills: when, how many shares, and how each meets the book. Prices come later."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sample_data.arrays import Floats, Ints
from sample_data.clock import MILLISECOND, SECOND, Clock
from sample_data.market import Climate, Market
from sample_data.planted import OUTSIDE_QUOTE_BPS, OVERFILL_RATE, RUNAWAY_PARTICIPATION
from sample_data.prints import Flow
from sample_data.schedules import planned_progress
from sample_data.stocks import BPS, ROUND_LOT
from sample_data.ticket import Fault, Ticket

# The first three are also the half spreads that a fill pays.
REST, MID, CROSS, AUCTION = -1, 0, 1, 2

_CROSS_RATES = {"VWAP": 0.3, "POV": 0.42, "TWAP": 0.48, "IS": 0.52}
_MID_RATE = 0.17
# How often a child is an odd lot, one round lot, two and three.
_LOT_RATES = (0.45, 0.42, 0.1, 0.03)
# As a share of the order: small enough that no one child opens a gap in the schedule.
_LARGEST_CHILD = 0.04
# A fill this near a bell could be mistaken for part of the auction.
_BELL_MARGIN = 5 * SECOND


class Children(NamedTuple):
    """Parallel arrays, one entry a fill."""

    ticket: Ints
    time: Ints
    quantity: Ints
    side: Ints
    style: Ints
    surprise: Floats
    """The style less the average style of the order."""
    seen: Ints
    """When others notice that the fill is coming."""
    leak_bps: Floats
    outside_bps: Floats

    def take(self, rows: Ints) -> "Children":
        return Children._make(column[rows] for column in self)


def cancelled_at_limit(ticket: Ticket, market: Market) -> Ticket:
    """The trader pulls an order as soon as the price passes its limit, so it is never left behind its schedule."""
    if ticket.limit_bps is None or ticket.fault is Fault.LIMIT_BREACH:
        return ticket
    path = market.log_mid[ticket.start // SECOND : ticket.stop // SECOND]
    passed = np.flatnonzero(ticket.side * (path - path[0]) > ticket.limit_bps * BPS)
    return replace(ticket, cancelled=ticket.start + int(passed[0]) * SECOND) if len(passed) else ticket


def slice_orders(rng: np.random.Generator, tickets: list[Ticket], climate: Climate, others: Flow) -> Children:
    """The fills of one stock's orders, in time order."""
    whole, real = np.empty(0, np.int64), np.empty(0)
    parts = [Children(whole, whole, whole, whole, whole, real, whole, real, real)]
    # POV goes last, because the volume that it follows includes the desk's other orders.
    for number, ticket in sorted(enumerate(tickets), key=lambda item: item[1].algo == "POV"):
        if ticket.algo in _CROSS_RATES:
            quantity = _child_quantities(rng, ticket)
            due = _wandering(rng, ticket, (np.cumsum(quantity) - quantity / 2) / quantity.sum())
            if ticket.algo == "POV":
                time = _times_by_volume(rng, ticket, due, [others, *(Flow(p.time, p.quantity) for p in parts)])
            else:
                time = _times_by_plan(rng, ticket, due, climate)
            live = time < ticket.stop
            parts.append(_continuous(rng, number, ticket, _clear_of_bells(time[live], climate.clock), quantity[live]))
        if ticket.auction_quantity:
            parts.append(_at_the_close(number, ticket))
    children = Children._make(np.concatenate(column) for column in zip(*parts, strict=True))
    return children.take(np.argsort(children.time, kind="stable"))


def _child_quantities(rng: np.random.Generator, ticket: Ticket) -> Ints:
    total = ticket.quantity - ticket.auction_quantity
    if ticket.fault is Fault.OVERFILL:
        total = round(total * (1 + OVERFILL_RATE))
    largest = max(int(total * _LARGEST_CHILD), 1)
    spare_count = total // 30 + 120
    lots = rng.choice(len(_LOT_RATES), spare_count, p=_LOT_RATES) * ROUND_LOT
    odd = rng.integers(1, min(largest + 1, ROUND_LOT), spare_count)
    done = np.cumsum(np.where((lots == 0) | (lots > largest), odd, lots))
    return np.diff(done[done < total], prepend=0, append=total)


def _wandering(rng: np.random.Generator, ticket: Ticket, done: Floats) -> Floats:
    """The share of the order that is due at the moment when each share in `done` is reached."""
    if ticket.fault is Fault.SCHEDULE_GAP:
        return np.interp(done, [0, 0.1, 0.35, 1], [0, 0.12, 0.8, 1])
    waves = np.arange(1, 6)
    heights = rng.standard_normal(len(waves)) / waves
    # POV is held closer, as straying from its schedule is also straying from its target.
    reach = ticket.broker.wander_rate * (0.3 if ticket.algo == "POV" else 1)
    return np.asarray(done + np.sin(np.pi * np.outer(done, waves)) @ heights * reach / np.abs(heights).sum())


def _times_by_plan(rng: np.random.Generator, ticket: Ticket, due: Floats, climate: Climate) -> Ints:
    times, progress = planned_progress(ticket, climate)
    time = np.interp(due + rng.uniform(-0.6, 0.6, len(due)) / len(due), progress, times).astype(np.int64)
    inside = np.clip(time, ticket.start + 2 * SECOND, ticket.end - 2 * SECOND)
    return np.sort(inside + rng.integers(SECOND, size=len(due)))


def _times_by_volume(rng: np.random.Generator, ticket: Ticket, due: Floats, flows: list[Flow]) -> Ints:
    """Each child follows the print that makes it due. Those that the volume never calls for come after the end."""
    rate = RUNAWAY_PARTICIPATION if ticket.fault is Fault.OVER_PARTICIPATION else ticket.target_rate
    assert rate is not None
    time, size = np.concatenate([flow.between(ticket.start, ticket.end) for flow in flows], axis=1)
    order = np.argsort(time)
    trigger = np.searchsorted(np.cumsum(size[order]), due * ticket.quantity * (1 - rate) / rate)
    reaction = rng.integers(SECOND // 2, 6 * SECOND, len(due))
    return np.sort(np.append(time[order], ticket.end)[trigger] + reaction)


def _clear_of_bells(time: Ints, clock: Clock) -> Ints:
    day = clock.day(time)
    early, late = time < clock.starts[day] + _BELL_MARGIN, time > clock.ends[day] - _BELL_MARGIN
    return np.asarray(time + _BELL_MARGIN * early - _BELL_MARGIN * late)


def _continuous(rng: np.random.Generator, number: int, ticket: Ticket, time: Ints, quantity: Ints) -> Children:
    count = len(time)
    cross_rate = _CROSS_RATES[str(ticket.algo)] + ticket.broker.extra_cross_rate
    rest_rate = 1 - cross_rate - _MID_RATE
    style = rng.choice([REST, MID, CROSS], count, p=[rest_rate, _MID_RATE, cross_rate])
    outside_bps = np.zeros(count)
    if ticket.fault is Fault.OUTSIDE_QUOTE:
        middle = slice(count // 4, 3 * count // 4)
        style[middle], outside_bps[middle] = CROSS, OUTSIDE_QUOTE_BPS
    if ticket.fault is Fault.SCHEDULE_GAP:
        style[count // 3 :] = CROSS
    return Children(
        ticket=np.full(count, number),
        time=time,
        quantity=quantity,
        side=np.full(count, ticket.side),
        style=style,
        surprise=style - style.sum() / max(count, 1),
        seen=time - rng.integers(2 * MILLISECOND, 400 * MILLISECOND, count),
        leak_bps=np.full(count, ticket.broker.leak_bps),
        outside_bps=outside_bps,
    )


def _at_the_close(number: int, ticket: Ticket) -> Children:
    last_instant = ticket.end - 1
    row = (number, last_instant, ticket.auction_quantity, ticket.side, AUCTION, 0.0, last_instant, 0.0, 0.0)
    return Children._make(np.array([value]) for value in row)
