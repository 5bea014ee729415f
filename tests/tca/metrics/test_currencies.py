import pytest

from tests.tca.metrics.desk import expect


@pytest.mark.parametrize(
    ("rates", "fees"),
    [
        ([("2024-03-05", "EURCHF", 0.9), ("2024-03-04", "EURCHF", 5.0), ("2024-03-06", "EURCHF", 5.0)], 9),
        ([("2024-02-29", "CHFEUR", 1.25)], 8),
        ([("2024-03-05", "EURUSD", 1.1), ("2024-03-04", "USDCHF", 0.8)], 8.8),
        ([("2024-02-28", "EURCHF", 0.9)], None),
    ],
)
def test_fees_are_converted_at_a_recent_rate(desk, rates, fees):
    desk.instrument(currency="CHF")
    desk.fill("10:00:00", 100, 10.0, fees=10.0, fee_currency="EUR")
    for rate in rates:
        desk.fx_rate(*rate)
    measured = desk.measure()
    expect(measured.order, {"converted_fees" if fees else "foreign_fees"}, fees=fees)
    expect(measured.fill, fees=10, fee_currency="EUR")


def test_pounds_become_pence_without_a_rate(desk):
    desk.instrument(currency="GBp")
    desk.fill("10:00:00", 100, 500.0, fees=2.0, fee_currency="GBP")
    desk.fill("10:00:01", 100, 500.0, fees=30.0, fee_currency="GBX")
    expect(desk.measure().order, fees=230, fx_rate=None)


def test_an_order_has_its_rate_to_the_report_currency(desk):
    desk.instrument(currency="GBp")
    desk.fill("10:00:00", 100, 500.0)
    desk.fx_rate("2024-03-05", "GBPUSD", 1.25)
    expect(desk.measure().order, fx_rate=0.0125)
    expect(desk.measure(report_currency="GBP").order, fx_rate=0.01)
