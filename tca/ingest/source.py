"""The rows that one file or frame holds for one table."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator

import polars as pl

from tca.errors import InputError
from tca.ingest.archives import DiskFile
from tca.ingest.columns import HEADER_INTRO
from tca.ingest.options import Zones
from tca.ingest.readers.reader import BATCH_ROWS
from tca.schema import TICK_TABLES, Table


class Source(ABC):
    def __init__(self, table: Table, name: str, file: DiskFile | None) -> None:
        self.table, self.name, self._file = table, name, file
        self.notes: list[str] = []
        """What was assumed or skipped. Like the next three, it is complete once `batches` is exhausted."""
        self.left_out: Counter[str] = Counter()
        """The rows that are no rows of the table, by reason: not_a_trade, duplicate or superseded."""
        self.rejected: list[tuple[int | None, str]] = []
        """With `keep_going`, the line of each unreadable row and the reason. A whole file has no line."""
        self.markets: dict[str, str] = {}
        """The market of each symbol, where the format says; the key "" stands for all."""
        self.is_derived = False
        """Whether the rows were put together from rows that another source accounts for."""
        self.header_key: str | None = None
        """What a saved mapping is found by; None for a frame or a vendor's format."""

    @property
    def sha256(self) -> str | None:
        """The hash of the file, or of the archive that holds it, as it lies on disk; None for a frame."""
        return self._file.sha256 if self._file else None

    def batches(self, zones: Zones) -> Iterator[pl.DataFrame]:
        """The validated rows in file order, in at least one batch, which may be empty.

        Trades, quotes and bars come a few million rows at a time, with categorical symbols. Any other table comes
        whole, with `source_line`. A declared column that the file lacks is absent.
        """
        self.left_out.clear()
        self.rejected.clear()
        return _in_batches(self._validated(zones))

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    @abstractmethod
    def _validated(self, zones: Zones) -> Iterator[pl.DataFrame]:
        """At least one frame. Reading them fills in `left_out` and `rejected`."""

    def _no_rows(self) -> pl.DataFrame:
        rows = self.table.empty().select(column.name for column in self.table if column.required)
        if self.table in TICK_TABLES:
            return rows.cast({"symbol": pl.Categorical})
        return rows.with_columns(pl.Series("source_line", dtype=pl.Int64))


class RejectedFile(Source):
    """A file that fits nothing, kept on record as one rejected row."""

    def __init__(self, table: Table, name: str, file: DiskFile, error: InputError) -> None:
        super().__init__(table, name, file)
        # The reason is stored, and the first line of a stray file may hold anything, even a password.
        self._reason = f"{error.problem.partition(HEADER_INTRO)[0].strip()} {error.remedy}"

    def _validated(self, zones: Zones) -> Iterator[pl.DataFrame]:
        self.rejected.append((None, self._reason))
        yield self._no_rows()


def _in_batches(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    for frame in frames:
        waiting.append(frame)
        if sum(map(len, waiting)) >= BATCH_ROWS:
            yield pl.concat(waiting, how="diagonal", rechunk=False)
            waiting = []
    if waiting:
        yield pl.concat(waiting, how="diagonal", rechunk=False)
