"""Other names that columns go by, as `name_key` writes them.

A name is listed only where it has one meaning. `price` on an order may be its limit or its average, and
`amount` may be shares or money, so those need --map.
"""

import re
import unicodedata
from functools import cache

from tca.schema import INPUT_TABLES, SET_BY_LOAD, Column, Table, Unit

SIGNED_QUANTITY = "signedquantity signedqty signedshares"
_QUANTITY = "qty shares units contracts"
_TIME = "timestamp datetime dt ts transacttime eventtime"
_TRADE_TIME = f"{_TIME} tradetime tradedatetime tradetimestamp exectime executiontime"

_BAR = {
    "open": "o openprice openpx pxopen",
    "high": "h highprice highpx pxhigh",
    "low": "l lowprice lowpx pxlow",
    "close": "c closeprice closepx closingprice pxclose pxlast",
    "volume": "v vol totalvolume pxvolume",
    "vwap": "vw wap vwapprice",
}
_SUFFIX = "symsuffix"

_IN_ANY_TABLE = {
    "order_id": "ordid order orderno ordernum ordernumber orderref clordid clientorderid",
    "symbol": "sym ticker tickersymbol instrument security stock ric symroot",
    "side": "buysell bs direction action way orderside tradeside",
    "time": _TIME,
    "date": "tradedate tradingdate tradeday day",
    "limit_price": "limit limitpx lmtprice lmtpx lmt pricelimit",
    "venue": "exchange exch ex lastmkt lastmarket executionvenue execvenue mic",
    "broker": "brokerid brokername execbroker executingbroker counterparty",
    "account": "acct accountid accountno accountnumber accountname",
    "bid": "bidprice bidpx bestbid bestbidprice nbb marketbid",
    "ask": "askprice askpx bestask bestaskprice offer ofr offerprice offerpx bestoffer bestofferprice nbo marketask",
}
_IN_TABLE = {
    "orders": {
        "quantity": f"{_QUANTITY} {SIGNED_QUANTITY} orderqty orderquantity ordersize ordered orderedquantity",
        "arrival_time": "arrival arrived arrivaltimestamp arrivaldatetime ordertime orderdatetime received "
        "receivedtime receivedat created createdat createdtime createtime entrytime",
        "date": "arrivaldate orderdate createdate createddate",
        "start_time": "start starttimestamp startdatetime effectivetime",
        "end_time": "end endtimestamp enddatetime expiretime expirytime",
        "done_time": "done canceltime cancelledtime canceledtime cancelledat canceledat",
        "decision_time": "decided decisiontimestamp",
        "decision_price": "decisionpx",
        "order_type": "ordtype",
        "time_in_force": "tif",
        "algo": "algorithm algoname algostrategy strategy",
        "target_rate": "targetparticipation targetparticipationrate targetpov povrate pov",
        "parent_order_id": "parentid parentorder",
        "capacity": "ordercapacity",
        "trader": "traderid tradername",
    },
    "fills": {
        "fill_id": "execid executionid tradeid fill fillno",
        "time": f"{_TRADE_TIME} filltime filltimestamp filldatetime executedat",
        "date": "filldate execdate executiondate",
        "quantity": f"{_QUANTITY} {SIGNED_QUANTITY} lastqty lastshares fillqty fillshares fillquantity "
        "fillsize filled filledqty filledquantity execqty execquantity executedqty executedquantity "
        "tradeqty tradequantity",
        "price": "px lastpx lastprice fillprice fillpx execprice execpx executedprice executionprice tradeprice",
        "fees": "fee commission commissions comm totalfees",
        "fee_currency": "feeccy feescurrency commissioncurrency commcurrency",
        "liquidity": "liq liquidityflag liquidityind liquidityindicator lastliquidityind makertaker",
        "order_quantity": "orderqty ordersize orderedquantity",
        "order_time": "orderdatetime ordertimestamp",
    },
    "amendments": {
        "time": "amendtime amendmenttime",
        "quantity": f"{_QUANTITY} orderqty newqty newquantity",
        "limit_price": "newlimit newlimitprice",
        "done_time": "canceltime cancelledtime canceledtime cancelledat canceledat",
    },
    "corrections": {
        "corrected_fill_id": "execrefid reffillid origfillid originalfillid origexecid originalexecid origtradeid "
        "originaltradeid correctedexecid corrects",
        "action": "correctiontype exectype exectranstype",
        "fill_id": "execid executionid correctionid",
        "time": "reporttime correctiontime",
        "quantity": f"{_QUANTITY} lastqty lastshares newqty newquantity correctedqty correctedquantity",
        "price": "px lastpx newprice correctedprice",
        "fees": "fee commission newfees",
    },
    "interval_log": {
        "time": "intervalstart interval",
        "executed_quantity": "totexec totexecqty 10stotexec execqty executed executedqty",
        "scheduled_quantity": "schdqty schedqty scheduled scheduledqty",
        "market_volume": "intvol 10sintvol intervalvolume marketvol mktvol mktvolume",
        "price": "px avgprice avgpx execprice execpx",
    },
    "schedule": {"scheduled_quantity": "scheduled scheduledqty schedqty cumscheduledquantity"},
    "instruments": {
        "market": "mic exchange primaryexchange listingexchange",
        "asset_class": "assettype securitytype",
        "currency": "ccy",
        "multiplier": "contractmultiplier contractsize pointvalue",
        "tick_size": "tick mintick",
        "lot_size": "lot roundlot",
        "shares_outstanding": "sharesout",
    },
    "trades": {
        "time": f"{_TRADE_TIME} timem",
        "price": "px last lastpx lastprice tradeprice",
        "size": "sz volume vol tradesize tradevolume lastsize",
        "condition": "cond conditions salecondition tradecondition trscond",
        "correction": "corr trcorr correctionindicator tradecorrectionindicator",
        "symbol_suffix": _SUFFIX,
    },
    "quotes": {
        "time": "quotetime timem",
        "bid_size": "bsize bidsiz bidsz bidqty bidquantity bidvolume bestbidsize bestbidsiz bestbidsizeshares",
        "ask_size": "asize asksiz asksz askqty askquantity askvolume bestasksize ofrsiz ofrsize offersize "
        "bestasksiz bestasksizeshares",
        "symbol_suffix": _SUFFIX,
    },
    "bars": {**_BAR, "time": "t bartime barstart starttime opentime windowstart"},
    "daily_bars": _BAR,
    "splits": {"date": "exdate effectivedate splitdate executiondate", "ratio": "split splitratio stocksplits"},
    "fx_rates": {
        "date": "ratedate asof asofdate",
        "pair": "currencypair ccypair fxpair cross symbol ticker",
        "base": "basecurrency baseccy from fromcurrency fromccy ccy1",
        "quote": "quotecurrency quoteccy to tocurrency toccy ccy2 termcurrency countercurrency",
        "rate": "fxrate exchangerate spot spotrate",
    },
    "symbol_map": {
        "alias": "theirs theirsymbol vendorsymbol brokersymbol sourcesymbol fromsymbol",
        "symbol": "ours oursymbol tosymbol",
    },
}
# Read once the table is known, but no evidence of which table it is.
_BORROWED = {
    "orders": {"quantity": "size", "arrival_time": f"time {_TIME}"},
    "fills": {"quantity": "size volume"},
    "schedule": {"scheduled_quantity": "quantity qty cumqty cumquantity"},
    "trades": {"size": "quantity qty shares lastqty amount"},
    "corrections": {"action": "type"},
    "interval_log": {"market_volume": "volume", "price": "vwap"},
    "bars": {"close": "last"},
    "daily_bars": {"date": f"time t bartime barstart starttime opentime windowstart {_TIME}", "close": "last"},
    "splits": {"ratio": "factor splitfactor"},
    "fx_rates": {"date": f"time {_TIME}", "rate": "close mid price pxlast"},
    "symbol_map": {"alias": "from", "symbol": "to"},
}
# Columns that a table's own are made from.
_INGREDIENTS = {"trades": ("symbol_suffix",), "quotes": ("symbol_suffix",), "fx_rates": ("pair",)}


