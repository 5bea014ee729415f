"""One reader for each format, chosen by what the input holds and not by its name."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from tca.errors import InputError
from tca.ingest.readers.delimited import DelimitedReader
from tca.ingest.readers.frames import FrameReader
from tca.ingest.readers.parquet import ParquetReader
from tca.ingest.readers.reader import Reader

Input = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | Any
"""A file's path, or a Polars, pandas, Arrow or cuDF frame."""

_BY_FIRST_BYTES: dict[bytes, Callable[[Path, str], Reader]] = {b"PAR1": ParquetReader}
_NOT_READ = {
    b"PK\x03\x04": ("an Excel workbook or a zip archive", "Save the sheet as CSV, or unpack the archive."),
    b"\xd0\xcf\x11\xe0": ("an Excel workbook", "Save the sheet as CSV."),
    b"\x28\xb5\x2f\xfd": ("compressed with zstd", "Unpack it, or compress it with gzip."),
    b"%PDF-": ("a PDF document", "Export the data as CSV or Parquet."),
}


def open_reader(source: Input, frame_name: str, is_column: Callable[[str], bool]) -> Reader:
    """`is_column` says whether a cell is a column's name, by which a header is told from a title."""
    if not isinstance(source, str | os.PathLike):
        return FrameReader(source, frame_name)
    name = os.fspath(source)
    path = Path(name).expanduser().absolute()
    start = _first_bytes(path, name)
    for magic, reader in _BY_FIRST_BYTES.items():
        if start.startswith(magic):
            return reader(path, name)
    for magic, (kind, remedy) in _NOT_READ.items():
        if start.startswith(magic):
            raise InputError(name, f"the file is {kind}; CSV and Parquet are read.", remedy)
    if path.suffix.lower() in (".parquet", ".pq"):
        raise InputError(name, "the file is not Parquet, though named so.", "Export it again, or correct its name.")
    return DelimitedReader(path, name, is_column)


def _first_bytes(path: Path, name: str) -> bytes:
    try:
        if path.is_dir():
            raise InputError(name, "this is a folder.", "Name the files in it.")
        if path.exists() and not path.is_file():
            raise InputError(name, "this is a pipe or a device, which can be read only once.", "Save it to a file.")
        with path.open("rb") as file:
            start = file.read(8)
    except FileNotFoundError:
        raise InputError(name, "there is no such file.", "Check the name and the folder.") from None
    except OSError as error:
        raise InputError(name, f"the file cannot be opened: {error.strerror}.", "Check its path and rights.") from None
    if not start:
        raise InputError(name, "the file is empty.", "Export it again.")
    return start
