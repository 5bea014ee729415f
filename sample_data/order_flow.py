"""The ordinary orders that reach the desk."""

from dataclasses import dataclass, replace

import numpy as np

from sample_data.arrays import Ints
from sample_data.brokers import Broker
from sample_data.clock import FULL_DAY_MINUTES, HOUR, MINUTE, SECOND
from sample_data.market import Climate
from sample_data.stocks import BPS, ROUND_LOT, Stock
from sample_data.ticket import Ticket


@dataclass(frozen=True)
class Habit:
    """How the desk uses an algo."""

    share_of_orders: float
    minutes: tuple[int, int]
    participation: tuple[float, float]


_HABITS: dict[str | None, Habit] = {
    "VWAP": Habit(0.33, minutes=(45, 200), participation=(0.025, 0.11)),
    "TWAP": Habit(0.17, minutes=(20, 100), participation=(0.03, 0.12)),
    "POV": Habit(0.21, minutes=(20, 60), participation=(0.05, 0.15)),
    "IS": Habit(0.19, minutes=(15, 45), participation=(0.05, 0.16)),
    "Close": Habit(0.08, minutes=(12, 40), participation=(0.03, 0.2)),
    None: Habit(0.02, minutes=(15, 60), participation=(0.03, 0.08)),
}
_POV_TARGETS = (0.05, 0.08, 0.1, 0.1, 0.12, 0.15)


@dataclass(frozen=True)
class OrderFlow:
    rng: np.random.Generator
    climate: Climate
    stocks: list[Stock]
    brokers: list[Broker]
    sides: Ints
    """By day and stock: a desk does not buy and sell one name at once."""

    def day(self, day: int, count: int, stocks: list[int]) -> list[Ticket]:
        """`count` orders in the given stocks, more of them in the liquid ones."""
        weights = np.sqrt([self.stocks[stock].prints_per_day for stock in stocks])
        names = self.rng.choice(stocks, count, p=weights / weights.sum()).tolist()
        habits = self.rng.choice(len(_HABITS), count, p=[habit.share_of_orders for habit in _HABITS.values()])
        tickets: list[Ticket] = []
        for stock, habit in zip(names, habits, strict=True):
            algo = list(_HABITS)[habit]
            # Two POV orders in one name would chase each other's volume.
            if algo == "POV" and any(other.stock == stock and other.algo == "POV" for other in tickets):
                algo = "IS"
            tickets.append(self._ordinary(day, stock, algo))
        return tickets

    def overnight(self, day: int, stock: int) -> Ticket:
        """An order from one afternoon to the next morning."""
        close = int(self.climate.clock.ends[day])
        return self.ticket(day, stock, "TWAP", close - 90 * MINUTE, close + 2 * HOUR, participation=0.04)

    def ticket(self, day: int, stock: int, algo: str | None, start: int, end: int, participation: float) -> Ticket:
        """A plain order, sized to be `participation` of the volume that others are expected to trade."""
        volume = self.stocks[stock].daily_volume * self.climate.volume_share(start, end)
        clock = self.climate.clock
        half_day = clock.ends[day] - clock.starts[day] < FULL_DAY_MINUTES * MINUTE
        return Ticket(
            stock=stock,
            side=int(self.sides[day, stock]),
            broker=self.brokers[self.rng.integers(len(self.brokers))],
            algo=algo,
            quantity=_round_lots(participation * volume),
            start=start,
            end=end,
            notice=int(self.rng.integers(5 * SECOND, 90 * SECOND)),
            # Earlier days say little about a half day's volume, so a simulated schedule would show false gaps.
            own_schedule=algo == "VWAP" and bool(half_day),
        )

    def _ordinary(self, day: int, stock: int, algo: str | None) -> Ticket:
        rng, habit = self.rng, _HABITS[algo]
        opening, close = int(self.climate.clock.starts[day]), int(self.climate.clock.ends[day])
        length = min(int(rng.integers(*habit.minutes)) // 5 * 5 * MINUTE, close - opening - 30 * MINUTE)
        participation = float(np.exp(rng.uniform(*np.log(habit.participation))))
        auction_volume = self.stocks[stock].daily_volume * self.stocks[stock].closing_share

        if algo == "Close":
            quantity = _round_lots(participation * auction_volume)
            ticket = self.ticket(day, stock, algo, close - length, close, participation)
            return replace(ticket, quantity=quantity, auction_quantity=quantity)
        if algo == "VWAP" and rng.random() < 0.08:
            ticket = self.ticket(day, stock, algo, close - length, close, participation)
            kept = _round_lots(participation * auction_volume)
            return replace(ticket, quantity=ticket.quantity + kept, auction_quantity=kept, own_schedule=True)
        if algo in ("VWAP", "TWAP") and length >= 90 * MINUTE and rng.random() < 0.12:
            ticket = self.ticket(day, stock, algo, opening, opening + length, participation)
            return replace(ticket, notice=int(rng.integers(5 * MINUTE, HOUR)))

        start = opening + int(rng.integers(5, (close - opening - length) // MINUTE - 5)) * MINUTE
        if algo == "POV":
            target = _POV_TARGETS[rng.integers(len(_POV_TARGETS))]
            ticket = self.ticket(day, stock, algo, start, start + length, target * rng.uniform(0.75, 1))
            return self._interrupted(replace(ticket, target_rate=target))
        ticket = self.ticket(day, stock, algo, start, start + length, participation)
        if algo == "IS" and rng.random() < 0.08:
            ticket = replace(ticket, urgency=3.5, own_schedule=True)
        return self._interrupted(ticket)

    def _interrupted(self, ticket: Ticket) -> Ticket:
        """Some orders are cancelled part-way, and some have a limit that the price may reach."""
        chance = self.rng.random()
        if ticket.algo is None or chance < 0.05:
            elapsed = self.rng.uniform(0.3, 0.85) * (ticket.end - ticket.start)
            return replace(ticket, cancelled=ticket.start + int(elapsed))
        if chance < 0.35:
            return replace(ticket, limit_bps=self.rng.uniform(0.3, 1) * self.stocks[ticket.stock].volatility / BPS)
        return ticket


def _round_lots(shares: float) -> int:
    return max(round(shares / ROUND_LOT), 2) * ROUND_LOT