def name_key(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def date_column_of(time_column: str) -> str:
    """The column that may hold the date of a time of day: `end_date` for `end_time`."""
    return "date" if time_column in ("time", "arrival_time") else time_column.replace("_time", "_date")


def given_columns(table: Table) -> list[Column]:
    """The table's columns that come from the file and not from the load."""
    return [column for column in table if column.required or column.name not in SET_BY_LOAD]


@cache
def readable_columns(table_name: str) -> tuple[str, ...]:
    """The columns that a file can give: the table's own, the dates of its times, and what its own are made from."""
    columns = given_columns(INPUT_TABLES[table_name])
    dates = (date_column_of(column.name) for column in columns if column.unit is Unit.TIME)
    return (*(column.name for column in columns), *dates, *_INGREDIENTS.get(table_name, ()))


def spellings(table: Table, column: str, *, borrowed: bool) -> set[str]:
    sources = [_IN_ANY_TABLE, _IN_TABLE[table.name], _BORROWED.get(table.name, {}) if borrowed else {}]
    return {key for source in sources for key in source.get(column, "").split()}


@cache
def known_keys() -> frozenset[str]:
    """Every name that stands for a column of some table."""
    return frozenset(
        key
        for table in INPUT_TABLES.values()
        for column in readable_columns(table.name)
        for key in (name_key(column), *spellings(table, column, borrowed=True))
    )
