"""Each loss against its own derivative."""

import numpy as np
import pytest

from gbdt_core.engine import loss_functions
from tests.engine.checks import LOSSES


@pytest.mark.parametrize(("name", "n_classes"), [*((name, 2) for name in LOSSES), ("log_loss", 5)])
def test_residuals_are_the_negative_gradient(name, n_classes):
    loss, random = loss_functions.LOSSES[name].for_classes(n_classes), np.random.default_rng(0)
    targets = random.integers(0, n_classes, 40).astype(float)
    scores = random.normal(0, 2, (loss.n_outputs, 40))
    for output, step in enumerate(1e-6 * np.eye(loss.n_outputs)[:, :, None]):
        rise = (
            loss.slopes(targets, scores + step).losses - loss.slopes(targets, scores - step).losses
        )
        expected = -loss.slope_factor * rise / 2e-6
        np.testing.assert_allclose(
            loss.slopes(targets, scores).residuals[output], expected, atol=1e-7
        )
