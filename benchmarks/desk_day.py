"""The desk day, from files to files, beside the Polars and DuckDB peers. Every result is checked against theirs."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

import tca
from benchmarks import workloads
from benchmarks.peers import duckdb_tca, polars_tca
from benchmarks.timing import call, describe_machine, process, race
from tca.schema import FILLS, INTERVALS, QUOTES, RESULT_TABLES, TRADES
from tca.store import Draft, Manifest, Store
from tca.store.draft import CODEC

PEERS = {"Polars": polars_tca, "DuckDB": duckdb_tca}
KEYS = {"order_tca": ["order_id"], "fill_tca": ["fill_id"], "intervals": ["order_id", "interval_start"]}


def check(store: Path, theirs: Path) -> None:
    for name, key in KEYS.items():
        ours, peer = tca.sql(f"FROM {name}", store), pl.read_parquet(theirs / f"{name}.parquet")
        figures = [c for c, dtype in peer.schema.items() if dtype.is_float() and c in ours.columns and c != "fees"]
        ours, peer = (
            f.select(*key, *figures).with_columns(pl.col(pl.Datetime).dt.epoch()).sort(key) for f in (ours, peer)
        )
        assert_frame_equal(ours, peer, rel_tol=1e-6, abs_tol=1e-6)


def measure_to_files(files: dict[str, Path], outputs: Path, device: str) -> None:
    for name, frame in tca.measure(**files, device=device)._asdict().items():
        frame.write_parquet(outputs / f"{name}.parquet", compression=CODEC)


def parquet_alone(store: Path, outputs: Path) -> Callable[[], None]:
    """The floor under `tca.analyze`: its input columns decoded and its results written, with nothing computed."""
    snapshot = Store(store).snapshot()
    results = [snapshot.scan(file).collect() for table in RESULT_TABLES.values() for file in snapshot.files(table)]
    inputs = {QUOTES: ["time", "bid", "ask"], TRADES: ["time", "price", "size", "marks"], FILLS: pl.all()}

    def run() -> None:
        for table, columns in inputs.items():
            for file in snapshot.files(table):
                snapshot.scan(file).select(columns).collect()
        draft = Draft(outputs, Manifest())
        for rows in results:
            draft.add(INTERVALS, None, rows)
        draft.sync()

    return run


def main(folder: Path, symbols: int, rounds: int, devices: list[str]) -> None:
    inputs, store = folder / "inputs", folder / "store"
    outputs = {name: folder / name for name in [*PEERS, "ours"]}
    for path in outputs.values():
        path.mkdir()
    workloads.write(workloads.desk_day(symbols), inputs, CODEC)
    files = {path.stem: path for path in inputs.iterdir()}
    loaded = tca.load(store=store, **files)
    rows = ", ".join(f"{rows:,} {table}" for table, rows in loaded.loads["table_name", "rows_read"].iter_rows())
    print(f"{describe_machine()}\n{rows}, {loaded.analysis.intervals:,} intervals; every file is {CODEC} Parquet")

    def load_afresh() -> None:
        shutil.rmtree(folder / "fresh", ignore_errors=True)
        tca.load(store=folder / "fresh", device="cpu", **files)

    warm = {name: call(partial(peer.run, inputs, outputs[name], CODEC)) for name, peer in PEERS.items()}
    whole = {name: process(sys.executable, peer.__file__, inputs, outputs[name], CODEC) for name, peer in PEERS.items()}
    for device in devices:
        warm[f"tca.analyze(force=True), {device}"] = call(partial(tca.analyze, store, force=True, device=device))
        warm[f"tca.measure(raw files) and write, {device}"] = call(
            partial(measure_to_files, files, outputs["ours"], device)
        )
        command = ("-m", "app.cli", "analyze", "--force", "--store", store, "--device", device)
        whole[f"tca analyze --force, {device}"] = process(sys.executable, *command)
    warm["Parquet of tca.analyze, nothing computed"] = call(parquet_alone(store, outputs["ours"]))
    warm["tca.load(raw files) into a new store, cpu"] = call(load_afresh)
    race("Files to files in a warm process", warm, rounds, list(PEERS))
    race("Whole process", whole, rounds, list(PEERS))
    for device in devices:
        tca.analyze(store, force=True, device=device)
        for name in PEERS:
            check(store, outputs[name])
    print("\nAll results agree with both peers to 1e-6.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--symbols", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--devices", nargs="+", default=["cpu"], choices=["cpu", "cuda"])
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
