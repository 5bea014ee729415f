"""Moving between pages. What a page shows is in its URL, so any view can be bookmarked."""

from collections.abc import Mapping
from typing import NoReturn

import streamlit as st

_CARRIED = ("date", "currency")
"""The query parameters that follow the reader from page to page."""


def choose(pages: Mapping[str, st.Page]) -> st.Page:
    """Draw the menu of `pages`, which are keyed by path, and return the one that the URL names."""
    chosen = st.navigation(list(pages.values()), position="top")
    state = st.session_state
    if state.get("path") != chosen.url_path:
        for name, value in state.get("carried", {}).items():
            st.query_params.setdefault(name, value)
    state["pages"], state["path"] = pages, chosen.url_path
    state["carried"] = {name: st.query_params[name] for name in _CARRIED if name in st.query_params}
    return chosen


def go_to(path: str, **query: str) -> NoReturn:
    st.switch_page(st.session_state["pages"][path], query_params=st.session_state["carried"] | query)
