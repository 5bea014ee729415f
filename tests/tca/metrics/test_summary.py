import pytest

import tca
from tests.tca.metrics.desk import BPS, expect


@pytest.fixture
def results(desk):
    desk.mids({"10:00": 50.0, "10:01": 50.5})
    desk.order("10:00", "10:01", 100, order_id="small", broker="One")
    desk.fill("10:00:30", 100, 50.5, order_id="small", liquidity="removed", fees=2.0)
    desk.order("10:00", "10:01", 900, order_id="large", broker="Two")
    desk.fill("10:00:30", 900, 49.99, order_id="large", liquidity="added", fees=-1.0)
    desk.order("10:00", "10:01", 1000, order_id="unfilled", broker="Two")
    desk.symbol = "DARK"
    desk.order("10:00", "10:01", 500, order_id="unquoted", broker="Two")
    desk.fill("10:00:30", 500, 10.0, order_id="unquoted", liquidity="removed")
    desk.symbol = "EURO"
    desk.instrument(currency="EUR", multiplier=10)
    desk.mids({"10:00": 20.0})
    desk.order("10:00", "10:01", 10, order_id="euro", broker="One")
    desk.fill("10:00:30", 10, 20.01, order_id="euro", liquidity="removed")
    return desk.measure().frames


def test_orders_average_as_total_money_over_total_notional_in_each_currency(results):
    euros, dollars = tca.summarise_orders(results.order_tca).to_dicts()
    expect(euros, currency="EUR", notional=10 * 20.01 * 10, trading_cost=1, arrival_cost_bps=5, fees=None)
    trading, missed, fees = 100 * 0.5 - 900 * 0.01, 1000 * 0.5, 2 - 1
    expect(
        dollars,
        orders=4,
        unmeasured_orders=1,
        notional=100 * 50.5 + 900 * 49.99 + 500 * 10,
        arrival_cost_bps=trading / (1000 * 50) * BPS,
        benchmark_cost_bps=trading / (1000 * 50) * BPS,
        shortfall=trading + missed + fees,
        shortfall_bps=(trading + missed + fees) / (2000 * 50) * BPS,
        vwap_cost_bps=None,
        delay_cost=None,
    )


def test_groups_keep_currencies_apart(results):
    summary = tca.summarise_orders(results.order_tca, by=["broker"])
    assert summary.select("currency", "broker", "orders").rows() == [
        ("EUR", "One", 1),
        ("USD", "One", 1),
        ("USD", "Two", 3),
    ]


def test_orders_can_be_grouped_by_currency_itself(results):
    assert tca.summarise_orders(results.order_tca, by=["currency"])["orders"].to_list() == [1, 4]


def test_fills_are_split_by_liquidity_and_weighted_over_those_with_a_number(results):
    _, added, removed = tca.summarise_fills(results.fill_tca).to_dicts()
    expect(added, liquidity="added", price_improvement=900 * 0.02, effective_spread_bps=-4)
    expect(removed, fill_count=2, notional=5050 + 5000, price_improvement=100 * -0.49, effective_spread_bps=200)


def test_markouts_average_as_total_money_over_total_notional(results):
    _, dollars = tca.summarise_fills(results.fill_tca, by=[]).to_dicts()
    expect(dollars, markout_1m_bps=(100 * 0 + 900 * 0.51) / (100 * 50.5 + 900 * 49.99) * BPS)


def test_a_negative_price_weighs_by_its_size(desk):
    for desk.symbol, mid in {"MAY": -10.0, "JUNE": 20.0}.items():
        desk.mids({"10:00": mid})
        desk.order("10:00", "10:01", 100, order_id=desk.symbol)
        desk.fill("10:00:30", 100, mid + 0.03, order_id=desk.symbol)
    (summary,) = tca.summarise_orders(desk.measure().frames.order_tca).to_dicts()
    expect(summary, trading_cost=6, arrival_cost_bps=6 / (100 * 10 + 100 * 20) * BPS)
