"""Cells as XML, a column at a time.

Polars spells them about ten times faster than openpyxl does one by one. No cell is ever a formula.
"""

import re
from xml.sax.saxutils import escape

import polars as pl

_LONGEST_TEXT = 32_767
# XML cannot carry these characters. Excel spells them _xHHHH_, so text that looks like that needs care too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_NEEDS_ESCAPE = r"[\x00-\x1f&<>\ufffe\uffff]|_x"
_TEXT = ' t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>'


def _escaped(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) > 2 * _LONGEST_TEXT:
        text = units[: 2 * (_LONGEST_TEXT - 1)].decode("utf-16-le", "ignore") + "…"
    return escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text), {"\r": "&#13;"})


def _all_escaped(texts: pl.Series) -> pl.Series:
    awkward = texts.filter(texts.str.contains(_NEEDS_ESCAPE) | (texts.str.len_bytes() > _LONGEST_TEXT)).unique()
    return texts.replace(awkward, [_escaped(text) for text in awkward]) if len(awkward) else texts


def _content(values: pl.Series) -> pl.Expr:
    """All of a cell that follows its style; null for an empty one."""
    if values.dtype == pl.String:
        return pl.when(values != "").then(pl.format(_TEXT, _all_escaped(values)))
    if values.dtype == pl.Boolean:
        return pl.format(' t="b"><v>{}</v></c>', values.cast(pl.UInt8))
    number = pl.format("><v>{}</v></c>", values.cast(pl.String).str.strip_suffix(".0"))
    if values.is_finite().all():
        return number
    return pl.when(values.is_finite()).then(number).otherwise(pl.format(_TEXT, values))


def cells(values: pl.Series, letter: str, rows: pl.Series, style: pl.Expr) -> pl.Expr:
    """One cell for each of `values`, in the column `letter`."""
    return pl.concat_str(pl.format(f'<c r="{letter}{{}}" s="{{}}"', rows, style), _content(values).fill_null("/>"))


def text_cell(text: str, place: str, style: int) -> str:
    return f'<c r="{place}" s="{style}"' + _TEXT.format(_escaped(text))
