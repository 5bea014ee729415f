"""A text file, gzipped or not, as blocks of whole lines in UTF-8."""

import codecs
import gzip
import io
import math
import zlib
from collections.abc import Generator
from pathlib import Path

from tca.errors import InputError

_GZIP = b"\x1f\x8b"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def not_text(name: str) -> InputError:
    return InputError(name, "the file is neither text nor Parquet.", "Export it as CSV (UTF-8) or Parquet.")


def text_blocks(path: Path, name: str, size: int) -> Generator[bytes, None, None]:
    try:
        with path.open("rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
            if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                # UTF-16 cannot be cut at newline bytes.
                text = io.TextIOWrapper(file, "utf_16", newline="")
                while lines := text.read(size) + text.readline():
                    yield lines.encode()
            else:
                while block := file.read(size) + file.readline():
                    yield block if block.isascii() else _as_utf8(block, name)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(name, f"the file is damaged or cut short ({error}).", "Copy or export it again.") from None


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
