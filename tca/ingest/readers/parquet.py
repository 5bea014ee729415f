"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from tca.errors import InputError
from tca.ingest.readers.frames import select_wanted
from tca.ingest.readers.reader import BATCH_ROWS, Chunk, Reader, Wanted


class ParquetReader(Reader):
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self._scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        with self._refusing_damage():
            self.header = self._scan.collect_schema().names()

    def chunks(self, wanted: Wanted) -> Iterator[Chunk]:
        with self._refusing_damage():
            height = self._scan.select(pl.len()).collect().item()
        for start in range(0, max(height, 1), BATCH_ROWS):
            with self._refusing_damage():
                cells = select_wanted(self._scan.slice(start, BATCH_ROWS), wanted).collect()
            yield Chunk(cells, range(start + 1, start + 1 + len(cells)))

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            cause = str(error).partition("\n")[0]
            problem = f"the Parquet file is damaged or cut short ({cause})."
            raise InputError(self.name, problem, "Copy or export it again.") from None
