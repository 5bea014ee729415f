from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import StoreOption
from app.cli.terminal import SYNTHETIC, counted, say, say_table

_MOST_LISTED = 15


def status(
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write what is missing to a .csv, .xlsx or .parquet file."),
    ] = None,
    store: StoreOption = None,
) -> None:
    """Show what is loaded, and what market data the orders lack."""
    import polars as pl

    import tca

    found = tca.status(store)
    say(f"{found.root}, commit {found.commit} of {found.committed_at:%Y-%m-%d %H:%M} UTC")
    if found.synthetic:
        say(SYNTHETIC)
    if found.settings_changed:
        say("The settings have changed since these results were computed. Run `tca analyze`.")
    say("")
    say_table(["Table", "Rows", "Dates", "First", "Last"], found.tables.iter_rows())
    say("")
    loads = found.loads.tail(_MOST_LISTED).with_columns(pl.col("loaded_at", "withdrawn_at").dt.to_string("%F %R"))
    columns = ["load_id", "loaded_at", "source_file", "table_name", "rows_loaded", "rows_rejected", "withdrawn_at"]
    say_table(
        ["Load", "At (UTC)", "File", "Table", "Loaded", "Rejected", "Withdrawn"], loads.select(columns).iter_rows()
    )
    say("")
    if output:
        import duckdb

        from app.exports import write_query

        with duckdb.connect() as db:
            say(f"Wrote {counted(write_query(db.from_arrow(found.missing.to_arrow()), output), 'row')} to {output}.")
    if found.missing.is_empty():
        say("No order lacks market data.")
        return
    say(f"Market data is missing for {counted(found.missing.height, 'symbol-day')}:")
    say_table(["Date", "Symbol", "Missing", "Orders"], found.missing.head(_MOST_LISTED).iter_rows())
    if found.missing.height > _MOST_LISTED:
        say(f"and {found.missing.height - _MOST_LISTED:,} more; -o FILE writes them all.")
