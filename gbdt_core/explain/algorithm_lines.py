"""The general algorithm, one line for each step."""

from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import _


def algorithm_lines(model: Model) -> list[str]:
    return [
        _("Start from f_0, the constant with the least loss."),
        _("Find each row's residual: minus the slope of its loss."),
        _("Grow a tree: at each node, take the split with the least total loss."),
        _("Give each leaf the value that suits the loss."),
        _("Add the leaf values, times the learning rate, to f."),
    ]
