"""How the result tables are laid out for a reader."""

from collections.abc import Sequence

import polars as pl

from tca.schema import Column, Table, Unit


def arranged(table: Table, leading: Sequence[str], extras: Sequence[str]) -> list[Column]:
    """All of `table`'s columns, `leading` first, and then the user's own."""
    return [
        *table.pick(*leading),
        *(column for column in table if column.name not in leading),
        *(Column(name, Unit.TEXT, name, "Your own column, as loaded.") for name in extras),
    ]


def in_market_time(frame: pl.DataFrame) -> pl.DataFrame:
    """Each time as the clock of its row's `time_zone` showed it. Excel has no zones."""
    zones = frame["time_zone"].drop_nulls().unique()

    def local(name: str) -> pl.Expr:
        clocks = (
            pl.when(pl.col("time_zone") == zone).then(
                pl.col(name).dt.convert_time_zone(zone).dt.replace_time_zone(None)
            )
            for zone in zones
        )
        return pl.coalesce(*clocks, pl.lit(None, pl.Datetime("ns"))).alias(name)

    return frame.with_columns(local(name) for name, dtype in frame.schema.items() if dtype == pl.Datetime)


def zone_note(frame: pl.DataFrame) -> str:
    zones = frame["time_zone"].unique()
    return f"Times are in {zones[0]}." if len(zones) == 1 else "Times are in the zone that each row names."
