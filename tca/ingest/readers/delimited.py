"""CSV and its kin.

Polars parses a block in which every line is one full row. It would pad a short row without a word and cannot
give line numbers, so any other block goes to the standard library's parser, which is slower and does both.
"""

import csv
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from tca.errors import InputError
from tca.ingest import limits
from tca.ingest.checks import Fault
from tca.ingest.readers.decoding import text_blocks
from tca.ingest.readers.header import find_header
from tca.ingest.readers.reader import Chunk, Reader, Wanted

BLOCK_BYTES = 16 * 2**20
_START_BYTES = 2**16


class DelimitedReader(Reader):
    path: Path

    def __init__(self, path: Path, name: str, is_column: Callable[[str], bool]) -> None:
        self.path, self.name = path, name
        with closing(text_blocks(path, name, _START_BYTES)) as blocks:
            header, titles = find_header(next(blocks, b""), name, is_column)
        self.header, self.header_line, self.skipped_rows = header.cells, header.line, len(titles)
        self._separator, self._first_line = header.separator, header.last_line + 1
        # Those who write decimal commas avoid the comma as a separator.
        self.point_is_usual = self._separator == ","
        self._text = {str(position): pl.String() for position in range(len(self.header))}
        if titles:
            self.notes = (f"The column names are on line {header.line}; the text above them was skipped.",)

    def chunks(self, wanted: Wanted) -> Iterator[Chunk]:
        schema = self._text | {str(position): dtype for position, dtype in wanted.items()}
        line, unfinished = self._first_line, b""
        for index, block in enumerate(_read_ahead(text_blocks(self.path, self.name, BLOCK_BYTES))):
            block = _skip_lines(block, line - 1) if index == 0 else unfinished + block
            cells = self._parse_regular(block, schema)
            if cells is None:
                chunk, line, unfinished = self._parse_by_row(block, line)
            else:
                chunk, line, unfinished = Chunk(cells, range(line, line + len(cells))), line + len(cells), b""
            if len(unfinished) > limits.LINE_BYTES:
                raise self._bad_quotes(line)
            yield chunk
        if unfinished:
            raise self._bad_quotes(line)

    def _parse_regular(self, block: bytes, schema: dict[str, pl.DataType]) -> pl.DataFrame | None:
        """The block's cells, or None unless each line is exactly one row."""
        quoted, newlines = b'"' in block, _count(block, "\n")
        if b"\r" in block and _count(block, "\r") != newlines:
            return None
        # Polars does not see a quote that follows a space.
        if quoted and (_count(block, '"') % 2 or b' "' in block):
            return None
        try:
            cells = pl.read_csv(block, has_header=False, separator=self._separator, schema=schema)
        except (pl.exceptions.PolarsError, OSError):
            return None if schema == self._text else self._parse_regular(block, dict(self._text))
        if len(cells) != newlines + (not block.endswith(b"\n")):
            return None
        if cells.to_series(-1).has_nulls() and not self._all_rows_are_full(block, cells, quoted):
            return None
        return cells

    def _all_rows_are_full(self, block: bytes, cells: pl.DataFrame, quoted: bool) -> bool:
        separators = _count(block, self._separator)
        if quoted:
            texts = (column.cast(pl.String) for column in cells if not column.dtype.is_numeric())
            separators -= sum(int(text.str.count_matches(self._separator, literal=True).sum()) for text in texts)
        return separators == cells.height * (cells.width - 1)

    def _parse_by_row(self, block: bytes, first_line: int) -> tuple[Chunk, int, bytes]:
        """The block's rows, the next line's number, and the start of a quoted cell that runs past the block."""
        lines = block.splitlines(keepends=True)
        reader = csv.reader(map(bytes.decode, lines), delimiter=self._separator, skipinitialspace=True, strict=True)
        rows, numbers, done = [], [], 0
        try:
            for row in reader:
                if any(map(str.strip, row)):
                    rows.append(row)
                    numbers.append(first_line + done)
                done = reader.line_num
        except csv.Error:
            if reader.line_num < len(lines):
                raise self._bad_quotes(first_line + done) from None
        return self._chunk(rows, numbers), first_line + done, b"".join(lines[done:])

    def _chunk(self, rows: list[list[str]], lines: list[int]) -> Chunk:
        width = len(self.header)
        ragged = pl.Series([len(row) != width for row in rows], dtype=pl.Boolean)
        fitted = [row if len(row) == width else (row + [""] * width)[:width] for row in rows]
        cells = pl.DataFrame(fitted, schema=self._text, orient="row").select(pl.all().replace("", None))
        fault = Fault(
            ragged,
            None,
            f"the row does not have the {width} cells that the column names on line {self.header_line} call for.",
            f"Complete or remove the row, and put quotes around any cell that holds {self._separator!r}.",
        )
        return Chunk(cells, pl.Series(lines, dtype=pl.Int64), (fault,) if ragged.any() else ())

    def _bad_quotes(self, line: int) -> InputError:
        problem = "a quoted cell is not closed, has text after its closing quote, or is too long."
        return InputError(self.name, problem, 'Close the quote, and write a quote inside a cell as "".', line=line)


def _read_ahead(blocks: Generator[bytes, None, None]) -> Iterator[bytes]:
    """Reading and unzipping use one core, so they run while the block before is parsed."""
    with closing(blocks), ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, b"")
        while block := coming.result():
            coming = pool.submit(next, blocks, b"")
            yield block


def _skip_lines(block: bytes, count: int) -> bytes:
    skipped = block[: 2 * _START_BYTES].splitlines(keepends=True)[:count]
    return block[sum(map(len, skipped)) :]


def _count(block: bytes, character: str) -> int:
    """Four times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))
