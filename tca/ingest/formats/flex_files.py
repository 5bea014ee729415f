"""The trade records of an Interactive Brokers Flex statement, in XML or CSV, as text under one set of names."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping

import polars as pl

from tca.errors import InputError
from tca.ingest.formats.format import InputFile
from tca.ingest.spellings import name_key

# Activity statements, trade confirmations and the CSV of each have their own names for some fields.
_SPELLINGS = {
    "account": "accountid clientaccountid",
    "currency": "currency currencyprimary",
    "category": "assetcategory assetclass",
    "symbol": "symbol",
    "multiplier": "multiplier",
    "listing": "listingexchange",
    "trade_id": "tradeid",
    "exec_id": "ibexecid execid",
    "original_trade_id": "origtradeid",
    "order_id": "iborderid orderid",
    "date_time": "datetime",
    "trade_date": "tradedate",
    "trade_time": "tradetime",
    "report_date": "reportdate",
    "order_time": "ordertime",
    "order_type": "ordertype",
    "transaction": "transactiontype",
    "detail": "levelofdetail",
    "venue": "exchange",
    "buy_sell": "buysell",
    "quantity": "quantity",
    "price": "tradeprice price",
    "commission": "ibcommission commission",
    "commission_currency": "ibcommissioncurrency commissioncurrency",
    "taxes": "taxes tax",
    "codes": "notes notescodes code",
}
_FIELD_OF = {key: field for field, keys in _SPELLINGS.items() for key in keys.split()}
_SCHEMA = pl.Schema({"source_line": pl.Int64, "problem": pl.String} | dict.fromkeys(_SPELLINGS, pl.String))
_OWN_NAMES = {"clientaccountid", "currencyprimary", "ibcommission", "iborderid", "ibexecid"}
_EXECUTIONS = ("Trade", "TradeConfirm")
_SUMMARIES = ("Order", "Lot", "SymbolSummary", "AssetSummary", "WashSale")
_FRAMING = ("BOF", "BOA", "BOS", "EOS", "EOA", "EOF")
_AGAIN = "Run the Flex query again."

Record = dict[str, str | int | None]


def is_flex_xml(file: InputFile) -> bool:
    head = file.head_text.lstrip()
    return head.startswith("<") and re.search(r"<(!DOCTYPE\s+)?Flex(QueryResponse|Statements?)\b", head) is not None


def is_flex_csv(file: InputFile) -> bool:
    return _csv_separator(file) is not None


def _csv_separator(file: InputFile) -> str | None:
    """What lies between the names in the header of the trades, if there is one."""
    lines = [line for line in file.head_text.splitlines() if "symbol" in line.lower()]
    return next((mark for line in lines for mark in ",|\t;" if _is_trade_header(line.split(mark))), None)


def xml_records(file: InputFile) -> pl.DataFrame:
    return _frame(_xml_records(file))


def csv_records(file: InputFile) -> pl.DataFrame:
    return _frame(_csv_records(file))


def _frame(records: Iterable[Record]) -> pl.DataFrame:
    return pl.DataFrame(list(records), schema=_SCHEMA)


def _record(cells: Iterable[tuple[str | None, str]], line: int) -> Record:
    filled = {field: text for field, cell in cells if field and (text := cell.strip()) not in ("", "--", "N/A")}
    # A script that saved the statement again may have taken its ids for floats.
    filled |= {
        field: text.removesuffix(".0") for field, text in filled.items() if field.endswith(("trade_id", "order_id"))
    }
    return {**filled, "source_line": line}


def _xml_records(file: InputFile) -> Iterator[Record]:
    from lxml import etree  # type: ignore[import-untyped,unused-ignore]

    has_dtd = InputError(file.name, "the XML declares a DTD or entities, which no Flex statement does.", _AGAIN)
    if "<!DOCTYPE" in file.head_text:
        raise has_dtd
    parser = etree.XMLPullParser(["start", "end"], resolve_entities=False, load_dtd=False, no_network=True)
    try:
        # libxml2 guesses the lines of elements past 65,535, so it is fed one line at a time.
        with file.path.open("rb") as source:
            for line, text in enumerate(source, 1):
                parser.feed(text)
                for event, element in parser.read_events():
                    if event == "end":
                        element.clear()
                    elif element.getparent() is None and element.getroottree().docinfo.doctype:
                        raise has_dtd
                    elif element.tag in _EXECUTIONS:
                        yield _record(((_FIELD_OF.get(name.lower()), cell) for name, cell in element.items()), line)
                    elif element.tag in _SUMMARIES:
                        yield {"source_line": line, "detail": "SUMMARY"}
            parser.close()
    except etree.XMLSyntaxError as error:
        problem = f"the XML is damaged or cut short ({error.msg})."
        raise InputError(file.name, problem, _AGAIN, line=error.lineno or None) from None


def _is_trade_header(cells: list[str]) -> bool:
    keys = {name_key(cell) for cell in cells}
    fields = {_FIELD_OF.get(key) for key in keys}
    names_a_trade = not fields.isdisjoint({"buy_sell", "commission", "order_id", "exec_id"})
    return {"symbol", "quantity", "price"} <= fields and names_a_trade and not keys.isdisjoint(_OWN_NAMES)


def _is_header(cells: list[str]) -> bool:
    """Each section of a statement starts with its own."""
    keys = set(map(name_key, cells))
    return not _OWN_NAMES.isdisjoint(keys) or {"symbol", "quantity"} <= keys


def _csv_records(file: InputFile) -> Iterator[Record]:
    fields: Mapping[int, str | None] = {}
    with file.path.open(encoding=file.encoding, errors="replace", newline="") as source:
        rows = csv.reader(source, delimiter=_csv_separator(file) or ",", skipinitialspace=True)
        try:
            for cells in rows:
                if not "".join(cells).strip() or cells[0] in _FRAMING:
                    continue
                if cells[0] == "HEADER" or _is_header(cells):
                    names = cells if _is_trade_header(cells) else []
                    fields = {position: _FIELD_OF.get(name_key(name)) for position, name in enumerate(names)}
                elif fields and len(cells) != len(fields):
                    problem = f"the row has {len(cells)} cells, and its header has {len(fields)}."
                    yield {"source_line": rows.line_num, "problem": problem}
                elif fields:
                    yield _record(zip(fields.values(), cells, strict=True), rows.line_num)
        except csv.Error as error:
            raise InputError(file.name, f"the CSV is damaged ({error}).", _AGAIN, line=rows.line_num) from None
