"""Quotes weighted by how long they stood.

A reduction over fixed blocks of rows comes first. A span of time is then the rows at its two ends plus the whole
blocks between, added in a fixed order, so the result does not depend on the device or on how work was shared out.
"""

import math

from gpu_kernels.arrays import Floats, FloatTable
from gpu_kernels.backend import helper, kernel
from gpu_kernels.hours import Hours, period_bounds, trading_time
from gpu_kernels.quotes import STALE_AFTER, Quotes, is_quoted, mid_of, quote_row

BLOCK_ROWS = 128
SUMS_PER_BLOCK = 3


def block_count(rows: int) -> int:
    """A row stands until the next one, so the last row is in no block."""
    return max(rows - 1, 0) // BLOCK_ROWS


@helper
def _row_sums(quotes: Quotes, row: int, duration: int) -> tuple[float, float, float]:
    bid, ask, stood = quotes.bid[row], quotes.ask[row], float(duration)
    mid = mid_of(bid, ask)
    crossed = stood if bid > ask and is_quoted(bid) and is_quoted(ask) else 0.0
    return (0.0, 0.0, crossed) if math.isnan(mid) else (mid * stood, stood, crossed)


@kernel
def sum_quote_blocks(start: int, stop: int, step: int, quotes: Quotes, blocks: FloatTable) -> None:
    """For each block: mid × time, time with a mid, and time crossed. Blocks that span two days are never read."""
    for block in range(start, stop, step):
        area = covered = crossed = 0.0
        for row in range(block * BLOCK_ROWS, (block + 1) * BLOCK_ROWS):
            sums = _row_sums(quotes, row, quotes.time[row + 1] - quotes.time[row])
            area, covered, crossed = area + sums[0], covered + sums[1], crossed + sums[2]
        blocks[block, 0], blocks[block, 1], blocks[block, 2] = area, covered, crossed


@helper
def sum_quotes(quotes: Quotes, blocks: FloatTable, day: int, since: int, until: int) -> tuple[float, float, float]:
    """The three sums from `since` to `until`, starting with the quote in force."""
    area = covered = crossed = 0.0
    row, last = max(quote_row(quotes, day, since), int(quotes.offsets[day])), quote_row(quotes, day, until)
    while row <= last:
        if row % BLOCK_ROWS == 0 and row + BLOCK_ROWS <= last and quotes.time[row] >= since:
            block = row // BLOCK_ROWS
            sums = (blocks[block, 0], blocks[block, 1], blocks[block, 2])
            row += BLOCK_ROWS
        else:
            ends = quotes.time[row + 1] if row < last else until
            sums = _row_sums(quotes, row, ends - max(quotes.time[row], since))
            row += 1
        area, covered, crossed = area + sums[0], covered + sums[1], crossed + sums[2]
    return area, covered, crossed


@kernel
def crossed_rates(
    start: int, stop: int, step: int, hours: Hours, quotes: Quotes, blocks: FloatTable, out: Floats
) -> None:
    """The share of each day's regular hours during which its quote was crossed."""
    for day in range(start, stop, step):
        crossed = 0.0
        for period in range(2 * day, 2 * day + 2):
            since, until = period_bounds(hours, period, False)
            if since < until and quotes.offsets[day] < quotes.offsets[day + 1]:
                until = min(until, quotes.time[quotes.offsets[day + 1] - 1] + STALE_AFTER)
                crossed += sum_quotes(quotes, blocks, day, min(since, until), until)[2]
        out[day] = crossed / trading_time(hours, day, hours.close[day])
