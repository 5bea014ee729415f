"""Finds a file's decimal mark and order of dates from the cells that can be read in only one way."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TypeVar

import polars as pl

from tca.ingest.cells.context import Context
from tca.ingest.cells.dates import date_order_shown
from tca.ingest.cells.numbers import decimal_mark_shown
from tca.ingest.options import DateOrder, DecimalMark, ReadOptions
from tca.schema import Table, Unit

_Convention = TypeVar("_Convention")
_FIRST_ROWS = 10_000


def file_context(
    table: Table,
    options: ReadOptions,
    read_again: Callable[[], Iterable[pl.DataFrame]],
    note: Callable[[str], None],
    *,
    point_is_usual: bool,
) -> Context:
    """`read_again` gives the file's cells from its start, under our column names."""
    numbers = {column.name for column in table if column.dtype.is_numeric()}
    times = {column.name for column in table if column.unit is Unit.TIME}

    def columns(wanted: Callable[[str], bool]) -> Iterator[pl.DataFrame]:
        for cells in read_again():
            chosen = cells.select(name for name in cells.columns if wanted(name))
            yield from (chosen.head(_FIRST_ROWS), chosen.slice(_FIRST_ROWS))

    def search(
        wanted: Callable[[str], bool], shown: Callable[[pl.DataFrame], _Convention | None]
    ) -> _Convention | None:
        """The convention that the file shows first, however far down."""
        return next(filter(None, map(shown, columns(wanted))), None)

    @cache
    def decimal_mark() -> DecimalMark | None:
        mark = options.decimal or search(numbers.__contains__, decimal_mark_shown)
        if mark == "comma":
            note("Numbers were read with a decimal comma.")
        return mark

    @cache
    def date_order() -> DateOrder | None:
        order = options.date_order or search(lambda name: name in times or name.endswith("date"), date_order_shown)
        if order is not None:
            note(f"Dates were read with the {'day' if order == 'dmy' else 'month'} first.")
        return order

    return Context(options, decimal_mark, date_order, point_is_usual, note)
