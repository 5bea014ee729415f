"""The whole sample desk."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sample_data.blotter import draw_tickets
from sample_data.brokers import broker_panel, broker_table
from sample_data.clock import last_sessions
from sample_data.market import draw_climate
from sample_data.planted import planted_table
from sample_data.schedules import schedule_table
from sample_data.stocks import draw_stocks, instrument_table
from sample_data.trading import trade_stock
from tca.schema import FILLS, INPUT_TABLES, INSTRUMENTS, ORDERS, QUOTES, SCHEDULE, TRADES, Table


@dataclass(frozen=True)
class Desk:
    """Synthetic input tables, and the truths that were planted in them."""

    orders: pl.DataFrame
    fills: pl.DataFrame
    trades: pl.DataFrame
    quotes: pl.DataFrame
    instruments: pl.DataFrame
    schedule: pl.DataFrame
    planted: pl.DataFrame
    """The bad executions: `order_id`, `kind` and `description`."""
    brokers: pl.DataFrame
    """`broker` and `extra_cost_bps`: its expected cost above the best broker's, on fills outside auctions."""

    def tables(self) -> dict[str, pl.DataFrame]:
        """The frames that can be loaded, by table name."""
        return {name: frame for name, frame in vars(self).items() if name in INPUT_TABLES}


def generate_desk(
    seed: int = 0,
    days: int = 25,
    symbols: int = 20,
    orders_per_day: int = 40,
    *,
    equal_brokers: bool = False,
    plant: bool = True,
) -> Desk:
    """An invented desk on the New York sessions up to 3 December 2024. The same arguments give the same frames.

    With `equal_brokers` every broker trades as the best one does. With `plant`, six orders are executed badly, three
    of them on the last day; each takes a symbol to itself for the day, so a very small desk gets fewer.
    """
    for name, value in {"days": days, "symbols": symbols, "orders_per_day": orders_per_day}.items():
        if value < 1:
            raise ValueError(f"{name} is {value}, but must be at least 1")
    rng = np.random.default_rng(seed)
    stocks = draw_stocks(rng, symbols)
    climate = draw_climate(rng, last_sessions(days))
    panel = broker_panel(equal_brokers)
    tickets = draw_tickets(rng, climate, stocks, list(panel.values()), orders_per_day, plant)

    parts = [
        trade_stock(rng, stock, [ticket for ticket in tickets if ticket.stock == number], climate)
        for number, stock in sorted(enumerate(stocks), key=lambda item: item[1].symbol)
    ]
    orders, fills, trades, quotes = (
        pl.concat(part[table.name] for part in parts) for table in (ORDERS, FILLS, TRADES, QUOTES)
    )
    spread_bps = np.average(
        [stocks[ticket.stock].spread_bps for ticket in tickets],
        weights=[stocks[ticket.stock].price * ticket.quantity for ticket in tickets],
    )
    return Desk(
        orders=_typed(orders.sort("order_id"), ORDERS),
        fills=_typed(_identified(fills, orders), FILLS),
        trades=_typed(trades, TRADES),
        quotes=_typed(quotes, QUOTES),
        instruments=_typed(instrument_table(stocks).sort("symbol"), INSTRUMENTS),
        schedule=_typed(schedule_table(tickets, climate), SCHEDULE),
        planted=planted_table(tickets),
        brokers=broker_table(panel, float(spread_bps)),
    )


def _identified(fills: pl.DataFrame, orders: pl.DataFrame) -> pl.DataFrame:
    """The fills in time order, numbered, with what they inherit from their orders."""
    return (
        fills.join(orders.select("order_id", "side", "broker", "account"), on="order_id", maintain_order="left")
        .sort("time", maintain_order=True)
        .with_columns(fill_id="F" + pl.int_range(1, pl.len() + 1).cast(pl.String).str.zfill(7))
    )


def _typed(frame: pl.DataFrame, table: Table) -> pl.DataFrame:
    """`frame`'s columns in the table's order and types, and then its extras."""
    declared = [pl.col(column.name).cast(column.dtype) for column in table if column.name in frame.columns]
    return frame.select(*declared, *table.extras(frame))
