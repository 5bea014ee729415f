"""Trading hours from exchange_calendars. The import is slow, so stores keep the result and analyses never come here."""

from datetime import date, timedelta
from difflib import get_close_matches
from functools import cache
from typing import Any

import polars as pl
from polars import col

from tca.errors import FillscopeError
from tca.schema import SESSIONS, UTC_TIME

DEFAULT_MARKET = "XNYS"
_NEW_YORK = "America/New_York"
# FX and crypto have no exchange: these calendars give their dates.
_ROUND_THE_CLOCK = {"FX": "24/5", "CRYPTO": "24/7"}
_ALIASES = {"24/7": "CRYPTO", "24/5": "FX", "US_FUTURES": "us_futures"}
_ROLLS_AT_OPEN = {"CMES", "IEPA", "us_futures"}
_LONGEST_CLOSURE = timedelta(days=45)


@cache
def canonical_market(name: str) -> str:
    """The name that a market's hours are kept under: XNAS and NYSE are both XNYS."""
    name = _ALIASES.get(name.upper(), name.upper())
    if name == DEFAULT_MARKET or name in _ROUND_THE_CLOCK:
        return name
    import exchange_calendars

    known = [*exchange_calendars.get_calendar_names(), *_ROUND_THE_CLOCK]
    if name not in known:
        guess = "".join(f" Did you mean {match}?" for match in get_close_matches(name, known, n=1))
        raise FillscopeError(f'"{name}" is not a market.{guess} Use an exchange\'s MIC, such as XLON, or FX or CRYPTO.')
    return str(exchange_calendars.resolve_alias(name))


@cache
def market_zone(market: str) -> str:
    if market in (DEFAULT_MARKET, "FX"):
        return _NEW_YORK
    return "UTC" if market == "CRYPTO" else str(_calendar_type(market).tz)


def _calendar_type(market: str) -> Any:
    from exchange_calendars.calendar_utils import global_calendar_dispatcher

    return global_calendar_dispatcher._calendar_factories[_ROUND_THE_CLOCK.get(market, market)]


def _local(hour: int, zone: str, days_on: int = 0) -> pl.Expr:
    clock = col("date").cast(pl.Datetime("ns")) + pl.duration(days=days_on, hours=hour, time_unit="ns")
    # Some zones move their clocks at midnight, which then does not exist; the day starts an hour later.
    zoned = (
        t.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        for t in (clock, clock + timedelta(hours=1))
    )
    return pl.coalesce(zoned).dt.convert_time_zone("UTC").cast(UTC_TIME)


def _day_end(market: str) -> pl.Expr:
    if market in _ROUND_THE_CLOCK:
        return col("close")
    if market in _ROLLS_AT_OPEN:
        return col("open").shift(-1)
    return _local(20, _NEW_YORK) if market == DEFAULT_MARKET else _local(0, market_zone(market), days_on=1)


@cache
def trading_hours(market: str, first_year: int, last_year: int) -> pl.DataFrame:
    """`SESSIONS` for whole years, or for as much of them as the exchange has published.

    Each trading date begins where the one before it ends, so weekends and holidays belong to the next one.
    """
    calendar_type = _calendar_type(market)
    first, last = date(first_year, 1, 1) - _LONGEST_CLOSURE, date(last_year, 12, 31) + _LONGEST_CLOSURE
    earliest, latest = calendar_type.bound_min(), calendar_type.bound_max()
    first, last = max(first, earliest.date()) if earliest else first, min(last, latest.date()) if latest else last
    if first >= last:
        return SESSIONS.empty()
    schedule = calendar_type(start=first, end=last).schedule
    hours = pl.DataFrame(
        {"date": schedule.index.to_numpy("datetime64[ns]")}
        | {name: schedule[name].to_numpy("datetime64[ns]") for name in ("open", "break_start", "break_end", "close")}
    ).with_columns(col("date").cast(pl.Date), pl.exclude("date").cast(UTC_TIME))
    if market == "FX":
        hours = hours.with_columns(open=_local(17, _NEW_YORK, days_on=-1), close=_local(17, _NEW_YORK))
    # On a half day some calendars leave the lunch break standing after the close.
    has_break = (col("open") < col("break_start")) & (col("break_end") < col("close"))
    hours = hours.with_columns(
        pl.when(has_break).then(col("break_start", "break_end")),
        market=pl.lit(market),
        time_zone=pl.lit(market_zone(market)),
        day_end=_day_end(market),
    ).with_columns(day_start=col("day_end").shift())
    return SESSIONS.conform(hours.drop_nulls(["day_start", "day_end"]))
