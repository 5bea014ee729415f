"""The bad executions that the analysis ought to find."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from sample_data.brokers import WORST
from sample_data.clock import MINUTE, SECOND
from sample_data.market import Market
from sample_data.order_flow import OrderFlow
from sample_data.stocks import BPS
from sample_data.ticket import Fault, Ticket

OUTSIDE_QUOTE_BPS = 45
OVERFILL_RATE = 0.2
RUNAWAY_PARTICIPATION = 0.3
_FADE_SECONDS = 1800


@dataclass(frozen=True)
class Plot:
    fault: Fault
    when: float
    """0 is the first day and 1 the last."""
    algo: str
    minutes: tuple[int, int]
    """Start and end after the open, early enough for a half day."""
    participation: float
    adverse_move_bps: float
    """How far the price goes against the order while it is worked, so that the fault costs money."""
    description: str


PLOTS = (
    Plot(
        Fault.SCHEDULE_GAP, 1, "VWAP", (60, 180), 0.13, 130,
        "Fell far behind its schedule while the price ran away, then rushed to finish.",
    ),
    Plot(
        Fault.COST_OUTLIER, 1, "IS", (130, 190), 0.2, 290,
        "The order leaked: the price ran far ahead of it, and came part of the way back once it was done.",
    ),
    Plot(
        Fault.OUTSIDE_QUOTE, 1, "TWAP", (35, 140), 0.14, 20,
        f"The middle half of its fills were priced {OUTSIDE_QUOTE_BPS} bps outside the quote.",
    ),
    Plot(
        Fault.LIMIT_BREACH, 0.8, "VWAP", (45, 165), 0.12, 140,
        "Kept trading after the price had passed its limit.",
    ),
    Plot(
        Fault.OVER_PARTICIPATION, 0.55, "POV", (90, 140), RUNAWAY_PARTICIPATION, 60,
        f"Took about {RUNAWAY_PARTICIPATION:.0%} of the volume against a target of 5%.",
    ),
    Plot(
        Fault.OVERFILL, 0.3, "TWAP", (75, 175), 0.14, 60,
        f"Filled {OVERFILL_RATE:.0%} more than was ordered.",
    ),
)  # fmt: skip
_PLOT_OF = {plot.fault: plot for plot in PLOTS}


def planted_tickets(flow: OrderFlow, day: int, room: int) -> list[Ticket]:
    """The day's bad orders, at most `room`, each in a liquid stock of its own. The last stock is never used."""
    clock = flow.climate.clock
    stocks = min(len(PLOTS), len(flow.stocks) - 1)
    plots = [plot for plot in PLOTS if round(plot.when * (len(clock.dates) - 1)) == day][: min(room, stocks)]
    tickets = []
    for place, plot in enumerate(plots):
        start, end = (int(clock.starts[day]) + minute * MINUTE for minute in plot.minutes)
        ticket = flow.ticket(day, (PLOTS.index(plots[0]) + place) % stocks, plot.algo, start, end, plot.participation)
        if plot.fault is Fault.COST_OUTLIER:
            # With any other broker, this one order could upset the planted ranking.
            ticket = replace(ticket, broker=next(broker for broker in flow.brokers if broker.name == WORST.name))
        target_rate = 0.05 if plot.algo == "POV" else None
        limit_bps = 25 if plot.fault is Fault.LIMIT_BREACH else None
        tickets.append(replace(ticket, fault=plot.fault, target_rate=target_rate, limit_bps=limit_bps))
    return tickets


def with_adverse_move(market: Market, ticket: Ticket) -> Market:
    """`market`, bent so that it moves against a planted order by the plot's amount. Half of the move fades later."""
    if ticket.fault is None:
        return market
    first, last = ticket.start // SECOND, ticket.end // SECOND
    move = ticket.side * _PLOT_OF[ticket.fault].adverse_move_bps * BPS
    chance = market.log_mid[first:last] - market.log_mid[first]
    chance_move = chance[-1]
    progress = np.linspace(0, 1, last - first)
    # A big move is a rough one: with its everyday noise alone, the price would look drawn with a ruler.
    roughness = max(abs(move) / market.stock.volatility, 1)
    log_mid = market.log_mid.copy()
    log_mid[first:last] += move * progress**0.7 + roughness * (chance - chance_move * progress) - chance
    log_mid[last:] += move * (1 + np.exp(-np.arange(len(log_mid) - last) / _FADE_SECONDS)) / 2 - chance_move
    return replace(market, log_mid=log_mid)


def planted_table(tickets: list[Ticket]) -> pl.DataFrame:
    rows = [(t.order_id, t.fault.value, _PLOT_OF[t.fault].description) for t in tickets if t.fault]
    return pl.DataFrame(rows, schema=dict.fromkeys(("order_id", "kind", "description"), pl.String), orient="row")
