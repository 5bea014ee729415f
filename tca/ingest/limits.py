"""The stated limits on input. Each keeps a damaged or hostile file from taking all the memory or disk."""

from tca.errors import InputError

LINE_BYTES = 2**20
COLUMNS = 1_000
ARCHIVE_MEMBERS = 10_000
EXPANSION = 200
ANY_EXPANSION_BYTES = 64 * 2**20
"""Small files may pack far better than real data does, and do no harm."""


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(packed * EXPANSION, ANY_EXPANSION_BYTES):
        problem = f"it unpacks to over {EXPANSION} times its size, which is the limit."
        raise InputError(name, problem, "If you trust the file, unpack it and load what it holds.")


def check_members(name: str, count: int) -> None:
    if count > ARCHIVE_MEMBERS:
        problem = f"the archive holds over {ARCHIVE_MEMBERS:,} files, which is the limit."
        raise InputError(name, problem, "Unpack it and load the folder.")


def check_columns(name: str, count: int) -> None:
    if count > COLUMNS:
        problem = f"there are {count:,} columns, and the limit is {COLUMNS:,}."
        raise InputError(name, problem, "Export only the columns that are needed.")


def check_lines(name: str, text: bytes) -> None:
    start = 0
    while len(text) - start > LINE_BYTES:
        end = start + LINE_BYTES + 1
        start = text.rfind(b"\n", start, end) + 1 or text.rfind(b"\r", start, end) + 1
        if not start:
            problem = f"a line is longer than {LINE_BYTES:,} bytes, which is the limit."
            raise InputError(name, problem, "Export the file again, with one row on each line.")
