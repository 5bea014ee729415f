"""What a vendor's format provides. Its rows then go through the same validation as any table's."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from tca.ingest.options import ReadOptions

NOT_A_TRADE, DUPLICATE, SUPERSEDED = "not_a_trade", "duplicate", "superseded"


@dataclass(frozen=True)
class InputFile:
    """A file, or a member of an archive, unpacked and ready to read."""

    name: str
    """As messages show it, folders included: `ticks/ibm/20131008_trade.zip/20131008_ibm_Trade_Tick.csv`."""
    path: Path
    head: bytes
    """Its first 64 KiB."""

    @property
    def encoding(self) -> str:
        """For formats that programs write, which are UTF-8 unless they begin by saying otherwise."""
        return "utf_16" if self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf_8_sig"

    @property
    def head_text(self) -> str:
        return self.head.decode(self.encoding, "replace")


@dataclass
class Part:
    """The rows that one file holds for one table."""

    table: str
    chunks: Callable[[], Iterator[pl.DataFrame]]
    """Rows under our column names, typed or still text, with `source_line`. It may be called more than once.

    A row whose `problem` column is not null is unreadable, for the reason given there.
    """
    left_out: Counter[str] = field(default_factory=Counter)
    """The file's rows that are in no part, by reason; right once `chunks` has been read to its end."""
    is_derived: bool = False
    """Whether the rows were put together from rows that another part accounts for, as FIX orders are."""
    zone: str | None = None
    """The zone of times that have none, where the format fixes it."""
    markets: dict[str, str] = field(default_factory=dict)
    """The market of each symbol, where the format says; the key "" stands for all."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Format:
    name: str
    matches: Callable[[InputFile], bool]
    read: Callable[[InputFile, ReadOptions], list[Part]]
