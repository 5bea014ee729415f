"""The currency of an instrument that names none."""

import re

_BY_CURRENCY = {
    "USD": "XNYS CMES IEPA XCBF us_futures",
    "EUR": "ASEX XAMS XBRA XBRU XCYS XDUB XDUS XEEE XETR XEUR XFRA XHAM XHEL XLIS XLIT XLJU XLUX XMAD XMIL XPAR "
    "XRIS XSTU XTAL XWBO XZAG",
}
_BY_MARKET = {market: currency for currency, markets in _BY_CURRENCY.items() for market in markets.split()} | dict(
    pair.split(":")
    for pair in ["AIXK:KZT", "BVMF:BRL", "XASX:AUD", "XBDA:BMD", "XBEL:RSD", "XBKK:THB", "XBOG:COP", "XBOM:INR", "XBSE:RON", "XBUD:HUF", "XBUE:ARS", "XCSE:DKK", "XDFM:AED", "XHKG:HKD", "XICE:ISK", "XIDX:IDR", "XIST:TRY", "XJSE:ZAR", "XKAR:PKR", "XKLS:MYR", "XKRX:KRW", "XLIM:PEN", "XLON:GBP", "XMEX:MXN", "XMOS:RUB", "XNZE:NZD", "XOSL:NOK", "XPHS:PHP", "XPRA:CZK", "XSAU:SAR", "XSES:SGD", "XSGO:CLP", "XSHG:CNY", "XSTO:SEK", "XSWX:CHF", "XTAE:ILS", "XTAI:TWD", "XTKS:JPY", "XTSE:CAD", "XWAR:PLN"]
)
_SEPARATED_PAIR = re.compile(r"[A-Z0-9]+[-/_.]([A-Z]{3,5})")
_JOINED_PAIR = {"FX": re.compile(r"[A-Z]{3}([A-Z]{3})"), "CRYPTO": re.compile(r".+(USDT|USDC|USD|EUR|GBP|JPY|BTC|ETH)")}


def default_currency(symbol: str, market: str) -> str:
    """The market's currency, or a pair's second one.

    Where neither is known the name is "SYMBOL units", so that its money is not added to any other's.
    """
    if market in _JOINED_PAIR:
        pair = _SEPARATED_PAIR.fullmatch(symbol.upper()) or _JOINED_PAIR[market].fullmatch(symbol.upper())
        if pair:
            return pair[1]
    return _BY_MARKET.get(market, f"{symbol} units")
