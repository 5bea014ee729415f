import pytest

from tests.tca.metrics.desk import BPS, expect


@pytest.mark.parametrize(("side", "s", "improvement"), [("buy", 1, 50.10 - 50.08), ("sell", -1, 50.08 - 50.00)])
def test_a_fill_against_its_quote_and_the_later_mids(desk, side, s, improvement):
    desk.quote("09:59:58.5", 50.00, 50.10)
    later = {"10:00:00.05": 50.1, "10:00:01": 50.2, "10:00:15": 50.3, "10:01": 50.0, "10:05": 49.9}
    desk.mids(later | {"10:05:00.000001": 99.0})
    desk.fill("10:00", 200, 50.08, side=side)
    markouts = [s * (mid - 50.08) / 50.08 * BPS for mid in later.values()]
    expect(
        desk.measure().fill,
        bid=50.00,
        ask=50.10,
        mid=50.05,
        quote_age=1.5,
        price_improvement_per_share=improvement,
        price_improvement=200 * improvement,
        effective_spread_bps=2 * s * 0.03 / 50.05 * BPS,
        quoted_spread_bps=0.10 / 50.05 * BPS,
        **{f"markout_{h}_bps": bps for h, bps in zip(["50ms", "1s", "15s", "1m", "5m"], markouts, strict=True)},
    )


def test_only_a_regular_hours_fills_markouts_stop_at_the_close(desk):
    desk.mids({"15:58": 50.0, "15:59:59": 50.5, "16:02": 55.0})
    desk.fill("15:59", 100, 50.0)
    desk.fill("16:01", 100, 50.0)
    regular, late = desk.measure().fills
    expect(regular, markout_15s_bps=0, markout_5m_bps=100)
    expect(late, markout_15s_bps=100, markout_5m_bps=1000)


def test_a_fills_own_quote_serves_only_on_a_day_without_quotes(desk):
    desk.quote("2024-03-06 09:59", 49.00, 51.00)
    desk.fill("10:00", 100, 50.08, bid=50.00, ask=50.10)
    desk.fill("2024-03-06 10:00", 100, 50.08, bid=50.00, ask=50.10, order_id="B")
    measured = desk.measure()
    expect(measured.fills[0], ["own_quote"], price_improvement_per_share=0.02, quote_age=None, markout_1s_bps=None)
    expect(measured.fills[1], not_flags=["own_quote"], price_improvement_per_share=0.92)
    expect(measured.orders["A"], market_source="fills")
