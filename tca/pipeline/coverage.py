"""Which market data the orders lack."""

import datetime
import re
from collections.abc import Sequence

import polars as pl
from polars import col

from tca.schema import BARS, ORDER_TCA, QUOTES, SESSIONS, TRADES
from tca.store import Snapshot
from tca.store.ticks import tick_index

_MOST_NAMED = 8
# Bloomberg's country and sector, and Reuters' exchange codes. A lone A or B is a class of shares.
_VENDOR_SUFFIX = re.compile(r"( [A-Z]{2})? (EQUITY|CURNCY|COMDTY|INDEX)$| [A-Z]{2}$|\.(?![AB]$)[A-Z]{1,2}$")


def missing_market_data(snapshot: Snapshot, dates: Sequence[datetime.date] | None = None) -> pl.DataFrame:
    """`date`, `symbol`, the `missing` tables and how many `orders` need them, for the orders that start on `dates`."""
    orders = snapshot.read(ORDER_TCA, dates, ["date", "symbol", "market", "window_end", "market_source"])
    sessions = snapshot.read(SESSIONS, columns=["market", "date", "day_start"]).sort("day_start")
    orders = orders.filter(~col("market_source").is_in(["ticks", "log"])).sort("window_end")
    orders = orders.join_asof(
        sessions,
        left_on="window_end",
        right_on="day_start",
        by="market",
        allow_exact_matches=False,
        suffix="_last",
        check_sortedness=False,
    )
    days = orders.with_columns(date=pl.date_ranges("date", pl.max_horizontal("date", "date_last"))).explode("date")
    days = days.join(sessions, on=["market", "date"], how="semi")
    days = days.group_by("date", "symbol").agg(orders=pl.len().cast(pl.Int64))
    lacking = []
    for table in (TRADES, QUOTES):
        loaded = tick_index(snapshot, snapshot.files(table, days["date"].unique()))
        lacking.append(days.join(loaded, on=["date", "symbol"], how="anti").with_columns(missing=pl.lit(table.name)))
    missing = pl.concat(lacking).group_by("date", "symbol").agg(col("missing").str.join(" and "), col("orders").first())
    return missing.sort("date", "symbol")


def _stem(symbol: str) -> str:
    return re.sub("[^A-Z0-9]", "", _VENDOR_SUFFIX.sub("", symbol.upper()))


def coverage_notes(snapshot: Snapshot, dates: Sequence[datetime.date]) -> list[str]:
    """Name the symbols that were traded but are not in the market data, with any that look like them."""
    files = [file for table in (TRADES, QUOTES, BARS) for file in snapshot.files(table, dates)]
    on_tape = set(tick_index(snapshot, files)["symbol"])
    unmatched = sorted(set(snapshot.read(ORDER_TCA, dates, ["symbol"])["symbol"]) - on_tape)
    if not on_tape or not unmatched:
        return []
    more = f" and {len(unmatched) - _MOST_NAMED:,} more" if len(unmatched) > _MOST_NAMED else ""
    by_stem = {_stem(symbol): symbol for symbol in sorted(on_tape)}
    alike = [f'--alias "{symbol}={by_stem[_stem(symbol)]}"' for symbol in unmatched if _stem(symbol) in by_stem]
    hint = f" If they are spelled otherwise there: tca load {' '.join(alike[:_MOST_NAMED])}" if alike else ""
    return [f"The market data has no {', '.join(unmatched[:_MOST_NAMED])}{more}.{hint}"]
