"""Shapes, read back as the traces that they stand for."""

import numpy as np
from numpy.testing import assert_array_equal

from gbdt_core.figures import quick_marks


def test_a_line_breaks_at_a_blank():
    shape = quick_marks.line(
        np.arange(5.0), np.array([1e-20, 2, np.nan, 4, 5]), "red", 2, dash="dot"
    )
    assert shape["path"] == "M0.0,1e-20L1.0,2.0M3.0,4.0L4.0,5.0"
    trace = quick_marks.as_trace(shape)
    assert_array_equal(trace["y"], [np.nan, 1e-20, 2, np.nan, 4, 5])
    assert trace["line"] == {"color": "red", "width": 2, "dash": "dot"}


def test_diamonds_stay_diamonds_outside_the_app():
    trace = quick_marks.as_trace(quick_marks.diamonds(np.r_[1, np.nan], np.r_[2, 3], "red", 6))
    assert (list(trace["x"]), list(trace["y"]), trace["marker"]["symbol"]) == ([1], [2], "diamond")
