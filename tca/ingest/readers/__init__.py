"""One reader for each kind of table file, chosen by what the file holds and not by its name."""

from collections.abc import Callable

from tca.errors import InputError
from tca.ingest.formats.format import InputFile
from tca.ingest.readers.delimited import DelimitedReader
from tca.ingest.readers.excel import OLD_EXCEL, ZIP, read_sheets
from tca.ingest.readers.parquet import ParquetReader
from tca.ingest.readers.reader import Reader

_PARQUET = b"PAR1"
_NOT_READ = {
    b"%PDF-": ("a PDF document", "Export the data as CSV, Excel or Parquet."),
    **dict.fromkeys(
        (b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!"),
        ("an archive of a kind that is not read", "Unpack it, or pack it with gzip, zip or zstd."),
    ),
}


def is_delimited(file: InputFile) -> bool:
    return not file.head.startswith((_PARQUET, ZIP, OLD_EXCEL))


def open_readers(file: InputFile, sheet: str | None, is_column: Callable[[str], bool]) -> list[Reader]:
    """One reader, or one for each sheet. `is_column` knows a column's name, by which a header is told from a title."""
    if not file.head:
        raise InputError(file.name, "the file is empty.", "Export it again.")
    if file.head.startswith(_PARQUET):
        return [ParquetReader(file.path, file.name)]
    if not is_delimited(file):
        return [*read_sheets(file.path, file.name, sheet, is_column)]
    for magic, (kind, remedy) in _NOT_READ.items():
        if file.head.startswith(magic):
            raise InputError(file.name, f"the file is {kind}.", remedy)
    if file.head[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(file.name, "the file is a tar archive.", "Unpack it and load the folder.")
    if file.name.lower().endswith((".parquet", ".pq")):
        problem = "the file is not Parquet, though named so."
        raise InputError(file.name, problem, "Export it again, or correct its name.")
    return [DelimitedReader(file.path, file.name, is_column)]
