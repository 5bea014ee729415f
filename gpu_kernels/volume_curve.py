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


@helper
def _parts_passed(passed: int, length: int) -> float:
    """Multiplied first, which makes the edge of a part a whole number exactly."""
    return PARTS * passed / length


@kernel
def bin_volume(
    start: int, stop: int, step: int, hours: Hours, prints: Prints, curves: FloatTable, value: Floats
) -> None:
    """Scatter each day's eligible volume into its curve, and add up its value."""
    for day in range(start, stop, step):
        for point in range(CURVE_POINTS):
            curves[day, point] = 0.0
        length, total = trading_time(hours, day, hours.close[day]), 0.0
        for row in range(prints.offsets[day], prints.offsets[day + 1]):
            marks, time = prints.marks[row], prints.time[row]
            if not is_eligible(prints, row) or not (marks & AUCTION or is_regular(hours, day, time)):
                continue
            point = 1 + min(int(_parts_passed(trading_time(hours, day, time), length)), PARTS - 1)
            point = 0 if marks & OPENING else CURVE_POINTS - 1 if marks & CLOSING else point
            curves[day, point] += prints.size[row]
            total += prints.size[row] * prints.price[row]
        value[day] = total


@helper
def expected_share(hours: Hours, day: int, curves: FloatTable, curve: int, time: int, inclusive: bool) -> float:
    """The share of the day's volume expected by a time, from a cumulative curve. An auction then needs `inclusive`."""
    through = time if inclusive else time - 1
    if through < hours.open[day]:
        return 0.0
    if through >= hours.close[day]:
        return float(curves[curve, CURVE_POINTS - 1])
    position = _parts_passed(trading_time(hours, day, time), trading_time(hours, day, hours.close[day]))
    part = int(position)
    return float(curves[curve, part] + (position - part) * (curves[curve, part + 1] - curves[curve, part]))
