"""What a builder returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from tca.schema import FLAGS

Order = Mapping[str, Any]
"""One row of `order_tca`."""


@dataclass(frozen=True)
class Figure:
    panels: Sequence[alt.LayerChart]
    """Drawn one above another, on the same time axis. There are none when nothing can be drawn."""
    notes: Sequence[str]
    """What was thinned or ran off the scale, and why anything is missing."""


def flags_of(order: Order) -> list[str]:
    return order["flags"].split(", ") if order["flags"] else []


def reasons(order: Order, *flags: str) -> list[str]:
    """The meaning of the first of `flags` that the order has, if it has any."""
    return [FLAGS[flag] for flag in flags if flag in flags_of(order)][:1]
