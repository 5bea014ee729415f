from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.options import DeviceOption, StoreOption, date_option, day_of
from app.cli.terminal import progress_bar, say, say_analysis, say_table
from tca.errors import FillscopeError

Files = list[Path] | None


def _file(holds: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="FILE", help=f"A file of {holds}.")
    return option


def _column_map(pairs: list[str]) -> dict[str, str]:
    split = [pair.rpartition("=") for pair in pairs]
    for pair, (theirs, _, ours) in zip(pairs, split, strict=True):
        if not theirs or not ours:
            raise FillscopeError(f'--map "{pair}" is not THEIRS=OURS.\nFor example: --map "Exec Qty=quantity".')
    return {theirs: ours for theirs, _, ours in split}


def load(
    files: Annotated[Files, typer.Argument(metavar="[FILE]...", help="Files, recognised by their columns.")] = None,
    orders: Annotated[Files, _file("orders")] = None,
    fills: Annotated[Files, _file("fills")] = None,
    trades: Annotated[Files, _file("the market's prints")] = None,
    quotes: Annotated[Files, _file("the market's quotes")] = None,
    schedule: Annotated[Files, _file("orders' own schedules")] = None,
    amendments: Annotated[Files, _file("changes to orders")] = None,
    instruments: Annotated[Files, _file("markets, currencies and multipliers")] = None,
    market: Annotated[
        str | None, typer.Option(metavar="MIC", help="Market of new symbols: a MIC, FX or CRYPTO. [default: XNYS]")
    ] = None,
    tz: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Zone of times that have none. [default: the market's]")
    ] = None,
    symbol: Annotated[str | None, typer.Option(help="The symbol of a file without that column.")] = None,
    date: Annotated[datetime | None, date_option("--date", "The date of times that have none.")] = None,
    column_map: Annotated[
        list[str] | None, typer.Option("--map", metavar="THEIRS=OURS", help="What one of your columns means.")
    ] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 03/04/2024.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="How to read 1,234.")] = None,
    ambiguous_time: Annotated[
        Literal["earliest", "latest"] | None, typer.Option(help="How to read a clock hour that occurs twice.")
    ] = None,
    store: StoreOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Load CSV or Parquet files, and analyse what changed. All of it is stored, or none."""
    import tca

    try:
        options = tca.ReadOptions(
            tz=tz,
            symbol=symbol,
            date=day_of(date),
            columns=_column_map(column_map or []),
            date_order=date_order,
            decimal=decimal,
            ambiguous_time=ambiguous_time,
        )
        with progress_bar() as progress:
            report = tca.load(
                *(files or ()),
                orders=orders,
                fills=fills,
                trades=trades,
                quotes=quotes,
                schedule=schedule,
                amendments=amendments,
                instruments=instruments,
                store=store,
                market=market,
                options=options,
                device=device,
                progress=progress,
            )
    except FillscopeError as error:
        error.add_note("Nothing was loaded.")
        raise
    columns = ["source_file", "table_name", "rows_read", "rows_loaded", "rows_duplicate", "rows_replaced"]
    say_table(["File", "Table", "Read", "Loaded", "Duplicate", "Replaced"], report.loads.select(columns).iter_rows())
    for line in report.notes:
        say(line)
    say_analysis(report.analysis)
