import math

import pytest

from tests.tca.metrics.desk import expect


def test_the_algo_names_the_schedule_in_any_letter_case(desk):
    sources = {"twap": "twap", "Vwap": "vwap", "POV": "pov", "is": "is", "Sniper": "assumed_vwap", None: "assumed_vwap"}
    for algo in sources:
        desk.order("10:00", "10:01", order_id=f"{algo} order", algo=algo)
    orders = desk.measure().orders
    assert {algo: orders[f"{algo} order"]["schedule_source"] for algo in sources} == sources


def test_pov_follows_market_volume_until_the_order_is_due_in_full(desk):
    for time, size in {"10:00:05": 1000, "10:00:25": 3000, "10:00:35": 4000}.items():
        desk.trade(time, size, 50.0)
    desk.order("10:00", "10:00:40", 700, algo="POV", order_id="own", target_rate=0.2)
    desk.order("10:00", "10:00:40", 700, algo="POV", order_id="default")
    measured = desk.measure()
    assert measured.series("cum_scheduled_quantity", "own") == [200, 200, 700, 700]
    assert measured.series("cum_scheduled_quantity", "default") == [100, 100, 400, 700]


def test_is_follows_the_published_almgren_chriss_trajectory(desk):
    sigma, gamma, eta, risk_aversion, periods = 0.95, 2.5e-7, 2.5e-6, 1e-6, 5
    kappa = math.acosh(1 + risk_aversion * sigma**2 / (eta - gamma / 2) / 2)
    desk.order("10:00", "10:00:50", 1e6, algo="IS")
    holdings = [1e6 - row["cum_scheduled_quantity"] for row in desk.measure(is_urgency=kappa * periods).intervals]
    assert holdings == pytest.approx([541_956, 289_854, 147_897, 62_142, 0], abs=0.5)


@pytest.mark.parametrize(("urgency", "slices"), [(0.0, [200] * 5), (1e-12, [200] * 5), (1e6, [1000, 0, 0, 0, 0])])
def test_is_runs_from_twap_to_all_at_once(desk, urgency, slices):
    desk.order("10:00", "10:00:50", algo="IS")
    assert desk.measure(is_urgency=urgency).series("scheduled_quantity") == slices


def test_is_counts_trading_time_only(desk):
    desk.order("15:30", "2024-03-06 10:00", algo="IS")
    due = [1000 * (1 - math.sinh(2 * 0.5) / math.sinh(2)), 1000]
    assert desk.measure(interval_seconds=1800).series("cum_scheduled_quantity") == due


def test_a_loaded_schedule_stands_still_overnight(desk):
    desk.order("15:30", "2024-03-06 10:30")
    desk.schedule({"2024-03-06 10:30": 900})
    assert desk.measure(interval_seconds=1800).series("cum_scheduled_quantity") == [300, 600, 900]


def test_a_loaded_schedule_beats_the_algo_and_is_linear_between_points(desk):
    desk.order("10:00", "10:01", algo="TWAP")
    desk.schedule({"10:00:45": 900, "10:00:20": 400, "10:00:25": 400})
    measured = desk.measure()
    expect(measured.order, schedule_source="loaded")
    assert measured.series("cum_scheduled_quantity") == [200, 400, 400 + 500 * 5 / 20, 400 + 500 * 15 / 20, 900, 900]
