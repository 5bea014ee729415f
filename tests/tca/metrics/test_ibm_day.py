import polars as pl
from polars.testing import assert_frame_equal

import tca

KEYS = {"order_tca": ["order_id"], "fill_tca": ["fill_id"], "intervals": ["order_id", "interval_start"]}


def test_a_real_day_gives_its_expected_tables(shared, tmp_path, device_name):
    case, store = shared / "cases" / "ibm-20131008", tmp_path / "store"
    tca.load(
        orders=case / "orders.csv",
        fills=case / "fills.csv",
        trades=case / "trades.parquet",
        quotes=case / "quotes.parquet",
        store=store,
        device=device_name,
    )
    for table, key in KEYS.items():
        expected = pl.read_parquet(case / "expected" / f"{table}.parquet").fill_nan(None)
        measured = tca.sql(f"SELECT {', '.join(expected.columns)} FROM {table}", store).cast(dict(expected.schema))
        assert_frame_equal(measured.sort(key), expected.sort(key), rel_tol=0, abs_tol=1e-6)
