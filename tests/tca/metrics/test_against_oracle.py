import os

import pytest

from tests.tca.metrics.comparison import differences, expected_tables, measured_tables
from tests.tca.metrics.invariants import broken_invariants
from tests.tca.metrics.scenarios import scenario

# Set TCA_SEEDS to a few hundred after a change to the kernels.
SEEDS = range(int(os.environ.get("TCA_SEEDS", 12)))


@pytest.mark.parametrize("seed", SEEDS)
def test_every_figure_and_flag_is_the_oracles(seed, device_name):
    tables, settings = scenario(seed)
    measured = measured_tables(tables, settings, device_name)
    assert differences(measured, expected_tables(tables, settings))[:10] == []
    assert broken_invariants(measured)[:10] == []
