"""One table of a file in a vendor's format."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from tca.ingest.archives import DiskFile
from tca.ingest.checks import Fault
from tca.ingest.columns import missing_columns, missing_error
from tca.ingest.conventions import file_context
from tca.ingest.formats.format import Part
from tca.ingest.options import ReadOptions, Zones
from tca.ingest.readers.frames import FrameReader
from tca.ingest.readers.reader import Chunk
from tca.ingest.source import Source
from tca.ingest.spellings import readable_columns
from tca.ingest.validation import Validator
from tca.schema import INPUT_TABLES, TICK_TABLES


class PartSource(Source):
    def __init__(self, part: Part, name: str, options: ReadOptions, file: DiskFile) -> None:
        super().__init__(INPUT_TABLES[part.table], name, file)
        self.notes += part.notes
        self.is_derived, self.markets = part.is_derived, part.markets
        self._part, self._options = part, replace(options, tz=options.tz or part.zone)

    def _validated(self, zones: Zones) -> Iterator[pl.DataFrame]:
        frames = (frame for frame in self._part.chunks() if len(frame))
        read_again = self._part.chunks
        if self.table not in TICK_TABLES:
            pieces = list(frames)
            whole = [pl.concat(pieces, how="diagonal_relaxed")] if pieces else []
            frames, read_again = (frame for frame in whole), lambda: iter(whole)
        # --decimal comma is meant for the load's other files, unless this one has commas of its own.
        context = file_context(
            self.table, replace(self._options, decimal=None), read_again, self.note, point_is_usual=True
        )
        flagged = file_context(self.table, self._options, read_again, self.note, point_is_usual=True)
        is_empty = True
        for frame in frames:
            reader, positions, chunk = self._cut(frame)
            chosen = flagged if self._options.decimal and self._has_commas(frame) else context
            yield Validator(reader, self.table, positions, chosen, zones, self.left_out, self.rejected).validate(chunk)
            is_empty = False
        if is_empty:
            yield self._no_rows()
        self.left_out += self._part.left_out
        self.markets = self._part.markets
        for note in self._part.notes:
            self.note(note)

    def _has_commas(self, frame: pl.DataFrame) -> bool:
        numbers = (frame[c.name] for c in self.table if c.dtype.is_numeric() and c.name in frame)
        return any(cells.dtype == pl.String and cells.str.contains(",").any() for cells in numbers)

    def _cut(self, frame: pl.DataFrame) -> tuple[FrameReader, dict[str, int], Chunk]:
        cells = frame.drop("source_line", "problem", strict=False)
        reader = FrameReader(cells, self.name)
        positions = {name: i for i, name in enumerate(cells.columns) if name in readable_columns(self.table.name)}
        if missing := missing_columns(positions, self.table, self._options):
            raise missing_error(reader, self.table, missing)
        faults = []
        if "problem" in frame and frame["problem"].null_count() < len(frame):
            problems = frame["problem"].cast(pl.String)
            faults.append(Fault(problems.is_not_null(), None, lambda row: problems[row], "Correct or remove the row."))
        lines = frame["source_line"].cast(pl.Int64) if "source_line" in frame else range(1, len(frame) + 1)
        by_position = cells.rename({name: str(position) for position, name in enumerate(cells.columns)})
        return reader, positions, Chunk(by_position, lines, tuple(faults), has_furniture=False)
