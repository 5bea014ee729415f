"""One legend for a panel's lines, bars and points, each with a symbol that looks like it."""

from dataclasses import dataclass

import altair as alt
import polars as pl

SOLID: tuple[int, ...] = ()
DASHED = (6, 4)
DOTTED = (2, 3)

DOT = "circle"
BLOCK = "square"
STROKES = {
    SOLID: "M-1.6-.2h3.2v.4h-3.2z",
    DASHED: "M-1.6-.17h1.25v.34h-1.25zM.35-.17h1.25v.34h-1.25z",
    DOTTED: "M-1.6-.2h.5v.4h-.5zM-.25-.2h.5v.4h-.5zM1.1-.2h.5v.4h-.5z",
}


@dataclass(frozen=True)
class Key:
    label: str
    colour: str
    symbol: str


def legend(keys: list[Key]) -> alt.Chart:
    labels = [key.label for key in keys]
    look = alt.Legend(
        orient="top",
        title=None,
        symbolOpacity=1,
        symbolSize=110,
        symbolStrokeWidth=0,
        labelLimit=0,
        offset=6,
        padding=0,
    )
    chart: alt.Chart = (
        alt.Chart(pl.DataFrame({"key": labels}))
        .mark_point(filled=True, opacity=0, aria=False, tooltip=False)
        .encode(
            fill=alt.Fill("key:N", scale=alt.Scale(domain=labels, range=[key.colour for key in keys]), legend=look),
            shape=alt.Shape("key:N", scale=alt.Scale(domain=labels, range=[key.symbol for key in keys]), legend=look),
        )
    )
    return chart
