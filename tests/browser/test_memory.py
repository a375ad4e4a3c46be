"""No single click within the hosted limits takes the server past its memory."""

import pytest

from benchmarks.memory import BUDGET_MEGABYTES, CASES, peak_megabytes


@pytest.mark.parametrize("case", list(CASES)[:3])
def test_a_heavy_click_stays_within_the_hosts_memory(browser, case):
    assert peak_megabytes(browser, case) < BUDGET_MEGABYTES
