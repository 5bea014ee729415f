"""Drawing what the chart builders return."""

import altair as alt
import streamlit as st

from app.charts.figure import Figure


def show_chart(chart: alt.LayerChart, name: str) -> None:
    st.altair_chart(chart, width="stretch", alt=name)


def show_note(text: str, key: str) -> None:
    """Small print that is never read as Markdown."""
    with st.container(key=f"note_{key}"):
        st.text(text)


def show_figure(figure: Figure, title: str, meaning: str, key: str) -> None:
    with st.card(title, help=meaning, key=f"figure_{key}", height="content"), st.container(gap=None):
        for panel in figure.panels:
            show_chart(panel, title)
        if figure.notes:
            show_note(" ".join(figure.notes if figure.panels else ["Nothing to draw.", *figure.notes]), key)
