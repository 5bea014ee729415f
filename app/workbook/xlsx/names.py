"""Sheet names that Excel accepts."""

import itertools
import re
from collections.abc import Iterable

_LONGEST = 31
# Wider than what Excel forbids, so that a name needs no escaping in a link or a chart's reference.
_UNSAFE = re.compile(r"[^\w .#()-]|[\U00010000-\U0010ffff]|_(?=x[0-9A-Fa-f]{4})")


def sheet_name(wanted: str, taken: Iterable[str]) -> str:
    """`wanted` made legal, with a number if it is taken. Excel ignores case in names."""
    legal, used = _UNSAFE.sub("-", wanted), {name.casefold() for name in taken}
    suffixes = itertools.chain([""], (f" ({n})" for n in itertools.count(2)))
    names = (legal[: _LONGEST - len(suffix)].rstrip() + suffix for suffix in suffixes)
    return next(name for name in names if name.casefold() not in used)
