"""How a column and a table are declared."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import polars as pl

UTC_TIME = pl.Datetime("ns", "UTC")


class Unit(Enum):
    """What a column measures, which settles its type and how it is shown."""

    TEXT = auto()
    DATE = auto()
    TIME = auto()
    BOOLEAN = auto()
    COUNT = auto()
    NUMBER = auto()
    QUANTITY = auto()
    PRICE = auto()
    MONEY = auto()
    BPS = auto()
    RATE = auto()
    SECONDS = auto()
    CURVE = auto()


_DTYPES: dict[Unit, pl.DataType] = {
    Unit.TEXT: pl.String(),
    Unit.DATE: pl.Date(),
    Unit.TIME: UTC_TIME,
    Unit.BOOLEAN: pl.Boolean(),
    Unit.COUNT: pl.Int64(),
    Unit.CURVE: pl.List(pl.Float64),
}


@dataclass(frozen=True)
class Column:
    """One declaration feeds the schema, tooltips, Excel formats and the docs."""

    name: str
    unit: Unit
    label: str
    meaning: str
    required: bool = False

    @property
    def dtype(self) -> pl.DataType:
        return _DTYPES.get(self.unit, pl.Float64())

    @property
    def good_sign(self) -> int:
        """+1 where positive is good, -1 where positive is bad, else 0. The name gives the sign."""
        if "_cost" in self.name or self.name in ("shortfall", "shortfall_bps", "fees"):
            return -1
        return int("price_improvement" in self.name or self.name.startswith("markout"))

    def meaning_here(self, meaning: str) -> "Column":
        """The same column in a table where it means something narrower."""
        return replace(self, meaning=meaning)


@dataclass(frozen=True)
class Table:
    """A named, ordered set of columns."""

    name: str
    meaning: str
    columns: tuple[Column, ...]
    keeps_extras: bool = False
    """Whether columns that are not declared here are kept, as text."""

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __contains__(self, name: str) -> bool:
        return name in self.schema

    def __getitem__(self, name: str) -> Column:
        return {column.name: column for column in self.columns}[name]

    @cached_property
    def schema(self) -> pl.Schema:
        return pl.Schema({column.name: column.dtype for column in self.columns})

    def pick(self, *names: str) -> tuple[Column, ...]:
        return tuple(self[name] for name in names)

    def extras(self, frame: pl.DataFrame) -> list[str]:
        """The user's own columns in `frame`."""
        return [name for name in frame.columns if name not in self]

    @cached_property
    def _no_rows(self) -> pl.DataFrame:
        return pl.DataFrame(schema=self.schema)

    def empty(self) -> pl.DataFrame:
        return self._no_rows.clone()

    def conform(self, frame: pl.DataFrame) -> pl.DataFrame:
        """`frame` with every declared column in order, null where it has none, and then its extras."""
        present = set(frame.columns)
        frame = frame.with_columns(pl.lit(None, c.dtype).alias(c.name) for c in self.columns if c.name not in present)
        return frame[[*self.schema, *(self.extras(frame) if self.keeps_extras else ())]]
