"""The invented stocks."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sample_data.clock import MARKET

BPS = 1e-4
TICKS_PER_DOLLAR = 100
ROUND_LOT = 100
MEAN_PRINT_SIZE = 215

# Six letters, which no listed US ticker has.
_HEADS = "ZOR QUB VEX NUV KEL DRA PYX JUN WIZ OMB FEN GLI HUX TAV BRU YAL MOX CIR LUM SKE".split()  # noqa: SIM905
_TAILS = "VAN ITO ARA OLO MIK XEL ORI DAX ENT RIK ZOR MPA ETA IKO NDO TEK ULA VOX BEK LTA".split()  # noqa: SIM905
# Dear stocks come late, where volume is thin, so that no one name outweighs the rest of the desk.
_PRICES = (84, 112, 61, 128, 73, 96, 38, 154, 27, 67, 203, 45, 19, 138, 88, 262, 33, 176, 54, 310)


@dataclass(frozen=True)
class Stock:
    symbol: str
    price: float
    spread_bps: float
    volatility: float
    """Standard deviation of a full session's return."""
    market_correlation: float
    prints_per_day: float
    closing_share: float
    """Size of the closing auction against a full day's continuous volume."""

    @property
    def daily_volume(self) -> float:
        """Shares that others trade between the auctions of an average full day."""
        return self.prints_per_day * MEAN_PRINT_SIZE


def draw_stocks(rng: np.random.Generator, count: int) -> list[Stock]:
    """Stocks from the most liquid to the least."""
    return [_draw_stock(rng, rank, thinness) for rank, thinness in enumerate(np.linspace(0, 1, count).tolist())]


def _draw_stock(rng: np.random.Generator, rank: int, thinness: float) -> Stock:
    lap, place = divmod(rank, len(_HEADS))
    price = _PRICES[place] * rng.uniform(0.92, 1.08)
    one_tick_bps = 1 / (price * TICKS_PER_DOLLAR * BPS)
    return Stock(
        symbol=f"{_HEADS[place]}{_TAILS[place]}{lap or ''}",
        price=price,
        spread_bps=max(2.2 * 5**thinness * rng.uniform(0.8, 1.25), one_tick_bps),
        volatility=(0.010 + 0.007 * thinness) * rng.uniform(0.8, 1.25),
        market_correlation=rng.uniform(0.35, 0.65),
        prints_per_day=7400 * 0.16**thinness,
        closing_share=rng.uniform(0.07, 0.12),
    )


def instrument_table(stocks: list[Stock]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "symbol": [stock.symbol for stock in stocks],
            "market": MARKET,
            "asset_class": "equity",
            "currency": "USD",
            "multiplier": 1.0,
            "tick_size": 1 / TICKS_PER_DOLLAR,
            "lot_size": 1.0,
            "shares_outstanding": [round(stock.daily_volume * 180, -5) for stock in stocks],
        }
    )
