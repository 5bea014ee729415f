"""Calendar dates in their many spellings, as days since 1970."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable

import polars as pl

from tca.ingest.cells.context import Context
from tca.ingest.cells.stamps import split_stamps
from tca.ingest.cells.text import map_distinct, read_text
from tca.ingest.checks import Checks
from tca.ingest.options import DateOrder

EPOCH = datetime.date(1970, 1, 1)
# Spelled out because the calendar module's names follow the machine's locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_MONTH_OF = {name.lower()[:size]: n for n, name in enumerate(_MONTHS, 1) for size in (3, 4, len(name))}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_THREE_PARTS = re.compile(r"(\d{1,4}|[a-z]+)\b[-/., ]+(\d{1,2}|[a-z]+)\b[-/., ]+(\d{1,4})\.?")
_ORDER_IN_WORDS = {"dmy": "day first", "mdy": "month first"}


def read_days(dates: pl.Series, context: Context, checks: Checks) -> pl.Series:
    """The days of text that holds a date and nothing else; null where it is no date."""
    day_first = map_distinct(dates, lambda cell: _day(cell, "dmy"), pl.Int64)
    month_first = map_distinct(dates, lambda cell: _day(cell, "mdy"), pl.Int64)
    differs = day_first.ne_missing(month_first)
    if not differs.any():
        return day_first
    order = context.date_order()
    flags = "--date-order dmy or --date-order mdy"
    if order is None:
        checks.refuse(differs, dates.name, lambda row: _both_readings(day_first[row]), f"Add {flags}.", needs_flag=True)
        return day_first
    days = day_first if order == "dmy" else month_first
    settled_by = "--date-order says" if context.options.date_order else "other rows have it"
    problem = f"{{value}} is not a date with the {_ORDER_IN_WORDS[order]}, as {settled_by}."
    checks.refuse(differs & days.is_null(), dates.name, problem, f"Use one order throughout, and name it with {flags}.")
    return days


def date_order_shown(columns: Iterable[pl.Series]) -> DateOrder | None:
    """The order of most of the dates that can be read in only one way."""
    votes: Counter[DateOrder] = Counter()
    for cells in columns:
        if not (cells.dtype.is_temporal() or cells.dtype.is_numeric()):
            dates = split_stamps(read_text(cells).unique(maintain_order=True))["date"]
            for date in dates.drop_nulls().unique(maintain_order=True):
                day_first, month_first = _day(date, "dmy"), _day(date, "mdy")
                if (day_first is None) != (month_first is None):
                    votes["dmy" if month_first is None else "mdy"] += 1
    return votes.most_common(1)[0][0] if votes else None


def _both_readings(day: int) -> str:
    date = EPOCH + datetime.timedelta(day)
    readings = f"{date.day} {_MONTHS[date.month - 1]} or {_MONTHS[date.day - 1]} {date.month}"
    return f"{{value}} could be {readings}, and no other row settles it."


def _day(cell: str, order: DateOrder) -> int | None:
    cell = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", _WEEKDAY.sub("", cell.lower()))
    cell = re.sub(r"(?<=\d)([a-z]+)(?=\d)", r" \1 ", cell)
    parts = _COMPACT.fullmatch(cell) or _THREE_PARTS.fullmatch(cell)
    if parts is None:
        return None
    first, second, third = parts.groups()
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif first.isalpha() or (order == "mdy" and second.isdigit()):
        year, month, day = third, first, second
    else:
        year, month, day = third, second, first
    if len(year) == 2:
        year = ("20" if year < "70" else "19") + year
    try:
        return (datetime.date(int(year), _MONTH_OF.get(month) or int(month), int(day)) - EPOCH).days
    except ValueError:
        return None
