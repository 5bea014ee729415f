"""Times of any type and spelling, as UTC nanoseconds."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

import polars as pl

from tca.ingest.cells.context import Context
from tca.ingest.cells.dates import EPOCH, read_days
from tca.ingest.cells.stamps import DAY, EPOCH_UNITS, SECOND, parse_uniform, split_stamps, split_uniform
from tca.ingest.cells.text import as_text, map_distinct, read_text
from tca.ingest.checks import Checks
from tca.ingest.timezones import is_zone, to_utc
from tca.schema import UTC_TIME

_DAYS_ALLOWED = (datetime.date(2201, 1, 1) - EPOCH).days
_FIRST_DAY = (datetime.date(1900, 1, 1) - EPOCH).days
_NANOSECONDS = {"ns": 1, "us": 1000, "ms": 10**6}
_OFFSET = re.compile(r"(?:Z|UTC|GMT)|(?:UTC|GMT)? ?([-+])(0?\d|1[0-4])(?::?([0-5]\d))?(?: UTC)?", re.IGNORECASE)
# People write EST all year, so these stand for the place. CST, IST and others name several places and are left out.
_PLACES = {
    **dict.fromkeys(("ET", "EST", "EDT"), "America/New_York"),
    **dict.fromkeys(("CET", "CEST"), "Europe/Paris"),
    **{"BST": "Europe/London", "JST": "Asia/Tokyo", "HKT": "Asia/Hong_Kong", "SGT": "Asia/Singapore"},
}
_WRITE_A_TIME = "Write it like 2024-03-14 09:30:00.123, with Z or an offset such as -04:00 if it has a zone."


@dataclass
class TimeReader:
    """Reads the time columns of one chunk."""

    context: Context
    checks: Checks
    market_zone: Callable[[], str | pl.Series]
    """The zone of all rows or of each; asked for only when a time has none."""
    dates_used: set[str] = field(default_factory=set)
    """The date columns that gave some time of day its date."""

    def read(self, cells: pl.Series, dates: pl.Series | None, *, is_end: bool) -> pl.Series:
        """`dates` date the cells that are times of day. In an end, a date alone means the end of that day."""
        if cells.dtype == pl.String:
            cells = parse_uniform(cells)
        if cells.dtype == pl.String:
            cells, dates = split_uniform(cells) or (cells, dates)
        if cells.dtype.is_integer():
            cells = _from_epoch(cells)
        if isinstance(cells.dtype, pl.Datetime):
            stamps = self._nanoseconds(cells, _NANOSECONDS[cells.dtype.time_unit])
            return stamps.cast(UTC_TIME) if cells.dtype.time_zone else self._in_market_zone(stamps)
        if cells.dtype == pl.Time or cells.dtype == pl.Duration:
            clock = cells.to_physical() if cells.dtype == pl.Time else cells.dt.total_nanoseconds()
            days = self._days_beside(dates, clock.is_not_null())
            return self._in_market_zone(self._wall(days.alias(cells.name), clock))
        return self._from_text(read_text(cells), dates, is_end)

    def read_dates(self, cells: pl.Series) -> pl.Series:
        """Calendar dates as written, whatever time of day or zone comes with them."""
        days = self._read_dates(cells, cells.is_not_null()).alias(cells.name)
        # Daily prices reach back before 1970, and a date cannot overflow as a time can.
        outside = (days < _FIRST_DAY) | (days >= _DAYS_ALLOWED)
        self.checks.refuse(outside, cells.name, "{value} is outside the years 1900 to 2200.", "Correct the year.")
        return days.set(outside.fill_null(False), None).cast(pl.Date)

    def _from_text(self, text: pl.Series, dates: pl.Series | None, is_end: bool) -> pl.Series:
        name = text.name
        date, counted, clock, zone = (part.alias(name) for part in split_stamps(text))
        days = read_days(date, self.context, self.checks).fill_null(counted)
        offset = map_distinct(zone, _offset, pl.Int64)
        place = map_distinct(zone.set(offset.is_not_null(), None), _place, pl.String)
        unread = (date.is_not_null() & days.is_null()) | (zone.is_not_null() & offset.is_null() & place.is_null())
        self.checks.refuse(unread, name, "{value} is not a time that can be read.", _WRITE_A_TIME)

        if is_end:
            clock = clock.set(clock.is_null() & days.is_not_null(), DAY - 1)
        remedy = "Give the date and the time, or name the column of times with --map."
        self.checks.refuse(clock.is_null() & days.is_not_null(), name, "{value} has no time of day.", remedy)
        undated = clock.is_not_null() & days.is_null() & date.is_null()
        if undated.any() or counted.is_not_null().any():
            beside = self._days_beside(dates, undated)
            # Seconds since midnight, and 93000123 for 09:30:00.123, look like Excel's days and epoch seconds.
            problem = "{value}, read as an Excel date or a count since 1970, is over a year from the date given for it."
            self.checks.refuse((counted - beside).abs() > 366, name, problem, "Write times of day like 09:30:00.123.")
            days = beside.zip_with(undated, days).alias(name)
        if (counted.is_not_null() & zone.is_null()).any():
            self.context.note("Times written as five-digit numbers were read as Excel dates.")

        wall = self._wall(days, clock)
        in_market = self._in_market_zone(wall.set(zone.is_not_null(), None))
        in_place = self._in_zone(wall.set(place.is_null(), None), place)
        return (wall - offset).cast(UTC_TIME).fill_null(in_market).fill_null(in_place)

    def _days_beside(self, dates: pl.Series | None, needed: pl.Series) -> pl.Series:
        """Each row's day from the date column, else from --date. Only the rows that need one can fail."""
        days = pl.Series(dtype=pl.Int64).clear(len(needed))
        if dates is not None:
            days = self._read_dates(dates, needed)
            if needed.any():
                self.dates_used.add(dates.name)
        if self.context.options.date is not None:
            days = days.fill_null(self.context.options.date.toordinal() - EPOCH.toordinal())
        remedy = "Add --date YYYY-MM-DD, or give the row a date in a column named date."
        problem = "{value} is a time of day with no date."
        self.checks.refuse(needed & days.is_null(), needed.name, problem, remedy, needs_flag=dates is None)
        return days

    def _read_dates(self, cells: pl.Series, needed: pl.Series) -> pl.Series:
        if cells.is_empty():
            return pl.Series(cells.name, dtype=pl.Int64)
        if cells.dtype == pl.Date or cells.dtype == pl.Datetime:
            return cells.dt.date().to_physical().cast(pl.Int64)
        # A column of dates has few values, so each is read once.
        cells = as_text(cells)
        distinct = cells.unique(maintain_order=True)
        own = Checks()
        parts = split_stamps(read_text(distinct))
        days = read_days(parts["date"].alias(cells.name), self.context, own).fill_null(parts["day"])
        unread = parts["date"].is_not_null() & days.is_null()
        own.refuse(unread, cells.name, "{value} has no date that can be read.", "Write dates like 2024-03-14.")
        index = cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True), return_dtype=pl.Int64)
        for fault in (fault.gather(index) for fault in own.faults):
            self.checks.refuse(
                fault.rows & needed, cells.name, fault.problem, fault.remedy, needs_flag=fault.needs_flag
            )
        return days.gather(index)

    def _wall(self, days: pl.Series, clock: pl.Series) -> pl.Series:
        return self._in_range(days, 1) * DAY + clock

    def _nanoseconds(self, cells: pl.Series, unit: int) -> pl.Series:
        counts = self._in_range(cells.to_physical(), DAY // unit)
        return counts if unit == 1 else counts * unit

    def _in_range(self, counts: pl.Series, per_day: int) -> pl.Series:
        """Counts since 1970, without those that are refused, which could overflow as nanoseconds."""
        low, high = cast(int, counts.min() or 0), cast(int, counts.max() or 0)
        if low >= 0 and high < _DAYS_ALLOWED * per_day:
            return counts
        outside = (counts < 0) | (counts >= _DAYS_ALLOWED * per_day)
        remedy = "Correct the year, or leave the cell empty if it stands for no time."
        self.checks.refuse(outside, counts.name, "{value} is outside the years 1970 to 2200.", remedy)
        return counts.set(outside.fill_null(False), None)

    def _in_market_zone(self, wall: pl.Series) -> pl.Series:
        if wall.null_count() == len(wall):
            return wall.cast(UTC_TIME)
        zone = self.context.options.tz or self.market_zone()
        for name in [zone] if isinstance(zone, str) else zone.filter(wall.is_not_null()).unique().sort():
            self.context.note(f"Times with no zone were read as {name}.")
        return self._in_zone(wall, zone)

    def _in_zone(self, wall: pl.Series, zone: str | pl.Series) -> pl.Series:
        times = to_utc(wall, zone, self.context.options.ambiguous_time or "null")
        if times.null_count() == wall.null_count():
            return times

        def in_zone(problem: str) -> Callable[[int], str]:
            return lambda row: problem.replace("{zone}", zone if isinstance(zone, str) else zone[row])

        lost = times.is_null() & wall.is_not_null()
        self.checks.refuse(
            lost & to_utc(wall, zone, "earliest").is_not_null(),
            wall.name,
            in_zone("{value} occurs twice in {zone}, as the clocks go back."),
            "Add --ambiguous-time earliest or --ambiguous-time latest, or write the times with their offsets.",
            needs_flag=True,
        )
        problem = in_zone("{value} does not exist in {zone}, as the clocks go forward.")
        self.checks.refuse(lost, wall.name, problem, "If the file's times are in another zone, name it with --tz.")
        return times


def _from_epoch(counts: pl.Series) -> pl.Series:
    """Counts since 1970 that all have one unit and are too long to be anything else, as datetimes; else unchanged."""
    low, high = str(counts.min()), str(counts.max())
    if low.isdigit() and len(low) == len(high) in (10, 13, 16, 19) and high < "9":
        return (counts.cast(pl.Int64) * EPOCH_UNITS[len(low)]).cast(UTC_TIME)
    return counts


def _offset(zone: str) -> int | None:
    found = _OFFSET.fullmatch(zone)
    if found is None:
        return None
    sign, hours, minutes = found.groups("0")
    return (int(hours) * 60 + int(minutes)) * 60 * SECOND * (-1 if sign == "-" else 1)


def _place(zone: str) -> str | None:
    return zone if "/" in zone and is_zone(zone) else _PLACES.get(zone.upper())
