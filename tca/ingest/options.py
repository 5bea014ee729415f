"""What the user and the store say about how to read a file."""

import datetime
import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tca.errors import InputError
from tca.ingest.timezones import is_zone, zone_names

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    """The flags of `tca load` that bear on reading. One load applies the same ones to all its files."""

    tz: str | None = None
    """The zone of times that have none. It beats the market's."""
    symbol: str | None = None
    """For a file with no symbol column."""
    date: datetime.date | None = None
    """For times of day with no date."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The file's name for a column, and ours."""
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    ambiguous_time: Literal["earliest", "latest"] | None = None
    """Which is meant of a clock hour that occurs twice."""

    def __post_init__(self) -> None:
        if self.tz is not None and not is_zone(self.tz):
            near = difflib.get_close_matches(self.tz.title(), zone_names(), n=1)
            remedy = f"Did you mean {near[0]}?" if near else "Give a name such as America/New_York or UTC."
            raise InputError("--tz", f'"{self.tz}" is not a time zone.', remedy)
        for flag, value, allowed in (
            ("--date-order", self.date_order, ("dmy", "mdy")),
            ("--decimal", self.decimal, ("point", "comma")),
            ("--ambiguous-time", self.ambiguous_time, ("earliest", "latest")),
        ):
            if value is not None and value not in allowed:
                raise InputError(flag, f'"{value}" is not one of its values.', f"Give {' or '.join(allowed)}.")


@dataclass(frozen=True)
class Zones:
    """The market's zone, for times that have none."""

    default: str
    by_symbol: Mapping[str, str] = field(default_factory=dict)
    by_order: Mapping[str, str] = field(default_factory=dict)
    """For schedules and amendments, which have no symbol."""
