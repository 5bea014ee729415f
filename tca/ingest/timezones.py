"""Names of time zones, and wall-clock times in them as UTC."""

import zoneinfo
from typing import Literal, cast

import polars as pl

from tca.schema import UTC_TIME

# No zone changes its clocks and changes them back within this many nanoseconds.
_WEEK = 7 * 86_400 * 10**9
Ambiguous = Literal["earliest", "latest", "null"]


def zone_names() -> list[str]:
    return sorted(zoneinfo.available_timezones())


def is_zone(name: str) -> bool:
    try:
        _convert(pl.Series([0]), name, "null")
    except pl.exceptions.PolarsError:
        return False
    return bool(name)


def to_utc(wall: pl.Series, zone: str | pl.Series, ambiguous: Ambiguous) -> pl.Series:
    """Wall-clock nanoseconds in one zone, or in a zone for each row, as UTC. Null where the clocks skipped."""
    if isinstance(zone, str):
        return _in_one_zone(wall, zone, ambiguous)
    by_zone = [_in_one_zone(wall.set(zone.ne_missing(z), None), z, ambiguous) for z in zone.drop_nulls().unique()]
    return pl.select(pl.coalesce(*by_zone, wall.clear(len(wall)).cast(UTC_TIME))).to_series()


def _in_one_zone(wall: pl.Series, zone: str, ambiguous: Ambiguous) -> pl.Series:
    # Most batches see no change of clocks, and one subtraction is far cheaper than a look-up for each row.
    ends = pl.Series([wall.min(), wall.max()], dtype=pl.Int64)
    first, last = ends - _convert(ends, zone, "null").to_physical()
    if first is not None and first == last and cast(int, ends[1] - ends[0]) < _WEEK:
        return (wall - cast(int, first)).cast(UTC_TIME)
    return _convert(wall, zone, ambiguous)


def _convert(wall: pl.Series, zone: str, ambiguous: Ambiguous) -> pl.Series:
    local = wall.cast(pl.Datetime("ns")).dt.replace_time_zone(zone, ambiguous=ambiguous, non_existent="null")
    return local.dt.convert_time_zone("UTC")
