"""A time-ordered quote CSV into a fresh store: against a Polars script, or the peak memory of `tca load`."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import tca
from benchmarks.timing import Cost, call, describe_machine, process, race

OPEN = np.datetime64("2024-03-14T09:30", "ns")
SESSION = 23_400 * 10**9
ZONE = "America/New_York"
TIME_FORMAT = "%Y-%m-%d %H:%M:%S%.9f"
PIECE_ROWS = 2_000_000
LOAD, SCRIPT = "tca.load", "Polars: parse, sort, write lz4 Parquet"


def write_quotes(path: Path, rows: int, symbols: int) -> None:
    """One day, written in pieces that each cover their share of it, so that any size fits in memory."""
    rng = np.random.default_rng(0)
    names, cents = pl.Series([f"S{number:04}" for number in range(symbols)]), rng.integers(2_000, 30_000, symbols)
    with path.open("wb") as file:
        for first in range(0, rows, PIECE_ROWS):
            count = min(PIECE_ROWS, rows - first)
            times = np.sort(rng.integers(SESSION * first // rows, SESSION * (first + count) // rows, count))
            symbol = rng.integers(0, symbols, count)
            bid = cents[symbol] + rng.integers(-20, 21, count)
            piece = {
                "symbol": names.gather(symbol),
                "time": OPEN + times.astype("timedelta64[ns]"),
                "bid": bid / 100,
                "ask": (bid + rng.integers(1, 4, count)) / 100,
                "bid_size": 100 * rng.integers(1, 20, count),
                "ask_size": 100 * rng.integers(1, 20, count),
            }
            pl.DataFrame(piece).write_csv(file, include_header=first == 0, datetime_format=TIME_FORMAT)


def polars_script(source: Path, target: Path) -> None:
    time = pl.col("time").str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="ns", cache=False)
    quotes = pl.scan_csv(source).with_columns(time.dt.replace_time_zone(ZONE).dt.convert_time_zone("UTC"))
    quotes.sort("symbol", "time").collect().write_parquet(target, compression="lz4")


def against_polars(source: Path, store: Path, rows: int, rounds: int) -> None:
    target = source.with_suffix(".parquet")

    def load() -> None:
        tca.load(quotes=source, store=store, device="cpu")

    def load_afresh() -> Cost:
        shutil.rmtree(store, ignore_errors=True)
        return call(load)()

    entrants = {SCRIPT: call(lambda: polars_script(source, target)), LOAD: load_afresh}
    costs = race(f"{rows:,} quotes from CSV", entrants, rounds, [SCRIPT])
    print(f"\n{LOAD}, analysis included, takes {costs[LOAD].seconds / costs[SCRIPT].seconds:.2f}× the script's time.")
    check(store, rows, pl.scan_parquet(target))


def peak_memory(source: Path, store: Path, rows: int) -> None:
    command = Path(sys.executable).with_name("tca")
    cost = process(command, "load", source, "--store", store, "--device", "cpu")()
    print(f"\ntca load, {rows:,} quotes: {cost.seconds:.1f} s, and {cost.megabytes:,.0f} MB at its peak.")
    check(store, rows, pl.scan_csv(source))


def check(store: Path, rows: int, quotes: pl.LazyFrame) -> None:
    stored = tca.sql("SELECT count(*), sum(bid_size)::BIGINT FROM quotes", store=store).row(0)
    expected = (rows, quotes.select(pl.col("bid_size").sum()).collect(engine="streaming").item())
    if stored != expected:
        raise SystemExit(f"The store's count and total bid size are {stored}, and the file's {expected}.")
    print("The store's count and total bid size agree with the file's.")


def main(rows: int | None, symbols: int, rounds: int, memory: bool, folder: Path | None) -> None:
    rows = rows or (200_000_000 if memory else 20_000_000)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        source, store = Path(scratch, "quotes.csv"), Path(scratch, "store")
        write_quotes(source, rows, symbols)
        print(f"{describe_machine()}\n{symbols:,} symbols in {source.stat().st_size / 1e6:,.0f} MB of CSV")
        if memory:
            peak_memory(source, store, rows)
        else:
            against_polars(source, store, rows, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, help="20 million, or 200 million with --memory")
    parser.add_argument("--symbols", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="run `tca load` once, as a process of its own")
    parser.add_argument("--folder", type=Path, help="where to work; about 100 bytes of disk for each row")
    main(**vars(parser.parse_args()))
