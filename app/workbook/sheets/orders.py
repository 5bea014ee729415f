"""Orders: every order, worst first."""

from app.workbook.columns import arranged, in_market_time, zone_note
from app.workbook.scope import Scope
from app.workbook.xlsx.book import Book
from app.workbook.xlsx.listing import Listing
from tca.schema import ORDER_TCA

_LEADING = (
    *("date", "order_id", "symbol", "side", "currency", "benchmark", "benchmark_cost", "benchmark_cost_bps"),
    *("shortfall", "shortfall_bps", "broker", "algo", "flags"),
)


def write(book: Book, scope: Scope) -> None:
    Listing(
        "Orders",
        arranged(ORDER_TCA, _LEADING, scope.manifest.extra_columns.get(ORDER_TCA.name, ())),
        f"Orders, {scope.period}",
        f"Worst first by cost against benchmark, within each currency. {zone_note(scope.orders)}",
        scope.synthetic,
        frozen_columns=2,
    ).write(book, [in_market_time(scope.orders)])
