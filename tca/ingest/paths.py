"""The files that a path stands for: itself, a folder's or a pattern's."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from tca.errors import InputError

_LITTER = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__", "$recycle.bin", "icon\r")
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Listing:
    names: list[str]
    skipped: list[str]
    is_one_file: bool
    """Whether the user named the file itself."""


def list_files(given: str) -> Listing:
    # Path.expanduser raises for a name such as ~$book.xlsx.
    expanded = os.path.expanduser(given)  # noqa: PTH111
    if os.path.isdir(expanded):  # noqa: PTH112
        found = [expanded]
    elif glob.has_magic(given) and not os.path.lexists(expanded):
        found = sorted(glob.glob(expanded, recursive=True))  # noqa: PTH207
        if not found:
            raise InputError(given, "no file matches this pattern.", "Check the pattern and the folder.")
    else:
        return Listing([given], [], is_one_file=True)
    skipped: list[str] = []
    seen: set[str] = set()
    if found != [expanded]:
        skipped = [path for path in found if any(map(_is_store, Path(path).parents))]
        seen = set(map(os.path.realpath, skipped))
    names = [str(file) for path in found for file in _walk(Path(path), skipped, seen, named=path == expanded)]
    if not names:
        raise InputError(given, "there are no files of data in this folder.", "Name the files, or another folder.")
    return Listing(names, skipped, is_one_file=False)


def is_litter(name: str) -> bool:
    """Whether a file or folder of this name is hidden, left by the system, or there for people to read."""
    name = PurePath(name).name.lower()
    return name.startswith((".", "~$", "readme")) or name.endswith(".md") or name in _LITTER


def skipped_note(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return f"Skipped as not input: {', '.join(names[:_NAMES_SHOWN])}{more}."


def _walk(path: Path, skipped: list[str], seen: set[str], *, named: bool = False) -> Iterator[Path]:
    # Links and patterns such as ** can reach a file twice, or a folder for ever.
    real = os.path.realpath(path)
    if real in seen:
        return
    seen.add(real)
    try:
        if (is_litter(path.name) and not named) or _is_store(path):
            skipped.append(str(path))
        elif path.is_dir():
            for child in sorted(path.iterdir()):
                yield from _walk(child, skipped, seen)
        else:
            yield path
    except OSError as error:
        problem = f"the folder cannot be opened: {error.strerror}."
        raise InputError(str(path), problem, "Check its path and rights.") from None


def _is_store(path: Path) -> bool:
    return (path / "commits").is_dir() and ((path / "views.sql").is_file() or (path / "lock").is_file())
