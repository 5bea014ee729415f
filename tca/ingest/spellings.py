"""Other names that columns go by, as `name_key` writes them.

A name is listed only where it has one meaning. `price` on an order may be its limit or its average, and
`amount` may be shares or money, so those need --map.
"""

import re
import unicodedata
from functools import cache

from tca.schema import INPUT_TABLES, SET_BY_LOAD, Table, Unit

SIGNED_QUANTITY = "signedquantity signedqty signedshares"
_QUANTITY = "qty shares units contracts"
_TIME = "timestamp datetime dt ts transacttime eventtime"
_TRADE_TIME = f"{_TIME} tradetime tradedatetime tradetimestamp exectime executiontime"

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
        "quantity": f"{_QUANTITY} {SIGNED_QUANTITY} lastqty lastshares fillqty fillquantity fillsize filled filledqty "
        "filledquantity execqty execquantity executedqty executedquantity tradeqty tradequantity",
        "price": "px lastpx lastprice fillprice fillpx execprice execpx executedprice executionprice tradeprice",
        "fees": "fee commission commissions comm totalfees",
        "fee_currency": "feeccy feescurrency commissioncurrency commcurrency",
        "liquidity": "liq liquidityflag liquidityind liquidityindicator lastliquidityind makertaker",
    },
    "amendments": {
        "time": "amendtime amendmenttime",
        "quantity": f"{_QUANTITY} orderqty newqty newquantity",
        "limit_price": "newlimit newlimitprice",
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
    },
    "quotes": {
        "time": "quotetime timem",
        "bid_size": "bsize bidsiz bidsz bidqty bidquantity bidvolume bestbidsize",
        "ask_size": "asize asksiz asksz askqty askquantity askvolume bestasksize ofrsiz ofrsize offersize",
    },
}
# Read once the table is known, but no evidence of which table it is.
_BORROWED = {
    "orders": {"quantity": "size", "arrival_time": f"time {_TIME}"},
    "fills": {"quantity": "size volume"},
    "schedule": {"scheduled_quantity": "quantity qty cumqty cumquantity"},
    "trades": {"size": "quantity qty shares lastqty"},
}


def name_key(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def date_column_of(time_column: str) -> str:
    """The column that may hold the date of a time of day: `end_date` for `end_time`."""
    return "date" if time_column in ("time", "arrival_time") else time_column.replace("_time", "_date")


@cache
def readable_columns(table_name: str) -> tuple[str, ...]:
    """The columns that a file can give: the table's own, and the dates of its times."""
    columns = [column for column in INPUT_TABLES[table_name] if column.name not in SET_BY_LOAD]
    return (*(c.name for c in columns), *(date_column_of(c.name) for c in columns if c.unit is Unit.TIME))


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
