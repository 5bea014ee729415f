"""The colours of every page. Blue and orange stay apart without red-green vision, and read on light and on dark."""

GOOD = "#3584e4"
BAD = "#e2661a"
INK = "currentColor"
"""The colour of the page's text, which follows the theme."""
GREY = "#8d8f96"


def tint(colour: str, opacity: float) -> str:
    return f"{colour}{round(255 * opacity):02x}"


BARS = tint(GREY, 0.45)
BAND = tint(GREY, 0.2)
