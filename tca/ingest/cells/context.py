"""What reading a cell needs to know about the rest of its file."""

from collections.abc import Callable
from dataclasses import dataclass

from tca.ingest.options import DateOrder, DecimalMark, ReadOptions


@dataclass(frozen=True)
class Context:
    """The two conventions are calls, made only when a cell needs one, since each may read the whole file."""

    options: ReadOptions
    decimal_mark: Callable[[], DecimalMark | None]
    date_order: Callable[[], DateOrder | None]
    point_is_usual: bool
    note: Callable[[str], None]
    """Tells the user of an assumption, once."""
