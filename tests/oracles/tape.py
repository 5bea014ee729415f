"""One symbol's market data, date by date."""

from collections import defaultdict

from tests.oracles.prints import DayPrints
from tests.oracles.quotes import STALE, DayQuotes


class Tape:
    def __init__(self, market, trades, quotes, settings):
        self.market = market
        self.prints = defaultdict(lambda: DayPrints([], None, settings))
        self.quotes = defaultdict(lambda: DayQuotes([]))
        for day, rows in self._by_day(trades).items():
            self.prints[day] = DayPrints(rows, day, settings)
        for day, rows in self._by_day(quotes).items():
            self.quotes[day] = DayQuotes(rows)

    def _by_day(self, rows):
        days = defaultdict(list)
        for row in rows:
            days[self.market.day_of(row["time"])].append(row)
        return days

    def mid(self, t):
        return self.quotes[self.market.day_of(t)].at(t).mid

    def price_as_trading_opens(self, day, start, wait_until=0):
        """`start` is the open or the end of lunch. A first mid must come soon, or by `wait_until`."""
        if start == day.open and (price := self.prints[day].auction_price("open")):
            return price
        return self.quotes[day].first_mid(start, min(max(start + STALE, wait_until), dict(day.sessions)[start]))

    def close_price(self, day):
        prints = self.prints[day]
        if price := prints.auction_price("close"):
            return price
        regular = [p for p in prints.regular if p.stamp == p.time]
        if regular and (day.close <= prints.last_stamp + STALE or self.quotes[day].at(day.close).time):
            return regular[-1].price
        return None

    def is_crossed_day(self, day):
        spans = [span for start, end in day.sessions for span in self.quotes[day].standing(start, end)]
        return sum(length for quote, length in spans if quote.crossed) > 0.05 * day.length
