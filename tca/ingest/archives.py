"""A file on disk as the files that it holds: itself, or what gzip, zstd or zip packed into it."""

import gzip
import hashlib
import lzma
import os
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

from tca.errors import InputError
from tca.ingest import limits
from tca.ingest.formats.format import InputFile
from tca.ingest.paths import is_litter
from tca.ingest.readers.decoding import GZIP, damaged
from tca.ingest.readers.excel import ZIP, is_workbook

_ZSTD = b"\x28\xb5\x2f\xfd"
_EMPTY_ZIP = b"PK\x05\x06"
_PACKED = (GZIP, _ZSTD, ZIP, _EMPTY_ZIP)
_HEAD_BYTES = 2**16
_LAYERS = 2
# zipfile raises the last three for a password, an unknown method and a name that it cannot decode.
_DAMAGE = (
    *(OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile),
    *(RuntimeError, NotImplementedError, ValueError),
)


class DiskFile:
    """A file as it lies on disk. The unpacked copies of what it holds last as long as this object."""

    def __init__(self, name: str) -> None:
        self.name, self.path = name, Path(os.path.expanduser(name)).absolute()  # noqa: PTH111
        self.skipped: list[str] = []
        self._members = self._unpacked_bytes = 0

    @cached_property
    def sha256(self) -> str | None:
        """None where the file cannot be read."""
        if not (self.path.is_file() and os.access(self.path, os.R_OK)):
            return None
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def contents(self, can_stream: Callable[[InputFile], bool]) -> list[InputFile]:
        """A gzipped file stays packed, though its `head` is not, where `can_stream` says so."""
        file = InputFile(self.name, self.path, self._head())
        if file.head.startswith(GZIP):
            with _refusing_damage(file.name), gzip.open(file.path) as stream:
                inside = InputFile(file.name, file.path, stream.read(_HEAD_BYTES))
            if not inside.head.startswith(_PACKED) and can_stream(inside):
                return [inside]
        files = list(self._unpack(file, _LAYERS))
        if not files:
            raise InputError(self.name, "the archive holds no files of data.", "Export it again.")
        return files

    def _head(self) -> bytes:
        try:
            if self.path.exists() and not self.path.is_file():
                problem = "this is a pipe or a device, which can be read only once."
                raise InputError(self.name, problem, "Save it to a file.")
            return _head(self.path)
        except FileNotFoundError:
            raise InputError(self.name, "there is no such file.", "Check the name and the folder.") from None
        except OSError as error:
            problem = f"the file cannot be opened: {error.strerror}."
            raise InputError(self.name, problem, "Check its path and rights.") from None

    def _unpack(self, file: InputFile, layers: int) -> Iterator[InputFile]:
        with _refusing_damage(file.name):
            if not file.head.startswith(_PACKED) or (file.head.startswith(ZIP) and is_workbook(file.path)):
                yield file
                return
            if not layers:
                problem = "this is an archive within an archive within an archive, and the limit is one within another."
                raise InputError(file.name, problem, "Unpack the outer one and load the folder.")
            for name, stream in self._streams(file):
                yield from self._unpack(self._copy(name, stream), layers - 1)

    def _streams(self, file: InputFile) -> Iterator[tuple[str, IO[bytes] | gzip.GzipFile]]:
        if file.head.startswith(GZIP):
            with gzip.open(file.path) as stream:
                yield file.name, stream
        elif file.head.startswith(_ZSTD):
            import pyarrow as pa

            with pa.input_stream(file.path, compression="zstd") as stream:
                yield file.name, stream
        else:
            with zipfile.ZipFile(file.path) as archive:
                for member in self._wanted_members(archive, file.name):
                    with archive.open(member) as member_stream:
                        yield f"{file.name}/{member.filename}", member_stream

    def _wanted_members(self, archive: zipfile.ZipFile, name: str) -> Iterator[zipfile.ZipInfo]:
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        self._members += len(members)
        limits.check_members(self.name, self._members)
        limits.check_expansion(self.name, self.path.stat().st_size, sum(member.file_size for member in members))
        for member in sorted(members, key=lambda member: member.filename):
            if any(map(is_litter, (part for part in PurePosixPath(member.filename).parts if part != ".."))):
                self.skipped.append(f"{name}/{member.filename}")
            elif member.flag_bits & 1:
                raise InputError(name, "the archive needs a password.", "Unpack it and load the folder.")
            else:
                yield member

    def _copy(self, name: str, stream: IO[bytes] | gzip.GzipFile) -> InputFile:
        packed = self.path.stat().st_size
        # The copy's name is our own, so a member named ../x cannot land outside the folder.
        with _refusing_no_room(name), tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as copy:
            for block in _blocks(name, stream):
                self._unpacked_bytes += len(block)
                limits.check_expansion(self.name, packed, self._unpacked_bytes)
                copy.write(block)
        return InputFile(name, Path(copy.name), _head(Path(copy.name)))

    @cached_property
    def _folder(self) -> str:
        folder = tempfile.mkdtemp(prefix="fillscope-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _blocks(name: str, stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    with _refusing_damage(name):
        while block := stream.read(2**20):
            yield block


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise damaged(name, error) from None


@contextmanager
def _refusing_no_room(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"it cannot be unpacked into the temporary folder: {error.strerror}."
        raise InputError(name, problem, "Make room there, or name another folder in TMPDIR.") from None
