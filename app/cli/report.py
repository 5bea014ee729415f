from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import FromOption, StoreOption, ToOption, day_of
from app.cli.terminal import note, progress_bar


def report(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The .xlsx file to write.")],
    first: FromOption = None,
    last: ToOption = None,
    orders: Annotated[
        list[str] | None,
        typer.Option("--order", metavar="ID", help="Chart this order in place of the worst few. May be repeated."),
    ] = None,
    all_intervals: Annotated[
        bool, typer.Option("--all-intervals", help="Add every order's interval rows: 360 for each hour of an order.")
    ] = False,
    store: StoreOption = None,
) -> None:
    """Write an Excel workbook: summary, orders, fills and charts. By default it covers every date."""
    from app.workbook import write_report

    with progress_bar() as progress:
        write_report(
            output,
            store,
            first=day_of(first),
            last=day_of(last),
            orders=orders or (),
            all_intervals=all_intervals,
            progress=progress,
        )
    note(f"Wrote {output}.")
