"""Every table and column, declared once."""

from tca.schema.column import UTC_TIME, Column, Table, Unit
from tca.schema.flags import FLAGS
from tca.schema.inputs import (
    AMENDMENTS,
    BARS,
    CORRECTIONS,
    DAILY_BARS,
    FILLS,
    FX_RATES,
    INPUT_TABLES,
    INSTRUMENTS,
    INTERVAL_LOG,
    ORDERS,
    QUOTES,
    SCHEDULE,
    SET_BY_LOAD,
    SPLITS,
    SYMBOL_MAP,
    TICK_TABLES,
    TRADES,
)
from tca.schema.records import (
    FILL_GROUPS,
    LOADS,
    MARKET_DAYS,
    RECORD_TABLES,
    REJECTED_ROWS,
    SAVED_MAPS,
    SESSIONS,
    received,
)
from tca.schema.results import BENCHMARK_PRICES, FILL_TCA, INTERVALS, MARKOUT_SECONDS, ORDER_TCA, RESULT_TABLES

TABLES = RESULT_TABLES | INPUT_TABLES | RECORD_TABLES
"""The tables that SQL sees."""

__all__ = [
    "AMENDMENTS",
    "BARS",
    "BENCHMARK_PRICES",
    "CORRECTIONS",
    "DAILY_BARS",
    "FILLS",
    "FILL_GROUPS",
    "FILL_TCA",
    "FLAGS",
    "FX_RATES",
    "INPUT_TABLES",
    "INSTRUMENTS",
    "INTERVALS",
    "INTERVAL_LOG",
    "LOADS",
    "MARKET_DAYS",
    "MARKOUT_SECONDS",
    "ORDERS",
    "ORDER_TCA",
    "QUOTES",
    "REJECTED_ROWS",
    "RESULT_TABLES",
    "SAVED_MAPS",
    "SCHEDULE",
    "SESSIONS",
    "SET_BY_LOAD",
    "SPLITS",
    "SYMBOL_MAP",
    "TABLES",
    "TICK_TABLES",
    "TRADES",
    "UTC_TIME",
    "Column",
    "Table",
    "Unit",
    "received",
]
