"""Writes tickets up as rows of the orders table, once their prices are known."""

import math

import numpy as np
import polars as pl

from sample_data.book import Book
from sample_data.clock import MINUTE, SECOND, Clock
from sample_data.stocks import BPS, TICKS_PER_DOLLAR
from sample_data.ticket import Fault, Ticket
from tca.schema import ORDERS

_TRADERS = ("T1", "T2", "T3", "T4")
_STRATEGY_OF_ACCOUNT = {
    "FUND-A": "Growth",
    "FUND-B": "Value",
    "FUND-C": "Momentum",
    "PENSION-1": "Index",
    "PENSION-2": "Value",
}
_SCHEMA = {
    name: pl.Int64() if name.endswith("_time") else ORDERS.schema.get(name, pl.String())
    for name in (
        *("order_id", "side", "quantity", "arrival_time", "start_time", "end_time", "done_time", "decision_time"),
        *("limit_price", "order_type", "time_in_force", "algo", "target_rate", "broker", "trader", "account"),
        "strategy",
    )
}


def order_frame(
    rng: np.random.Generator, tickets: list[Ticket], clock: Clock, book: Book, quotes: pl.DataFrame, fills: pl.DataFrame
) -> pl.DataFrame:
    """One stock's orders. The decision price is the mid that stood at the decision."""
    fill_ticks = {key[0]: rows["price"].to_numpy() * TICKS_PER_DOLLAR for key, rows in fills.group_by("order_id")}
    rows = []
    for ticket in tickets:
        paid = fill_ticks.get(ticket.order_id)
        worst_fill = -math.inf if paid is None else float((ticket.side * paid).max())
        rows.append(_terms(rng, ticket, _limit_price(ticket, book, worst_fill)) | _times(rng, ticket, clock))
    orders = pl.DataFrame(rows, schema=_SCHEMA)
    quoted = quotes[quotes["time"].search_sorted(orders["decision_time"], side="right") - 1]
    return orders.with_columns(decision_price=((quoted["bid"] + quoted["ask"]) / 2).round(3))


def _terms(rng: np.random.Generator, ticket: Ticket, limit_price: float | None) -> dict[str, object]:
    account = list(_STRATEGY_OF_ACCOUNT)[rng.integers(len(_STRATEGY_OF_ACCOUNT))]
    return {
        "order_id": ticket.order_id,
        "side": "buy" if ticket.side > 0 else "sell",
        "quantity": float(ticket.quantity),
        "limit_price": limit_price,
        "order_type": "MOC" if ticket.algo == "Close" else "market" if limit_price is None else "limit",
        "algo": ticket.algo,
        "target_rate": ticket.target_rate,
        "broker": ticket.broker.name,
        "trader": _TRADERS[rng.integers(len(_TRADERS))],
        "account": account,
        "strategy": _STRATEGY_OF_ACCOUNT[account],
    }


def _times(rng: np.random.Generator, ticket: Ticket, clock: Clock) -> dict[str, object]:
    start = clock.utc(np.array([ticket.start])).item()
    end, stop = clock.utc_of_end(np.array([ticket.end, ticket.stop])).tolist()
    arrival = start - ticket.notice
    first_day, last_day = clock.day(np.array([ticket.start, ticket.end - 1]))
    on_arrival = ticket.algo == "Close" or ticket.start in clock.starts
    return {
        "arrival_time": arrival,
        "start_time": None if on_arrival else start,
        "end_time": end,
        "done_time": None if ticket.cancelled is None else stop,
        "decision_time": arrival - int(rng.integers(15 * SECOND, 5 * MINUTE)),
        "time_in_force": "day" if first_day == last_day else "GTC",
    }


def _limit_price(ticket: Ticket, book: Book, worst_fill: float) -> float | None:
    """Works in ticks times the side, so that higher is worse for buys and sells alike."""
    first, last = book.before(np.array([ticket.start + 1, ticket.stop + 1]))
    near_touch = ticket.side * (book.bid if ticket.side > 0 else book.ask)[first : last + 1]
    if ticket.algo is None:
        limit: int = math.floor(near_touch.min() - abs(near_touch[0]) * 5 * BPS)
    elif ticket.limit_bps is None:
        return None
    else:
        limit = round(near_touch[0] + abs(near_touch[0]) * ticket.limit_bps * BPS)
        if ticket.fault is not Fault.LIMIT_BREACH:
            # The order was pulled on the price without its own impact, so the limit makes room for that.
            limit = math.ceil(round(max(limit, worst_fill), 1))
    return abs(limit) / TICKS_PER_DOLLAR
