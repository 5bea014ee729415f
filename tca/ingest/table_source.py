"""A plain table of cells under a header: CSV, Parquet, a sheet or a frame."""

from collections.abc import Callable, Iterable, Iterator

import polars as pl

from tca.ingest.archives import DiskFile
from tca.ingest.columns import lay_out
from tca.ingest.conventions import file_context
from tca.ingest.formats.format import NOT_A_TRADE
from tca.ingest.lots import sizes_in_shares
from tca.ingest.options import ReadOptions, Zones
from tca.ingest.readers.reader import Chunk, Reader, Wanted, join_chunks
from tca.ingest.source import Source
from tca.ingest.validation import Validator
from tca.schema import QUOTES, TICK_TABLES, Table


class TableSource(Source):
    def __init__(self, reader: Reader, table: Table, options: ReadOptions, file: DiskFile | None) -> None:
        layout = lay_out(reader, table, options)
        super().__init__(table, reader.name, file)
        self.notes += [*reader.notes, *layout.notes]
        self._reader, self._positions, self._options = reader, layout.positions, options

    def _validated(self, zones: Zones) -> Iterator[pl.DataFrame]:
        reader = self._reader
        if self.table in TICK_TABLES:
            as_text = dict.fromkeys(self._positions.values(), pl.String())
            validator = self._validator(zones, lambda: reader.chunks(as_text))
            for rows in map(validator.validate, reader.chunks(self._tick_types())):
                if self.table is QUOTES:
                    names = [reader.header[position] for position in self._positions.values()]
                    rows = sizes_in_shares(rows, names, self._options.lot_size, self.note)
                yield rows
        else:
            whole = join_chunks(list(reader.chunks(dict.fromkeys(range(len(reader.header)), pl.String()))))
            yield self._validator(zones, lambda: [whole]).validate(whole)
        self.left_out += {NOT_A_TRADE: reader.skipped_rows}

    def _tick_types(self) -> Wanted:
        plain_numbers = self._reader.point_is_usual and self._options.decimal != "comma"
        types: dict[str, pl.DataType] = {
            column.name: pl.Float64() for column in self.table if plain_numbers and column.dtype.is_numeric()
        }
        types["symbol"] = pl.Categorical()
        return {position: types.get(name, pl.String()) for name, position in self._positions.items()}

    def _validator(self, zones: Zones, read_again: Callable[[], Iterable[Chunk]]) -> Validator:
        def named_cells() -> Iterator[pl.DataFrame]:
            for chunk in read_again():
                yield pl.DataFrame({name: chunk.written(position) for name, position in self._positions.items()})

        reader = self._reader
        context = file_context(self.table, self._options, named_cells, self.note, point_is_usual=reader.point_is_usual)
        return Validator(reader, self.table, self._positions, context, zones, self.left_out, self.rejected)
