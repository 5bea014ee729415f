import polars as pl
import pytest

from app.charts.formats import number, numbers
from tca.schema import Unit


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (None, Unit.MONEY, "–"),
        (-63197.6, Unit.MONEY, "−63,198"),
        (82.5, Unit.MONEY, "82.50"),
        (0.00042, Unit.MONEY, "0.00042"),
        (50.1, Unit.PRICE, "50.10"),
        (116.588613, Unit.PRICE, "116.5886"),
        (1.08345, Unit.PRICE, "1.08345"),
        (0.00001234, Unit.PRICE, "0.00001234"),
        (33200.0, Unit.QUANTITY, "33,200"),
        (0.1 + 0.2, Unit.QUANTITY, "0.3"),
        (0.00125, Unit.QUANTITY, "0.00125"),
        (1000 / 3, Unit.QUANTITY, "333"),
        (-0.01, Unit.BPS, "0.0 bps"),
        (0.7357, Unit.RATE, "73.6%"),
        (0.00012, Unit.RATE, "0.012%"),
    ],
)
def test_a_number_keeps_the_digits_that_matter(value, unit, text):
    assert number(value, unit) == text


def test_a_column_shares_its_decimals():
    assert numbers(pl.Series([10.0, 10.005, None]), Unit.PRICE).to_list() == ["10.000", "10.005", "–"]
