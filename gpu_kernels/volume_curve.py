"""How volume is spread over a day: the opening auction, equal parts of regular hours, then the closing auction.

The parts are shares of the day's trading time, so half days and days with a lunch break have the same shape.
"""

from gpu_kernels.arrays import Floats, FloatTable
from gpu_kernels.backend import helper, kernel
from gpu_kernels.hours import Hours, is_regular, trading_time
from gpu_kernels.marks import AUCTION, CLOSING, OPENING
from gpu_kernels.prints import Prints, is_eligible

PARTS = 78
CURVE_POINTS = PARTS + 2


@kernel
def bin_volume(
    start: int, stop: int, step: int, hours: Hours, prints: Prints, curves: FloatTable, value: Floats
) -> None:
    """Scatter each day's eligible volume into its curve, and add up its value."""
    for day in range(start, stop, step):
        for point in range(CURVE_POINTS):
            curves[day, point] = 0.0
        parts_per_time, total = PARTS / trading_time(hours, day, hours.close[day]), 0.0
        for row in range(prints.offsets[day], prints.offsets[day + 1]):
            marks, time = prints.marks[row], prints.time[row]
            if not is_eligible(prints, row) or not (marks & AUCTION or is_regular(hours, day, time)):
                continue
            point = 1 + min(int(trading_time(hours, day, time) * parts_per_time), PARTS - 1)
            point = 0 if marks & OPENING else CURVE_POINTS - 1 if marks & CLOSING else point
            curves[day, point] += prints.size[row]
            total += prints.size[row] * prints.price[row]
        value[day] = total


@helper
def expected_volume(hours: Hours, day: int, curves: FloatTable, curve: int, through: int) -> float:
    """Volume expected up to and including a time, from a cumulative curve. A half day expects less of it."""
    if through < hours.open[day]:
        return 0.0
    length = trading_time(hours, day, hours.close[day])
    if through >= hours.close[day]:
        return float(length * curves[curve, CURVE_POINTS - 1])
    position = PARTS * (trading_time(hours, day, through) / length)
    part = min(int(position), PARTS - 1)
    return float(length * (curves[curve, part] + (position - part) * (curves[curve, part + 1] - curves[curve, part])))
