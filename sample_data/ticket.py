"""An order as the generator knows it: its terms, and what is going to happen to it."""

from dataclasses import dataclass
from enum import StrEnum

from sample_data.brokers import Broker

IS_URGENCY = 2.0
"""Almgren-Chriss kappa x T of an IS order that carries no schedule, which is the analysis's default too."""


class Fault(StrEnum):
    """The kinds of bad execution that are planted."""

    OUTSIDE_QUOTE = "outside_quote"
    LIMIT_BREACH = "limit_breach"
    OVERFILL = "overfill"
    SCHEDULE_GAP = "schedule_gap"
    OVER_PARTICIPATION = "over_participation"
    COST_OUTLIER = "cost_outlier"


@dataclass(frozen=True)
class Ticket:
    """Times are trading time; `start` and `end` are whole minutes."""

    stock: int
    """Place in the list of stocks."""
    side: int
    """+1 buys, -1 sells."""
    broker: Broker
    algo: str | None
    """None is a plain limit order that rests away from the market and never fills."""
    quantity: int
    start: int
    end: int
    notice: int
    """Nanoseconds on the wall clock between arrival and start."""
    cancelled: int | None = None
    limit_bps: float | None = None
    """How far the price may run against the order."""
    target_rate: float | None = None
    urgency: float = IS_URGENCY
    auction_quantity: int = 0
    """What is kept for the closing auction."""
    own_schedule: bool = False
    fault: Fault | None = None
    order_id: str = ""

    @property
    def stop(self) -> int:
        return self.end if self.cancelled is None else self.cancelled
