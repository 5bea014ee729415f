"""Cuts the text of a time into its date, time of day and zone."""

import re

import polars as pl

from tca.ingest.cells.text import NO_VALUE

SECOND = 10**9
DAY = 86_400 * SECOND
_EXCEL_1970 = 25_569

_STAMP = (
    r"(?i)^(?:(?<date>.*?)(?: at |[ ,;_@TD-]+))??"
    r"(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,:](?<fraction>\d*))?)?"
    r" ?(?:(?<half>[AP])\.?M\b\.?)? ?(?<zone>.*)$"
)
# Times of day written without colons, and the same with them.
_WITHOUT_COLONS = {
    r"^((?:19|20|21)\d{6})(\d\d)(\d\d)(\d\d)(?:(\d{3})|[.,](\d+))?$": "${1} ${2}:${3}:${4}.${5}${6}",
    r"^((?:\d{4}-?\d\d-?\d\d[T ;,-])?)([012]\d)(\d\d)(\d\d)((?:[.,Z+ -].*)?)$": "${1}${2}:${3}:${4}${5}",
    r"^([^:]{8,}[ -])(\d{1,2})\.(\d\d)\.(\d\d)([^:]*)$": "${1}${2}:${3}:${4}${5}",
}
# Digits in a count since 1970, and its unit in nanoseconds. Together they reach from 1973 to beyond 2200.
EPOCH_UNITS = {9: SECOND, 10: SECOND, 12: 10**6, 13: 10**6, 15: 1000, 16: 1000, 18: 1, 19: 1}
_YEAR_FIRST = re.compile(r"\d{4}([-./]?)\d\d\1\d\d([ TD-])\d\d:\d\d:\d\d(?:\.\d+)?(Z|[-+]\d\d(?::?\d\d)?)?")
_CLOCK = re.compile(r"\d\d?:\d\d:\d\d(\.\d+)?")


def parse_uniform(text: pl.Series) -> pl.Series:
    """A column that a program wrote in one common way, as datetimes, times of day or integers; else unchanged.

    Ticks need this, as it is several times faster than `split_stamps`.
    """
    first = text.drop_nulls().first()
    if not isinstance(first, str):
        return text
    cell = pl.first()
    if stamp := _YEAR_FIRST.fullmatch(first):
        # Polars wraps a year that nanoseconds cannot hold into one that they can.
        low, high = text.to_frame().select(low=cell.min(), high=cell.max()).row(0)
        if low < "1970" or high >= "2201":
            return text
        mark, gap, zone = stamp.groups()
        layout = f"%Y{mark}%m{mark}%d{gap}%H:%M:%S%.f" + ("Z" if zone == "Z" else "%#z" if zone else "")
        parse = cell.str.to_datetime(layout, time_unit="ns", time_zone=zone and "UTC", strict=False, cache=False)
    elif _CLOCK.fullmatch(first):
        parse = _to_time(cell)
    elif first.isdigit() and len(first) in (10, 13, 16, 19):
        parse = cell.cast(pl.Int64, strict=False)
    else:
        return text
    parsed = text.to_frame().lazy().select(parse).collect().to_series()
    return parsed if parsed.null_count() == text.null_count() else text


def split_uniform(text: pl.Series) -> tuple[pl.Series, pl.Series] | None:
    """Times of day and the text of their dates, if every cell is like `14/03/2024 09:30:00`. For ticks too."""
    date, _, clock = str(text.drop_nulls().first()).partition(" ")
    if not (date and _CLOCK.fullmatch(clock)):
        return None
    halves = pl.first().str.splitn(" ", 2).struct
    dates, clocks = text.to_frame().lazy().select(halves[0], _to_time(halves[1])).collect()
    return (clocks.alias(text.name), dates.alias(text.name)) if clocks.null_count() == text.null_count() else None


