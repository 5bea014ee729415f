"""Every order of every day: ordinary, overnight and planted."""

from dataclasses import replace

import numpy as np

from sample_data.brokers import Broker
from sample_data.market import Climate
from sample_data.order_flow import OrderFlow
from sample_data.planted import PLOTS, planted_tickets
from sample_data.stocks import Stock
from sample_data.ticket import Ticket


def draw_tickets(
    rng: np.random.Generator, climate: Climate, stocks: list[Stock], brokers: list[Broker], per_day: int, plant: bool
) -> list[Ticket]:
    """`per_day` orders a day, numbered as they arrive."""
    dates = climate.clock.dates
    overnight_days = {day for day in (len(dates) // 3, len(dates) - 4) if 0 <= day < len(dates) - 1}
    overnight_stock = min(len(PLOTS), len(stocks) - 1)
    sides = rng.choice([-1, 1], (len(dates), len(stocks)))
    for day in sorted(overnight_days):
        sides[day + 1, overnight_stock] = sides[day, overnight_stock]
    flow = OrderFlow(rng, climate, stocks, brokers, sides)

    tickets = []
    for day, date in enumerate(dates):
        today = planted_tickets(flow, day, per_day) if plant else []
        # A planted order bends its stock's price, which would make outliers of ordinary orders there.
        free = sorted(set(range(len(stocks))) - {ticket.stock for ticket in today})
        if day in overnight_days and len(today) < per_day:
            today.append(flow.overnight(day, overnight_stock))
        today += flow.day(day, per_day - len(today), free)
        today.sort(key=lambda ticket: ticket.start - ticket.notice)
        tickets += [replace(ticket, order_id=f"ORD-{date:%y%m%d}-{n:03}") for n, ticket in enumerate(today, 1)]
    return tickets
