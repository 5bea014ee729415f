"""Price improvement in each interval and to date, above the quantity that earned it."""

from polars import col

from app.charts import thinning
from app.charts.figure import Figure, Order, reasons
from app.charts.formats import duration
from app.charts.limits import limits_from_zero
from app.charts.palette import BAD, BARS, GOOD, INK
from app.charts.panel import Panel
from app.charts.timeline import Timeline
from tca.schema import FLAGS, Unit

_TOOLTIP = (
    "executed_quantity",
    "price_improvement_per_share",
    "price_improvement",
    "cum_price_improvement_per_share",
    "cum_price_improvement",
)
_NO_SPREAD = "Only a fill outside the auctions, with a usable quote before it, can have one."


def improvement_chart(timeline: Timeline, order: Order) -> Figure:
    to_date = thinning.line(timeline, "cum_price_improvement_per_share")
    if to_date.is_empty():
        why = reasons(order, "no_quotes") or [_NO_SPREAD]
        return Figure([], reasons(order, "unfilled") or [FLAGS["no_price_improvement"], *why])

    each = thinning.extremes(timeline, "price_improvement_per_share")
    improvement = Panel(timeline, "Improvement per share", Unit.PRICE, limits_from_zero(each["y"]))
    improvement.bars("Better than the quote", each.filter(col("y") > 0), GOOD)
    improvement.bars("Worse than the quote", each.filter(col("y") < 0), BAD)
    improvement.line("Weighted average to date", to_date, INK)

    executed = thinning.sums(timeline, "executed_quantity")
    quantity = Panel(timeline, "Quantity", Unit.QUANTITY, limits_from_zero(executed["y"]))
    span = duration(timeline.intervals_per_step * timeline.interval_seconds)
    quantity.bars(f"Executed in {span}", executed, BARS)
    notes = [*improvement.notes, *quantity.notes, timeline.bar_note]
    return Figure([improvement.chart(220, _TOOLTIP), quantity.chart(130, _TOOLTIP)], notes)
