import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal


@pytest.fixture(params=["polars", "lazy", "arrow", "pandas", "cudf", "parquet"])
def convert(request, tmp_path, monkeypatch):
    for module in ("source", "readers.frames", "readers.parquet"):
        monkeypatch.setattr(f"tca.ingest.{module}.BATCH_ROWS", 2)

    def parquet(frame):
        frame.write_parquet(tmp_path / "day [1].parquet")
        return tmp_path / "day [1].parquet"

    def cudf(frame):
        members = {"__module__": "cudf.core.dataframe", "columns": frame.columns, "to_arrow": frame.to_arrow}
        return type("DataFrame", (), members)()

    others = {"polars": pl.DataFrame.clone, "lazy": pl.DataFrame.lazy, "parquet": parquet, "cudf": cudf}
    return (others | {"arrow": pl.DataFrame.to_arrow, "pandas": pl.DataFrame.to_pandas})[request.param]


@pytest.mark.parametrize("table", ["fills", "trades"])
def test_every_kind_of_frame_reads_as_the_csv_does(ingest, convert, table):
    expected = ingest.read(ingest.csv(table, price=[1, 2, 3, 4, 5]), table).drop("source_line", strict=False)
    assert_frame_equal(ingest.read(convert(expected), table).drop("source_line", strict=False), expected)
    assert_frame_equal(ingest.read(convert(expected.clear()), table).select(expected.columns), expected.clear())


def test_rows_count_from_one(ingest, convert):
    assert ingest.read(convert(ingest.frame(price=[1, 2, 3])))["source_line"].to_list() == [1, 2, 3]
    assert ', row 5, column "size"' in str(
        ingest.refusal(convert(ingest.frame("trades", size=[1] * 4 + [-1])), "trades")
    )


def test_pandas_habits(ingest):
    frame = pd.DataFrame(
        {"order_id": [1, None], "fill_id": [7, "x"], "symbol": pd.Categorical(["A", "B"]), "qty": [1, -2], "px": 3},
        index=pd.to_datetime(["2024-03-14 09:30+05:30"] * 2),
    )
    rows = ingest.read(frame)
    assert rows.select("order_id", "fill_id", "symbol", "side").rows() == [
        ("1", "7", "A", "buy"),
        (None, "x", "B", "sell"),
    ]
    assert rows["time"].dt.hour().to_list() == [4, 4]


def test_a_frame_is_named_for_its_table(ingest):
    source = ingest.open(ingest.frame("quotes"))
    assert (source.name, source.sha256) == ("quotes frame", None)


def test_an_empty_row_of_a_frame_is_reported(ingest):
    assert len(ingest.read(pl.concat([ingest.frame(), ingest.frame().clear(1)]))) == 1
    assert "Skipped empty cells on row 2." in ingest.notes


def test_something_else(ingest):
    assert "a list cannot be read" in ingest.refusal([1]).problem


def test_import_is_light():
    heavy = "{'pandas', 'pyarrow', 'numba', 'duckdb', 'charset_normalizer'}"
    code = f"import sys, tca.ingest; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