def split_stamps(text: pl.Series) -> pl.DataFrame:
    """The parts of each cell, null where it has none.

    `date` and `zone` are text and `clock` is nanoseconds since midnight. A cell that is a number has `day`, in
    days since 1970, instead of `date`. A cell with no readable time of day is all `date`.
    """
    cell = pl.first().str.normalize("NFKC").str.replace_all(r"\s+", " ")
    # kdb+ and pandas write a time of day as a span of no days.
    cell = cell.str.replace(r"^0(D| days )", "")
    for compact, spaced in _WITHOUT_COLONS.items():
        cell = cell.str.replace(compact, spaced)
    cell_of = pl.col("cell")
    found = (
        text.to_frame()
        .lazy()
        .select(cell=cell)
        .select(pl.when(~cell_of.str.to_lowercase().is_in(NO_VALUE)).then(cell_of))
        .with_columns(
            stamp=cell_of.str.extract_groups(_STAMP),
            number=cell_of.str.extract_groups(r"^(?<whole>\d+)(?:[.,](?<part>\d+))?$"),
        )
        .unnest("stamp", "number")
        .with_columns(clock=_clock(), epoch=_epoch(), serial=_serial())
    )
    clock, epoch, serial = pl.col("clock"), pl.col("epoch"), pl.col("serial")
    is_excel_time = pl.col("part").is_not_null()
    return found.select(
        date=pl.when(clock.is_not_null()).then("date").when(epoch.is_null(), serial.is_null()).then(cell_of),
        day=pl.coalesce(epoch // DAY, pl.when(pl.col("whole") != "0").then(serial // DAY)),
        clock=pl.coalesce(clock, epoch % DAY, pl.when(is_excel_time).then(serial % DAY)),
        zone=pl.when(epoch.is_not_null())
        .then(pl.lit("Z"))
        .when(clock.is_not_null(), pl.col("zone") != "")
        .then("zone"),
    ).collect()


def _to_time(cell: pl.Expr) -> pl.Expr:
    return cell.str.to_time("%H:%M:%S%.f", strict=False, cache=False)


def _billionths(digits: str) -> pl.Expr:
    return pl.col(digits).str.head(9).str.pad_end(9, "0").cast(pl.Int64, strict=False).fill_null(0)


def _clock() -> pl.Expr:
    hour, minute, second = (pl.col(name).cast(pl.Int64, strict=False) for name in ("hour", "minute", "second"))
    half, second = pl.col("half").str.to_uppercase(), second.fill_null(0)
    hour = pl.when(half == "A", hour == 12).then(0).when(half == "P", hour < 12).then(hour + 12).otherwise(hour)
    clock = ((hour * 60 + minute) * 60 + second) * SECOND + _billionths("fraction")
    return pl.when(minute < 60, second <= 60, clock <= DAY, half.ne_missing("A") | (hour < 12)).then(clock)


def _epoch() -> pl.Expr:
    whole = pl.col("whole")
    unit = whole.str.len_bytes().replace_strict(EPOCH_UNITS, default=None, return_dtype=pl.Int64)
    count = whole.cast(pl.Int64, strict=False)
    fits = count < (2**63 - 1) // unit
    return pl.when(fits, ~whole.str.starts_with("0")).then(count * unit + _billionths("part") * unit // SECOND)


def _serial() -> pl.Expr:
    """Excel's days since 1900, or its fraction of a day, as nanoseconds. Its floats hold whole milliseconds."""
    whole = pl.col("whole")
    fraction = pl.concat_str(pl.lit("0."), pl.col("part").fill_null("0")).cast(pl.Float64, strict=False)
    clock = (fraction * 86_400_000).round().cast(pl.Int64) * 10**6
    days = pl.when(whole.str.len_bytes() == 5).then(whole.cast(pl.Int64, strict=False) - _EXCEL_1970)
    return pl.when(whole == "0", pl.col("part").is_not_null()).then(clock).otherwise(days * DAY + clock)
