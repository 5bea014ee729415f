"""One order of each kind that is hard to draw, all starting on 14 March 2024."""

from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
import polars as pl

MARKETS = {"US": "XNYS", "BLIND": "XNYS", "JP": "XTKS", "COIN": "CRYPTO"}
PRICES = {"US": 50.0, "BLIND": 20.0, "JP": 2500.0, "COIN": 60_000.0}


def at(clock, day=14):
    """UTC. New York trades from 13:30 to 20:00, and Tokyo from 00:00 to 06:00 with lunch from 02:30 to 03:30."""
    return datetime.fromisoformat(f"2024-03-{day} {clock}").replace(tzinfo=UTC)


def every(seconds, first, last):
    return pl.datetime_range(first, last, timedelta(seconds=seconds), closed="left", eager=True)


def mid(symbol, times):
    seconds = times.dt.epoch("s").to_numpy()
    return PRICES[symbol] * (1 + 0.002 * np.sin(seconds / 2000) + 0.0003 * np.sin(seconds / 70))


def tape(symbol, *hours):
    times = pl.concat([every(5, *span) for span in hours])
    price = pl.Series(mid(symbol, times))
    rows = pl.DataFrame({"symbol": symbol, "time": times})
    return rows.with_columns(price=price, size=1000.0, bid=price * 0.9998, ask=price * 1.0002)


def fills(order_id, symbol, times, quantity=100.0, liquidity=None):
    times = pl.Series(times)
    resting = np.arange(len(times)) % 3 == 0
    return pl.DataFrame({"time": times, "price": mid(symbol, times) * np.where(resting, 0.9998, 1.0001)}).with_columns(
        order_id=pl.lit(order_id),
        symbol=pl.lit(symbol),
        side=pl.lit("buy"),
        quantity=quantity,
        liquidity=pl.lit(liquidity) if liquidity else pl.Series(np.where(resting, "added", "removed")),
    )


@cache
def awkward_desk():
    two_days = [every(60, at("18:00:01"), at("20:00")), every(60, at("13:30:01", 15), at("15:00", 15))]
    tokyo = [every(60, at("01:30:01"), at("02:30")), every(60, at("03:30:01"), at("04:30"))]
    wild = fills("wild", "US", every(10, at("15:00:01"), at("15:30")))
    executions = pl.concat(
        [
            fills("ordinary", "US", every(20, at("14:00:01"), at("14:30"))),
            fills("one-interval", "US", [at("14:00:03")]),
            fills("instant", "US", [at("14:00:03")]),
            fills("inferred", "US", every(60, at("16:00:01"), at("16:20"))),
            fills("auction", "US", [at("20:00:04")], 5000.0, "auction"),
            fills("blind", "BLIND", every(60, at("14:00:01"), at("14:30"))),
            fills("overnight", "US", pl.concat(two_days)),
            fills("after-hours", "US", pl.concat([*two_days, every(60, at("20:10"), at("20:20"))])),
            fills("lunch", "JP", pl.concat(tokyo)),
            fills("fractional", "COIN", every(30, at("10:00:01"), at("10:20")), 0.00125),
            wild[:90],
            wild[90].with_columns(quantity=90_000.0, price=75.0),
            wild[91:],
        ]
    )
    orders = pl.DataFrame(
        [
            ("ordinary", "US", 9000, at("14:00"), at("14:30"), "TWAP", 50.2),
            ("one-interval", "US", 100, at("14:00:01"), at("14:00:08"), "TWAP", None),
            ("instant", "US", 100, at("14:00:03"), at("14:00:03"), None, None),
            ("unfilled", "US", 1000, at("14:00"), at("15:00"), "TWAP", 40.0),
            ("auction", "US", 5000, at("19:50"), at("20:00"), "close", None),
            ("blind", "BLIND", 3000, at("14:00"), at("14:30"), "VWAP", None),
            ("blind-unfilled", "BLIND", 3000, at("14:00"), at("14:30"), "POV", None),
            ("overnight", "US", 25_000, at("18:00"), at("15:00", 15), "TWAP", None),
            ("after-hours", "US", 22_000, at("18:00"), at("15:00", 15), "TWAP", None),
            ("lunch", "JP", 12_000, at("01:30"), at("04:30"), "TWAP", None),
            ("fractional", "COIN", 0.05, at("10:00"), at("10:20"), "TWAP", None),
            ("wild", "US", 107_900, at("15:00"), at("15:30"), "POV", None),
        ],
        schema=["order_id", "symbol", "quantity", "arrival_time", "end_time", "algo", "limit_price"],
        orient="row",
    ).with_columns(side=pl.lit("buy"))
    ticks = pl.concat(
        [
            tape("US", (at("13:30"), at("20:30")), (at("13:30", 15), at("15:30", 15))),
            tape("JP", (at("00:00"), at("02:30")), (at("03:30"), at("06:00"))),
            tape("COIN", (at("09:00"), at("11:00"))),
        ]
    )
    return {
        "instruments": pl.DataFrame({"symbol": list(MARKETS), "market": list(MARKETS.values())}),
        "orders": orders,
        "fills": executions,
        "trades": ticks.drop("bid", "ask"),
        "quotes": ticks.drop("price", "size"),
    }
