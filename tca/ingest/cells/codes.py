"""Columns with a fixed vocabulary: side, liquidity, the action of a correction and currencies."""

import re
import unicodedata

import polars as pl

from tca.ingest.cells.text import map_distinct, read_text
from tca.ingest.checks import Checks

# The numbers are FIX tag 54's, and a sign. They agree on 1. Zero is left out: files that use it differ on 1.
_SIDES = {
    "buy": "b by buy buys bot bought purchase long buylong bc btc bto cover covr buycover buytocover "
    "covershort buytoopen buytoclose buyminus 1 3",
    "sell": "s sl sell sells sld sold sale selllong ss sse ssx sshort shrt short sellshort shortsell shortsale "
    "soldshort shortexempt sellshortexempt stc sto selltoopen selltoclose sellplus -1 2 4 5 6",
}
# The numbers are FIX tag 851's.
_LIQUIDITY = {
    "added": "a m add added adding addliquidity addedliquidity make maker passive provide provided provider 1",
    "removed": "r t rem remove removed removing removeliquidity removedliquidity take taker taken aggressive 2",
    "routed": "x route routed routedout liquidityroutedout 3",
    "auction": "auction openauction openingauction closeauction closingauction 4",
}
_ACTIONS = {
    "bust": "bust busted break cancel cancelled canceled cancellation cxl tradecancel tradebust h",
    "correct": "correct corrected correction amend amended tradecorrect g",
}
_ACTION_OF = {code: action for action, codes in _ACTIONS.items() for code in codes.split()}
_PAIR = r"^([A-Z]{3})[-/._ ]?([A-Z]{3})(?:=X?| CURNCY)?$"
_SIDE_OF = {code: side for side, codes in _SIDES.items() for code in codes.split()}
_LIQUIDITY_OF = {code: kind for kind, codes in _LIQUIDITY.items() for code in codes.split()}


def read_sides(cells: pl.Series, checks: Checks) -> pl.Series:
    text = read_text(cells)
    sides = map_distinct(text, lambda cell: _SIDE_OF.get(_code(cell)), pl.String)
    remedy = "Use buy or sell. B, S, SS, BOT, SLD, sell short, buy to cover, 1/-1 and FIX's 1/2/5/6 are also read."
    checks.refuse(text.is_not_null() & sides.is_null(), cells.name, "{value} is not a side.", remedy)
    return sides


def read_liquidity(cells: pl.Series) -> pl.Series:
    """Venues have many codes of their own, which are kept in lower case."""
    return map_distinct(read_text(cells), lambda cell: _LIQUIDITY_OF.get(_code(cell), cell.lower()), pl.String)


def read_actions(cells: pl.Series, checks: Checks) -> pl.Series:
    text = read_text(cells)
    actions = map_distinct(text, lambda cell: _ACTION_OF.get(_code(cell)), pl.String)
    checks.refuse(
        text.is_not_null() & actions.is_null(), cells.name, "{value} is not an action.", "Use bust or correct."
    )
    return actions


def read_pairs(cells: pl.Series, checks: Checks) -> tuple[pl.Series, pl.Series]:
    """The base and quote currencies."""
    base, quote = read_text(cells).str.to_uppercase().str.extract_groups(_PAIR).struct.unnest()
    checks.refuse(base.is_null(), cells.name, "{value} is not a currency pair.", "Write it like EURUSD or EUR/USD.")
    return base.alias("base"), quote.alias("quote")


def _code(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell).lower().replace("−", "-")
    if number := re.fullmatch(r"\+?(-?\d)(?:[.,]0*)?", cell):
        return number[1]
    return cell if re.search(r"\d", cell) else re.sub(r"[\s_.()-]", "", cell)
