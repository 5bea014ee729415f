"""The sheets of Excel workbooks."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from tca.errors import InputError
from tca.ingest import limits
from tca.ingest.cells.text import as_text
from tca.ingest.readers.header import LINES_SEARCHED, Row, choose_header
from tca.ingest.readers.reader import Chunk, Reader, Wanted

ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_LAST_COLUMN = re.compile(rb'<dimension ref="\w+:([A-Z]+)')
# Excel holds a time of day as a time on its day zero, and a date as its midnight.
_DAY_ZERO = r"^(?:1899-12-3[01]|1904-01-01) (\d\d:)"
_STAMP = r"^\d{4}-\d\d-\d\d \d\d:"
_MIDNIGHT = " 00:00:00"
_DAMAGE = (OSError, EOFError, zlib.error, RuntimeError, NotImplementedError, ValueError)


class SheetReader(Reader):
    def __init__(self, path: Path, name: str, sheet: Chunk, is_column: Callable[[str], bool]) -> None:
        self.path, self.name = path, name
        first_rows = enumerate(sheet.cells.head(LINES_SEARCHED).fill_null("").iter_rows(), 1)
        rows = [Row([" ".join(cell.split()) for cell in row], "", line, line) for line, row in first_rows]
        rows = [row for row in rows if any(row.cells)] or rows
        header, titles = choose_header(rows, name, is_column)
        self.header, self.header_line, self.skipped_rows = header.cells, header.line, len(titles)
        if titles:
            self.notes = (f"The column names are on row {header.line}; the text above them was skipped.",)
        below = sheet.without(sheet.line_numbers() <= header.line)
        self._chunk = replace(below, cells=pl.DataFrame([_plain_times(column) for column in below.cells]))

    def chunks(self, wanted: Wanted) -> Iterator[Chunk]:
        yield self._chunk


def is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return any(name.startswith("xl/workbook.") for name in archive.namelist())


def read_sheets(path: Path, name: str, only: str | None, is_column: Callable[[str], bool]) -> list[SheetReader]:
    """The sheets that hold anything, or the one named `only`."""
    import fastexcel

    try:
        _check_size(path, name)
        book = fastexcel.read_excel(path.read_bytes())
        titles = [title for title in book.sheet_names if only is None or title.casefold() == only.casefold()]
        if only is not None and not titles:
            remedy = f"Give --sheet one of: {', '.join(book.sheet_names)}."
            raise InputError(name, f'there is no sheet "{only}".', remedy)
        sheets = {}
        for title in titles:
            # With skip_rows, empty rows at the top are kept, and so row numbers are true.
            read = partial(book.load_sheet, title, header_row=None, skip_rows=0)
            text = read(dtypes="string")
            limits.check_columns(name, text.width)
            if text.width and text.height:
                floats, truths = read(dtypes="float").to_polars(), read(dtypes="boolean").to_polars()
                sheets[title] = _with_numbers(text.to_polars(), floats, truths)
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError, zipfile.BadZipFile, *_DAMAGE) as error:
        cause = str(error).partition("\n")[0]
        problem = f"the Excel workbook is damaged or needs a password ({cause})."
        raise InputError(name, problem, "Save it again without a password, or save the sheet as CSV.") from None
    if not sheets:
        raise InputError(name, "the workbook is empty.", "Export it again.")
    return [SheetReader(path, f"{name}[{title}]", cells, is_column) for title, cells in sheets.items()]


def _check_size(path: Path, name: str) -> None:
    """A sheet is read into memory as a full rectangle, so its size is checked first."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        limits.check_members(name, len(members))
        limits.check_expansion(name, path.stat().st_size, sum(member.file_size for member in members))
        for member in (member for member in members if member.filename.startswith("xl/worksheets/")):
            with archive.open(member) as sheet:
                if last := _LAST_COLUMN.search(sheet.read(4096)):
                    limits.check_columns(name, sum((c - 64) * 26**i for i, c in enumerate(reversed(last[1]))))


def _with_numbers(text: pl.DataFrame, floats: pl.DataFrame, truths: pl.DataFrame) -> Chunk:
    """The same cells read in three ways. Text has no truth value, which tells the number 1.5 from the text 1.5."""
    cells, numbers = {}, {}
    for position, (written, value, truth) in enumerate(zip(text, floats, truths, strict=True)):
        exact = value.set(truth.is_null() | written.is_in(["true", "false"]).fill_null(True), None)
        # Excel keeps 15 digits. Written as Excel shows it, a longer number cannot pass for an exact identifier.
        rounded = exact.set((exact.abs() < 1e15).fill_null(True), None)
        shown = pl.Series([None if number is None else f"{number:.14E}" for number in rounded], dtype=pl.String)
        cells[str(position)], numbers[str(position)] = shown.fill_null(as_text(exact)).fill_null(written), exact
    return Chunk(pl.DataFrame(cells), range(1, len(text) + 1), numbers=pl.DataFrame(numbers))


def _plain_times(cells: pl.Series) -> pl.Series:
    cells = cells.str.replace(_DAY_ZERO, "$1")
    stamps = cells.filter(cells.str.contains(_STAMP))
    return cells.str.strip_suffix(_MIDNIGHT) if stamps.str.ends_with(_MIDNIGHT).all() else cells
