import polars as pl
import pytest
from polars.testing import assert_frame_equal


@pytest.mark.parametrize("table", ["orders", "fills"])
def test_ibm_executions(ingest, shared, table):
    path = shared / f"cases/ibm-20131008/{table}.csv"
    times = pl.col("^.*time$").str.to_datetime(time_unit="ns").dt.replace_time_zone("America/New_York")
    expected = pl.read_csv(path).with_columns(times.dt.convert_time_zone("UTC"), source_line=pl.int_range(pl.len()) + 2)
    assert_frame_equal(ingest.read(path, None), expected, check_exact=True, check_column_order=False)


@pytest.mark.parametrize("table", ["trades", "quotes"])
def test_ibm_ticks(ingest, shared, table):
    path = shared / f"cases/ibm-20131008/{table}.parquet"
    assert_frame_equal(ingest.read(path, None).cast({"symbol": pl.String}), pl.read_parquet(path), check_exact=True)


def test_taq_sample_keeps_its_cancelled_print(ingest, shared):
    trades = ingest.read(shared / "data/taq/sampleTDataRaw.csv.gz", None)
    assert 127_300 in trades.filter(pl.col("correction") > 1)["size"].to_list()


def test_crypto_trades_with_no_symbol(ingest, shared):
    path = shared / "data/crypto/btcusdt-trades.parquet"
    assert ingest.read(path, None, symbol="BTC")["size"].to_list() == pl.read_parquet(path)["quantity"].to_list()


def test_taq_sample_quotes_are_in_round_lots(ingest, shared):
    path = shared / "data/taq/sampleQDataRaw.csv.gz"
    assert ingest.read(path, None)["ask_size"].to_list() == (pl.read_csv(path)["OFRSIZ"] * 100).to_list()


@pytest.mark.parametrize(
    ("name", "read"), [("fx/usdjpy-ticks.csv", pl.read_csv), ("crypto/btcusdt-quotes.parquet", pl.read_parquet)]
)
def test_plain_quotes(ingest, shared, name, read):
    path = shared / "data" / name
    assert_frame_equal(ingest.read(path, None, symbol="X")["bid", "ask"], read(path)["bid", "ask"])
