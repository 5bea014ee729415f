import json

import polars as pl
import pytest

from app.charts.palette import BAD, GOOD, GREY
from app.charts.shortfall import shortfall_by_cause, shortfall_by_order
from tca.metrics.summary import summarise_orders
from tca.schema import ORDER_TCA


def steps(chart):
    return chart.layer[1].data


def orders(**columns):
    return ORDER_TCA.conform(pl.DataFrame(columns).with_columns(currency=pl.lit("USD")))


def test_the_causes_step_to_the_shortfall_and_an_unknown_one_is_not_zero():
    costs = {
        "delay_cost": 1000.0,
        "trading_cost": -300.0,
        "opportunity_cost": 1200.0,
        "fees": None,
        "shortfall": 1900.0,
    }
    assert steps(shortfall_by_cause(costs)).select("start", "end", "text", "colour").rows() == [
        (0, 1000, "+1,000", BAD),
        (1000, 700, "−300", GOOD),
        (700, 1900, "+1,200", BAD),
        (1900, 1900, "not known", GREY),
        (0, 1900, "+1,900", BAD),
    ]


def test_the_largest_orders_are_named_and_the_rest_added_up():
    day = orders(order_id=list("abcdefg"), symbol="X", shortfall=[1.0, 50.0, -70.0, 2.0, 30.0, 20.0, 4.0])
    assert steps(shortfall_by_order(day)).select("label", "amount").rows() == [
        ("X · b", 50),
        ("X · e", 30),
        ("X · f", 20),
        ("X · c", -70),
        ("3 other orders", 7),
        ("Shortfall", 37),
    ]


def test_text_from_files_is_only_ever_data():
    spec = shortfall_by_order(orders(order_id=["'] + datum.evil + ['"], symbol="evil", shortfall=1.0)).to_dict()
    assert "evil" in json.dumps(spec.pop("datasets"))
    assert "evil" not in json.dumps(spec)


@pytest.mark.parametrize(("fees", "total"), [([0.0, None], None), ([0.0, 5.0], 5.0)])
def test_an_unfilled_order_does_not_make_unknown_fees_zero(fees, total):
    assert summarise_orders(orders(fill_count=[0, 3], fees=fees))["fees"].item() == total
