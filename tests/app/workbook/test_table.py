from datetime import date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import openpyxl
import polars as pl
import pytest
from openpyxl.utils.escape import unescape

from app.exports import write_query
from app.workbook import write_table
from tca import FillscopeError


@pytest.fixture
def written(tmp_path):
    def write(frame):
        write_table(tmp_path / "t.xlsx", frame)
        return openpyxl.load_workbook(tmp_path / "t.xlsx").active

    return write


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pl.Series([1, -999_999_999_999_999]), [1, -999_999_999_999_999]),
        (pl.Series([7, 1234567890123456789]), ["7", "1234567890123456789"]),
        (pl.Series([2**100], dtype=pl.Int128), [str(2**100)]),
        (pl.Series([0.1 + 0.2, 1e-300, -1e300]), [0.1 + 0.2, 1e-300, -1e300]),
        (pl.Series([0.1], dtype=pl.Float32), [0.1]),
        (pl.Series([1.5, float("nan"), float("inf"), float("-inf")]), [1.5, "NaN", "inf", "-inf"]),
        (pl.Series([Decimal("12.5")], dtype=pl.Decimal(38, 20)), [12.5]),
        (pl.Series([Decimal("1234567890.1234567")]), ["1234567890.1234567"]),
        (pl.Series([True, False]), [True, False]),
        (pl.Series([date(2024, 3, 4)]), [datetime(2024, 3, 4)]),
        (pl.Series([date(1850, 1, 1), date(2024, 3, 4)]), ["1850-01-01", "2024-03-04"]),
        (pl.Series([datetime(2024, 3, 4, 15, 59, 59, 999_700)]), [datetime(2024, 3, 4, 15, 59, 59, 999_000)]),
        (pl.Series([time(9, 30, 1)]), [time(9, 30, 1)]),
        (pl.Series([timedelta(seconds=90)]), ["0:01:30"]),
        (pl.Series([[1, 2]]), ["[1, 2]"]),
        (pl.Series(["buy"], dtype=pl.Categorical), ["buy"]),
        (pl.Series([None]), [None]),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_each_type_is_kept_exactly_or_becomes_text(written, values, expected):
    sheet = written(values.extend_constant(None, 1).to_frame("x"))
    shown = [cell.value for cell in sheet["A"]]
    assert [(value, type(value)) for value in shown] == [(value, type(value)) for value in ["x", *expected, None]]


def test_text_stays_text(written):
    texts = ["=1+1", "#N/A", "007", " a ", "<b>&amp;", "a\x00\x1b\r\n\tb", "_x0041_x0042_", "\uffff", "{}", "日本😀"]
    sheet = written(pl.DataFrame({"=SUM(1)\x07": texts}))
    assert [unescape(cell.value) for cell in sheet["A"]] == ["=SUM(1)\x07", *texts]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_text_too_long_for_a_cell_is_cut_and_marked(written):
    sheet = written(pl.DataFrame({"x": ["a" * 32_767, "a" * 40_000, "😀" * 20_000]}))
    assert [cell.value for cell in sheet["A"][1:]] == ["a" * 32_767, "a" * 32_766 + "…", "😀" * 16_383 + "…"]
    assert sheet.column_dimensions["A"].width < 100


def test_zoned_times_show_their_clock_and_name_their_zone(written):
    times = pl.Series([datetime(2024, 7, 1, 14)]).dt.replace_time_zone("UTC").dt.convert_time_zone("America/New_York")
    assert list(written(times.to_frame("time")).values) == [("time (America/New_York)",), (datetime(2024, 7, 1, 10),)]


def test_any_column_name_will_do(written):
    names = ["*", "^a$", " ", "order_id", "_link"]
    sheet = written(pl.DataFrame([pl.Series(name, [1]) for name in names]))
    assert [cell.value for cell in sheet[1]] == names


def test_no_rows_leave_the_headings(written):
    sheet = written(pl.DataFrame(schema={"a": pl.Int64, "b": pl.String}))
    assert (list(sheet.values), sheet.freeze_panes, sheet.auto_filter.ref) == ([("a", "b")], "A2", "A1:B1")


def test_synthetic_rows_name_the_sheet(written):
    assert [written(pl.DataFrame({"synthetic": [flag]})).title for flag in (True, False)] == ["Synthetic data", "Data"]


def test_too_many_columns_are_refused(written):
    with pytest.raises(FillscopeError, match="16,384"):
        written(pl.DataFrame(schema={str(n): pl.Int8 for n in range(16_385)}))


def test_a_query_with_endless_dates(tmp_path):
    rows = duckdb.connect().sql("SELECT 'infinity'::DATE AS a, '-infinity'::TIMESTAMP AS b, sum(range) FROM range(4)")
    write_query(rows, tmp_path / "t.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.values)[1] == ("infinity", "-infinity", 6)
