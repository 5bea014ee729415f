"""How much of an order its algo means to have done by when."""

import numpy as np
import polars as pl

from sample_data.arrays import Floats, Ints
from sample_data.clock import MINUTE, SECOND
from sample_data.market import Climate
from sample_data.ticket import Ticket


def planned_progress(ticket: Ticket, climate: Climate) -> tuple[Ints, Floats]:
    """Each minute of a VWAP, IS or TWAP order, and the share of its continuous trading that is due by then."""
    times = np.arange(ticket.start, ticket.end + 1, MINUTE)
    elapsed = np.linspace(0, 1, len(times))
    if ticket.algo == "VWAP":
        volume = np.concatenate([[0], np.cumsum(climate.volume_curve[times[:-1] // MINUTE])])
        return times, volume / volume[-1]
    if ticket.algo == "IS":
        return times, 1 - np.sinh(ticket.urgency * (1 - elapsed)) / np.sinh(ticket.urgency)
    return times, elapsed


def schedule_table(tickets: list[Ticket], climate: Climate) -> pl.DataFrame:
    """A point a minute for the orders that carry their own schedule."""
    rows: list[tuple[str, int, float]] = []
    for ticket in tickets:
        if ticket.own_schedule:
            times, progress = planned_progress(ticket, climate)
            due = np.round(progress * (ticket.quantity - ticket.auction_quantity))
            if ticket.auction_quantity:
                times, due = np.append(times[:-1], [ticket.end - SECOND, ticket.end]), np.append(due, ticket.quantity)
            stamps = np.append(climate.clock.utc(times[:-1]), climate.clock.utc_of_end(times[-1:]))
            rows += [(ticket.order_id, *point) for point in zip(stamps.tolist(), due.tolist(), strict=True)]
    schema = {"order_id": pl.String, "time": pl.Int64, "scheduled_quantity": pl.Float64}
    return pl.DataFrame(rows, schema=schema, orient="row")
