import pytest

import tca
from app.charts.timeline import Timeline
from tests.app.charts.awkward_desk import awkward_desk


@pytest.fixture(scope="session")
def awkward():
    """Gives the timeline, the row and the fills of one of the awkward desk's orders."""
    orders, fills, intervals = tca.measure(device="cpu", **awkward_desk())

    def of(order_id):
        order = orders.filter(order_id=order_id).row(0, named=True)
        timeline = Timeline(order, intervals.filter(order_id=order_id).sort("interval_start"), 10)
        return timeline, order, fills.filter(order_id=order_id).sort("time")

    return of
