"""One file or frame, opened as one table."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import TypeVar

import polars as pl

from tca.errors import InputError
from tca.ingest.cells.context import Context
from tca.ingest.cells.dates import date_order_shown
from tca.ingest.cells.numbers import decimal_mark_shown
from tca.ingest.columns import check_map, lay_out
from tca.ingest.options import DateOrder, DecimalMark, ReadOptions, Zones
from tca.ingest.readers import Input, open_reader
from tca.ingest.readers.reader import BATCH_ROWS, Chunk, Reader, Wanted, join_chunks
from tca.ingest.recognition import recognise
from tca.ingest.spellings import known_keys, name_key
from tca.ingest.validation import TICK_TABLES, Validator
from tca.schema import INPUT_TABLES, Table, Unit

_Convention = TypeVar("_Convention")
_FIRST_ROWS = 10_000


def open_source(source: Input, table: str | None, options: ReadOptions) -> "Source":
    """Read the header of `source` and match it to `table`, or with None to the one table that it fits."""
    if table is not None and table not in INPUT_TABLES:
        raise InputError(table, "there is no such table.", f"Name one of {', '.join(INPUT_TABLES)}.")
    check_map(options)
    keys = known_keys() | set(map(name_key, options.columns))
    reader = open_reader(source, f"{table or 'input'} frame", lambda cell: name_key(cell) in keys)
    if table is None:
        table = recognise(reader, options).name
        if reader.path is None:
            reader.name = f"{table} frame"
    return Source(reader, INPUT_TABLES[table], options)


class Source:
    def __init__(self, reader: Reader, table: Table, options: ReadOptions) -> None:
        layout = lay_out(reader, table, options)
        self.table, self.name = table, reader.name
        self.notes: list[str] = [*reader.notes, *layout.notes]
        """What was assumed or skipped; complete once `batches` is exhausted."""
        self._reader, self._positions, self._options = reader, layout.positions, options

    @cached_property
    def sha256(self) -> str | None:
        """The hash of the file as it lies on disk; None for a frame."""
        if self._reader.path is None:
            return None
        with self._reader.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def batches(self, zones: Zones) -> Iterator[pl.DataFrame]:
        """The validated rows in file order, in at least one batch, which may be empty.

        Trades and quotes come a few million rows at a time, with categorical symbols. Any other table comes
        whole, with `source_line`. A declared column that the file lacks is absent.
        """
        if self.table.name not in TICK_TABLES:
            everything = dict.fromkeys(range(len(self._reader.header)), pl.String())
            whole = join_chunks(list(self._reader.chunks(everything)))
            yield self._validator(zones, lambda: [whole]).validate(whole)
            return
        as_text = dict.fromkeys(self._positions.values(), pl.String())
        validator = self._validator(zones, lambda: self._reader.chunks(as_text))
        yield from _in_batches(map(validator.validate, self._reader.chunks(self._tick_types())))

    def _tick_types(self) -> Wanted:
        plain_numbers = self._reader.point_is_usual and self._options.decimal != "comma"
        types: dict[str, pl.DataType] = {name: pl.Float64() for name in self._numbers() if plain_numbers}
        types["symbol"] = pl.Categorical()
        return {position: types.get(name, pl.String()) for name, position in self._positions.items()}

    def _numbers(self) -> list[str]:
        return [c.name for c in self.table if c.dtype.is_numeric() and c.name in self._positions]

    def _times(self) -> list[str]:
        return [n for n in self._positions if n not in self.table or self.table[n].unit in (Unit.TIME, Unit.DATE)]

    def _validator(self, zones: Zones, read_again: Callable[[], Iterable[Chunk]]) -> Validator:
        def search(names: list[str], shown: Callable[[pl.DataFrame], _Convention | None]) -> _Convention | None:
            """The convention that the file shows first, however far down."""
            for chunk in read_again():
                cells = chunk.cells.select(str(self._positions[name]) for name in names)
                if found := shown(cells.head(_FIRST_ROWS)) or shown(cells.slice(_FIRST_ROWS)):
                    return found
            return None

        @cache
        def decimal_mark() -> DecimalMark | None:
            mark = self._options.decimal or search(self._numbers(), decimal_mark_shown)
            if mark == "comma":
                self._note("Numbers were read with a decimal comma.")
            return mark

        @cache
        def date_order() -> DateOrder | None:
            order = self._options.date_order or search(self._times(), date_order_shown)
            if order is not None:
                self._note(f"Dates were read with the {'day' if order == 'dmy' else 'month'} first.")
            return order

        context = Context(self._options, decimal_mark, date_order, self._reader.point_is_usual, self._note)
        return Validator(self._reader, self.table, self._positions, context, zones)

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def _in_batches(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    for frame in frames:
        waiting.append(frame)
        if sum(map(len, waiting)) >= BATCH_ROWS:
            yield pl.concat(waiting, rechunk=False)
            waiting = []
    if waiting:
        yield pl.concat(waiting, rechunk=False)
