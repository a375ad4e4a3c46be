"""The parabola is the loss to second order, and its lowest point is the leaf."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gbdt_core as gbdt
from gbdt_core.explain.leaf_parabola import LeafParabola
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.figures.parabola_figures import leaf_parabola
from tests.checks import traces
from tests.conftest import train


@pytest.mark.parametrize("name", ["dosage", "moons", "penguins"])
def test_the_lowest_point_is_the_leaf_and_the_slope_is_the_losss(name):
    step = Round(train(gbdt.example_table(name), method="xgboost"), 2)
    leaf = step.tree.leaves[0]
    parabola = LeafParabola(step, leaf)
    drawn = traces(leaf_parabola(parabola))
    assert parabola.shrunk.best_step == pytest.approx(leaf.value)
    assert drawn["parabola, λ = 1"]["y"].min() == pytest.approx(parabola.shrunk.lowest, rel=1e-2)
    assert abs(parabola.plain.best_step) > abs(leaf.value) and "λ = 1" in parabola.caption
    near = np.abs(parabola.steps) < (np.inf if name == "dosage" else 0.1)
    assert_allclose(drawn["loss"]["y"][near], drawn["parabola, λ = 0"]["y"][near], rtol=0.05)
