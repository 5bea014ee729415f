"""An order's share of market volume, in each interval and to date, against its target."""

from app.charts import thinning
from app.charts.figure import Figure, Order, reasons
from app.charts.legend import DASHED
from app.charts.limits import limits_from_zero
from app.charts.palette import BARS, INK
from app.charts.panel import Panel
from app.charts.timeline import Timeline
from tca.schema import FLAGS, Unit

_TOOLTIP = ("executed_quantity", "market_volume", "participation_rate", "cum_participation_rate")


def participation_chart(timeline: Timeline, order: Order) -> Figure:
    each, to_date = thinning.extremes(timeline, "participation_rate"), thinning.line(timeline, "cum_participation_rate")
    if not order["filled_quantity"] or (each.is_empty() and to_date.is_empty()):
        return Figure([], reasons(order, "unfilled", "zero_window", "no_trades") or [FLAGS["no_volume"]])

    # More than the whole market is a fault in the data, which must not set the scale.
    limits = limits_from_zero(each["y"].clip(upper_bound=1), showing=[order["target_rate"], *to_date["y"].tail(1)])
    panel = Panel(timeline, "Participation", Unit.RATE, limits)
    panel.bars("In the interval", each, BARS)
    panel.line("To date", to_date, INK)
    panel.level("Target", order["target_rate"], INK, DASHED)
    notes = [*reasons(order, "no_trades"), *reasons(order, "over_market_volume"), *panel.notes, timeline.bar_note]
    return Figure([panel.chart(250, _TOOLTIP)], notes)
