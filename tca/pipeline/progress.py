"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many steps of it are done, and how many there are."""


def quiet(doing: str, done: int, total: int) -> None:
    """Progress that nobody is watching."""
