"""The desk day: seeded, synthetic, and made of orders whose fills are prints drawn from the tape."""

from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

SEC, UTC = 10**9, pl.Datetime("ns", "UTC")


def midnight(day: str) -> int:
    return pl.Series([datetime.strptime(day, "%Y%m%d")]).dt.replace_time_zone("America/New_York").dt.epoch("ns")[0]


def orders_on(
    trades: pl.DataFrame,
    day: str,
    per_symbol: int,
    seed: int,
    minutes: tuple[int, int] = (3, 90),
    most_fills: int = 200,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    rng, orders, fills = np.random.default_rng(seed), [], []
    day_start = midnight(day)
    for (symbol,), tape in trades.partition_by("symbol", as_dict=True).items():
        times = tape["time"].dt.epoch("ns").to_numpy()
        for k in range(per_symbol):
            start = day_start + int(rng.integers(34_260, 51_000)) * SEC + int(rng.integers(0, 1000)) * 10**6 * (k % 2)
            end = (start // (60 * SEC) + int(rng.integers(*minutes))) * 60 * SEC + int(
                rng.integers(0, 9000)
            ) * 10**6 * (k % 3 == 0)
            lo, hi = np.searchsorted(times, [start, end + 1])
            count = 0 if k == 7 else min(most_fills, (hi - lo) // 10)
            own = tape[np.sort(rng.choice(np.arange(lo, hi), count, replace=False))]
            order_id, side = f"{symbol}-{day}-{k:03d}", str(rng.choice(["buy", "sell"]))
            orders.append(
                {
                    "order_id": order_id,
                    "symbol": symbol,
                    "side": side,
                    "quantity": own["size"].sum() + 500.0 * (k % 4 == 3),
                    "arrival_time": start,
                    "end_time": end,
                    "decision_price": round(tape["price"][max(int(lo) - 20, 0)], 2),
                    "algo": "POV" if k % 3 == 1 else "TWAP",
                    "target_rate": 0.1,
                    "broker": f"Broker {'ABC'[k % 3]}",
                }
            )
            fills.append(
                own.select(
                    fill_id=pl.lit(order_id + "-") + pl.int_range(pl.len()).cast(str),
                    order_id=pl.lit(order_id),
                    symbol="symbol",
                    side=pl.lit(side),
                    time="time",
                    quantity="size",
                    price="price",
                    venue="venue",
                    fees=(pl.col("size") * 0.002).round(4),
                )
            )
    orders = pl.DataFrame(orders).with_columns(pl.col("arrival_time", "end_time").cast(UTC))
    return orders.filter(pl.col("quantity") > 0), pl.concat(fills)


def desk_day(symbols: int = 500, day: str = "20240314", seed: int = 0) -> dict[str, pl.DataFrame]:
    """For each symbol: 40,000 quotes, 10,000 trades and 20 orders of about 50 fills."""
    rng, trades, quotes = np.random.default_rng(seed), [], []

    def stamps(n: int) -> np.ndarray:
        return np.sort(rng.integers(0, 23_400 * SEC, n)) + midnight(day) + 34_200 * SEC

    def lots(n: int) -> np.ndarray:
        return rng.integers(1, 10, n) * 100.0

    for i in range(symbols):
        qt, tt = stamps(40_000), stamps(10_000)
        cents = rng.integers(2_000, 30_000) + np.cumsum(rng.integers(-1, 2, len(qt)))
        bid, ask = cents / 100, (cents + rng.integers(1, 4, len(qt))) / 100
        j, name = np.maximum(np.searchsorted(qt, tt) - 1, 0), pl.lit(f"S{i:04d}")
        quotes.append(
            pl.select(
                symbol=name,
                time=pl.Series(qt).cast(UTC),
                bid=bid,
                ask=ask,
                bid_size=lots(len(qt)),
                ask_size=lots(len(qt)),
            )
        )
        trades.append(
            pl.select(
                symbol=name,
                time=pl.Series(tt).cast(UTC),
                price=np.where(rng.random(len(tt)) < 0.5, bid[j], ask[j]),
                size=lots(len(tt)),
                venue=pl.lit("N"),
            )
        )
    trades, quotes = pl.concat(trades), pl.concat(quotes)
    orders, fills = orders_on(trades, day, 20, seed, most_fills=55)
    return {"orders": orders, "fills": fills, "trades": trades, "quotes": quotes}


def write(case: dict[str, pl.DataFrame], folder: Path, codec: Any) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in case.items():
        frame.write_parquet(folder / f"{name}.parquet", compression=codec)
