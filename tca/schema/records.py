"""The tables that a store keeps about its own contents."""

from tca.schema.column import Column, Table, Unit
from tca.schema.inputs import DATE, FILLS, PROVENANCE, SYMBOL

LOADS = Table(
    "loads",
    "One row for each file and table loaded. Rows read = loaded + duplicate.",
    (
        Column("load_id", Unit.COUNT, "Load", "The commit that the load made."),
        Column("loaded_at", Unit.TIME, "Loaded at", "When it ran."),
        Column("table_name", Unit.TEXT, "Table", "The table that the rows went into."),
        *(column for column in PROVENANCE if column.name != "source_line"),
        Column("rows_read", Unit.COUNT, "Read", "Rows in the file."),
        Column("rows_loaded", Unit.COUNT, "Loaded", "Rows that were new or changed."),
        Column("rows_duplicate", Unit.COUNT, "Duplicate", "Rows that the store already had."),
        Column("rows_replaced", Unit.COUNT, "Replaced", "Stored rows that a loaded one took the place of."),
    ),
)

SESSIONS = Table(
    "sessions",
    "Trading hours: one row for each market and trading date.",
    (
        Column("market", Unit.TEXT, "Market", "An exchange's MIC, FX or CRYPTO."),
        DATE,
        Column("time_zone", Unit.TEXT, "Time zone", "The market's zone."),
        Column("day_start", Unit.TIME, "Day start", "First instant of the trading date."),
        Column("open", Unit.TIME, "Open", "Start of regular hours."),
        Column("break_start", Unit.TIME, "Break start", "Start of the lunch break, if any."),
        Column("break_end", Unit.TIME, "Break end", "Its end."),
        Column("close", Unit.TIME, "Close", "End of regular hours."),
        Column("day_end", Unit.TIME, "Day end", "First instant of the next trading date."),
    ),
)

MARKET_DAYS = Table(
    "market_days",
    "One row for each symbol and date with prints: regular hours plus the auctions.",
    (
        DATE,
        SYMBOL,
        Column("volume", Unit.QUANTITY, "Volume", "Eligible volume."),
        Column("vwap", Unit.PRICE, "VWAP", "Eligible prints, weighted by size."),
        Column("volume_curve", Unit.CURVE, "Volume curve", "Opening auction, 78 equal parts of the day, closing one."),
    ),
)

FILL_GROUPS = Table(
    "fill_groups",
    "Which orders traded on which dates, so that fills are linked to orders without reading them all.",
    (
        *FILLS.pick("date", "order_id", "symbol", "side", "account"),
        Column("fills", Unit.COUNT, "Fills", "Number of fills in the group."),
        Column("first_fill", Unit.TIME, "First fill", "Time of the group's first fill."),
        Column("last_fill", Unit.TIME, "Last fill", "Time of its last."),
    ),
)

RECORD_TABLES = {table.name: table for table in (LOADS, SESSIONS, MARKET_DAYS)}
