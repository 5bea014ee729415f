"""`tca.doctor`: whether this machine computes right, and whether the store is whole."""

import datetime
import platform
import tempfile
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from polars import col

from gpu_kernels.backend import CudaUnavailableError, Device, cpu, cuda
from tca.errors import FillscopeError
from tca.market.columns import decode_with_cudf, decode_with_polars, uses_cudf
from tca.pipeline.devices import DeviceName
from tca.pipeline.load import measure
from tca.schema import FILL_TCA, FILLS, UTC_TIME
from tca.store import Snapshot, Store, StorePath

_LIBRARIES = ("fillscope", "polars", "duckdb", "numba", "numpy", "numba-cuda", "cupy-cuda13x", "cudf-cu13")


class Check(NamedTuple):
    name: str
    result: Literal["ok", "absent", "failed"]
    detail: str


def _verdict(name: str, is_right: bool, detail: str) -> Check:
    return Check(name, "ok" if is_right else "failed", detail)


def _versions() -> Iterator[str]:
    yield f"Python {platform.python_version()}"
    for library in _LIBRARIES:
        try:
            yield f"{library} {version(library)}"
        except PackageNotFoundError:
            continue


def _check_kernels(name: DeviceName, device: Device) -> Check:
    """A buy of 10,000 decided at 50.00, arriving at 50.10, with 7,000 filled: 1,000 + 1,100 + 1,200 + 75."""
    start = datetime.datetime(2024, 3, 14, 14, tzinfo=datetime.UTC)
    later = [start + datetime.timedelta(minutes=minutes) for minutes in (1, 2)]
    order = {"order_id": "1", "symbol": "X", "side": "buy"}
    fills = pl.DataFrame({**order, "time": later, "quantity": [4000, 3000], "price": [50.15, 50.4], "fees": [75, 0]})
    results = measure(
        orders=pl.DataFrame(
            {**order, "quantity": 10_000, "arrival_time": start, "end_time": later[1], "decision_price": 50}
        ),
        fills=fills,
        trades=fills.select("symbol", "time", "price", size="quantity"),
        quotes=pl.DataFrame({"symbol": "X", "time": [start, later[1]], "bid": [50.09, 50.49], "ask": [50.11, 50.51]}),
        device=name,
    )
    shortfall = results.order_tca["shortfall"].item()
    detail = f"{device.describe()}: a worked shortfall of 3,375 comes to {shortfall or 0:,.2f}"
    return _verdict(f"Kernels on {name}", shortfall is not None and abs(shortfall - 3375) < 1e-6, detail)


def _check_cudf(device: Device) -> Check:
    if not uses_cudf(device):
        return Check("cuDF", "absent", "Parquet is decoded by Polars and uploaded")
    ticks = pl.select(time=pl.int_range(1000).cast(UTC_TIME), marks=pl.int_range(1000) % 7)
    ticks = ticks.with_columns(bid=pl.when(col("marks") > 0).then(col("marks") / 8))
    with tempfile.TemporaryDirectory() as folder:
        ticks.write_parquet(path := Path(folder) / "ticks.parquet", compression="lz4", row_group_size=100)
        on_gpu = [device.get(column) for column in decode_with_cudf(path, 150, 700, ticks.columns)]
    agree = all(map(np.array_equal, on_gpu, decode_with_polars(ticks.lazy(), 150, 700, ticks.columns)))
    return _verdict(
        "cuDF", agree, f"its reading of a Parquet file {'equals' if agree else 'differs from'} that of Polars"
    )


def _check_gpu() -> Iterator[Check]:
    try:
        device = cuda()
    except CudaUnavailableError as error:
        yield Check("Kernels on cuda", "absent", str(error))
        return
    yield _check_kernels("cuda", device)
    yield _check_cudf(device)


def _damaged_files(snapshot: Snapshot) -> Iterator[str]:
    for file in snapshot.manifest.files:
        try:
            if snapshot.scan(file).select(pl.len()).collect().item() != file.rows:
                yield file.path
        except (FillscopeError, OSError, pl.exceptions.PolarsError):
            yield file.path


def _check_store(store: Store) -> Iterator[Check]:
    if not store.head():
        yield Check("Store", "absent", f"nothing is loaded at {store.root}")
        return
    try:
        store.settings()
        snapshot = store.snapshot()
    except FillscopeError as error:
        yield Check("Store", "failed", str(error).replace("\n", " "))
        return
    if damaged := list(_damaged_files(snapshot)):
        yield Check("Store", "failed", f"missing or damaged, to restore from a backup: {', '.join(damaged)}")
        return
    yield Check(
        "Store", "ok", f"{store.root}: {len(snapshot.manifest.files):,} files have the rows that the commit lists"
    )
    loaded, measured = (sum(file.rows for file in snapshot.files(table)) for table in (FILLS, FILL_TCA))
    yield _verdict("Results", loaded == measured, f"{measured:,} of {loaded:,} fills are analysed")


def doctor(store: StorePath = None) -> list[Check]:
    """Run every kernel of the analysis on each device that is there, and check the store's files."""
    return [
        Check("Versions", "ok", ", ".join(_versions())),
        _check_kernels("cpu", cpu()),
        *_check_gpu(),
        *_check_store(Store(store)),
    ]
