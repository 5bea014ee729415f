"""A text file, gzipped or not, as blocks of whole lines in UTF-8."""

import codecs
import gzip
import io
import math
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path

from tca.errors import InputError
from tca.ingest import limits

GZIP = b"\x1f\x8b"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def not_text(name: str) -> InputError:
    return InputError(
        name, "the file is neither text nor a format that is read.", "Export it as CSV, Excel or Parquet."
    )


def damaged(name: str, error: Exception) -> InputError:
    return InputError(name, f"the file is damaged or cut short ({error}).", "Copy or export it again.")


def text_blocks(path: Path, name: str, size: int) -> Generator[bytes, None, None]:
    try:
        with path.open("rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP) else raw
            packed, unpacked = path.stat().st_size, 0
            for block in _whole_lines(_raw_blocks(file, size), name):
                unpacked += len(block)
                limits.check_expansion(name, packed, unpacked)
                yield block if block.isascii() else _as_utf8(block, name)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise damaged(name, error) from None


def _raw_blocks(file: io.BufferedReader | gzip.GzipFile, size: int) -> Iterator[bytes]:
    if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # UTF-16 cannot be cut at newline bytes.
        text = io.TextIOWrapper(file, "utf_16", newline="")
        while lines := text.read(size) + text.readline(limits.LINE_BYTES):
            yield lines.encode()
    else:
        while block := file.read(size) + file.readline(limits.LINE_BYTES):
            yield block


def _whole_lines(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """A block stops short of a newline only at the file's end, in too long a line, or where lines end in CR."""
    rest = b""
    for block in blocks:
        block, rest = rest + block, b""
        limits.check_lines(name, block)
        if len(block) >= limits.LINE_BYTES and not block.endswith(b"\n"):
            end = max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1
            block, rest = block[:end], block[end:]
        if block:
            yield block
    if rest:
        yield rest


def _as_utf8(block: bytes, name: str) -> bytes:
    import charset_normalizer

    # The library scores text as prose, and so took the € of a table of numbers in UTF-8 for cp1252.
    # With one character to score and no threshold, the first encoding that decodes the whole block wins.
    text = charset_normalizer.from_bytes(
        block, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS
    ).best()
    if text is None:
        raise not_text(name)
    return str(text).encode()
