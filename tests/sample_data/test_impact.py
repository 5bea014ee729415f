import numpy as np
import pytest

from sample_data.clock import HOUR, MILLISECOND, MINUTE
from sample_data.impact import price_shift
from sample_data.slicing import MID, Children
from sample_data.stocks import MEAN_PRINT_SIZE, Stock

STOCK = Stock("ZORVAN", 50, 4, 0.02, 0.5, prints_per_day=1e6 / MEAN_PRINT_SIZE, closing_share=0.1)


@pytest.mark.parametrize("side", [1, -1])
def test_a_fill_leaks_before_it_then_pushes_the_price_and_leaves_a_part_behind(side):
    seen = HOUR - 100 * MILLISECOND
    fill = Children._make(np.array([value]) for value in (0, HOUR, 10_000, side, MID, 0.0, seen, 7.0, 0.0))
    shift = price_shift(STOCK, fill, np.array([seen - 1, seen, HOUR + 5 * MINUTE, 5 * HOUR]))
    # 1% of the day's volume at 200 bps of volatility: 2 bps for good, and 0.45 x 200 x 0.1 = 9 bps that fade.
    np.testing.assert_allclose(side * shift * 1e4, [0, 7, 2 + 9 / np.e, 2], atol=1e-6)
