"""The invented brokers, and what each truly costs."""

from dataclasses import dataclass, replace

import polars as pl


@dataclass(frozen=True)
class Broker:
    name: str
    extra_cross_rate: float
    """Share of fills that cross the spread where the best broker's would rest."""
    leak_bps: float
    """How far the quote backs away just before each fill, because others see it coming."""
    wander_rate: float
    """The furthest that it strays from a schedule, as a share of the order."""


BEST = Broker("Aardvark Markets", extra_cross_rate=0.0, leak_bps=0.0, wander_rate=0.015)
WORST = Broker("Dodo Securities", extra_cross_rate=0.3, leak_bps=7.0, wander_rate=0.04)
_BROKERS = (
    BEST,
    Broker("Bumblebee Trading", extra_cross_rate=0.04, leak_bps=0.3, wander_rate=0.02),
    Broker("Capybara Capital", extra_cross_rate=0.08, leak_bps=0.6, wander_rate=0.025),
    WORST,
    Broker("Emu Execution", extra_cross_rate=0.12, leak_bps=1.2, wander_rate=0.03),
)


def broker_panel(equal: bool) -> dict[str, Broker]:
    return {broker.name: replace(BEST, name=broker.name) if equal else broker for broker in _BROKERS}


def broker_table(panel: dict[str, Broker], spread_bps: float) -> pl.DataFrame:
    """What each broker adds to the best one's cost, on average, outside auctions and at a spread of `spread_bps`."""
    costs = [round(broker.leak_bps + broker.extra_cross_rate * spread_bps, 2) for broker in panel.values()]
    return pl.DataFrame({"broker": list(panel), "extra_cost_bps": costs})
