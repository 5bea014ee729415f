import polars as pl
import pytest

from app.workbook.xlsx.formats import show
from tca.schema import Unit


@pytest.mark.parametrize(
    ("unit", "values", "expected"),
    [
        (Unit.QUANTITY, [100, 2500], "#,##0"),
        (Unit.QUANTITY, [1.23456789, 2], "#,##0.00000000"),
        (Unit.QUANTITY, [1000 / 7], "#,##0.00"),
        (Unit.PRICE, [50.1, 88.88 - 88.81], "#,##0.00"),
        (Unit.PRICE, [1.08345], "#,##0.00000"),
        (Unit.PRICE, [179.275786131], "#,##0.0000"),
        (Unit.PRICE, [0.0000371 / 3], "#,##0.00000000"),
        (Unit.MONEY, [551074.605], "#,##0.00"),
        (Unit.MONEY, [None], "#,##0.00"),
    ],
)
def test_decimals_suit_the_values(unit, values, expected):
    assert show(pl.Series(values, dtype=pl.Float64), unit).number_format == expected


def test_a_small_value_among_large_ones_never_shows_as_zero():
    shown = show(pl.Series([120.0, 75.5, 30.0, -0.00035, 1e-13]), Unit.MONEY)
    assert (shown.number_format, shown.finer.to_list()) == ("#,##0.00", [None, None, None, "#,##0.00000", None])
