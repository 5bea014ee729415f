"""Prices and activity as they would have been without the desk."""

from dataclasses import dataclass

import numpy as np

from sample_data.arrays import Floats, Ints
from sample_data.clock import FULL_DAY_MINUTES, MINUTE, SECOND, Clock
from sample_data.stocks import Stock

_OVERNIGHT_VOLATILITY = 0.5
"""Against a full session's."""


@dataclass(frozen=True)
class Climate:
    """What all stocks share. The curves hold each minute's expected share of a full day."""

    clock: Clock
    volume_curve: Floats
    variance_curve: Floats
    day_activity: Floats
    second_shocks: Floats
    night_shocks: Floats

    def volume_share(self, start: int, end: int) -> float:
        """Expected continuous volume between two whole minutes, as a share of a full day's."""
        return float(self.volume_curve[start // MINUTE : end // MINUTE].sum())


@dataclass(frozen=True)
class Market:
    """One stock over all the days."""

    stock: Stock
    clock: Clock
    log_mid: Floats
    """One value a second."""
    activity: Floats
    """Each minute's volume as a share of an average full day's."""

    def log_mid_at(self, time: Ints) -> Floats:
        return self.log_mid[time // SECOND]

    def event_times(self, rng: np.random.Generator, per_day: float) -> Ints:
        """Sorted random times, denser where the stock is busier."""
        expected = np.concatenate([[0], np.cumsum(self.activity * per_day)])
        arrivals = np.cumsum(rng.standard_exponential(int(expected[-1]) + 1))
        minutes = np.interp(arrivals[:-1] * (expected[-1] / arrivals[-1]), expected, np.arange(len(expected)))
        return np.asarray(minutes * MINUTE, np.int64)


def draw_climate(rng: np.random.Generator, clock: Clock) -> Climate:
    full_day = np.arange(FULL_DAY_MINUTES)
    since, left = clock.minutes_since_open, clock.minutes_to_close
    return Climate(
        clock,
        volume_curve=_volume_shape(since, left) / _volume_shape(full_day, FULL_DAY_MINUTES - full_day).sum(),
        variance_curve=_variance_shape(since, left) / _variance_shape(full_day, FULL_DAY_MINUTES - full_day).sum(),
        day_activity=_mean_one_noise(rng.standard_normal(len(clock.dates)), 0.1),
        second_shocks=rng.standard_normal(len(since) * 60),
        night_shocks=rng.standard_normal(len(clock.dates)),
    )


def draw_market(rng: np.random.Generator, stock: Stock, climate: Climate) -> Market:
    clock = climate.clock
    day_level = climate.day_activity * _mean_one_noise(rng.standard_normal(len(clock.dates)), 0.15)
    # One factor drives both volume and variance, so that busy spells are also volatile ones.
    bustle = day_level[clock.day_of_minute] * _mean_one_noise(_lingering_shocks(rng, len(clock.day_of_minute)), 0.25)

    returns = _correlated_shocks(rng, climate.second_shocks, stock.market_correlation)
    returns *= np.repeat(stock.volatility * np.sqrt(climate.variance_curve * bustle / 60), 60)
    gaps = _correlated_shocks(rng, climate.night_shocks, stock.market_correlation)
    returns[clock.starts // SECOND] += gaps * stock.volatility * _OVERNIGHT_VOLATILITY
    returns[0] += np.log(stock.price)
    return Market(stock, clock, np.cumsum(returns), climate.volume_curve * bustle)


def _volume_shape(since_open: Ints, to_close: Ints) -> Floats:
    morning = 1.2 * np.exp(-since_open / 10) + 1.8 * np.exp(-since_open / 50)
    afternoon = 2.2 * np.exp(-to_close / 28) + 2.0 * np.exp(-to_close / 5)
    return np.asarray(1 + morning + afternoon)


def _variance_shape(since_open: Ints, to_close: Ints) -> Floats:
    return np.asarray(1 + 6 * np.exp(-since_open / 12) + 2 * np.exp(-since_open / 70) + 1.5 * np.exp(-to_close / 25))


def _mean_one_noise(shocks: Floats, spread: float) -> Floats:
    return np.exp(spread * shocks - spread**2 / 2)


def _lingering_shocks(rng: np.random.Generator, minutes: int) -> Floats:
    memory = np.exp(-np.arange(20) / 4)
    return np.convolve(rng.standard_normal(minutes + len(memory) - 1), memory / np.linalg.norm(memory), mode="valid")


def _correlated_shocks(rng: np.random.Generator, common: Floats, correlation: float) -> Floats:
    shocks = rng.normal(0, np.sqrt(1 - correlation**2), len(common))
    shocks += correlation * common
    return shocks
