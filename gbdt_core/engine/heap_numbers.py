"""The numbers by which pages name nodes. No kernel reads them."""

import numpy as np

from gbdt_core.engine.numba_workarounds import inlined_kernel


@inlined_kernel
def number_nodes(nodes: np.ndarray) -> None:
    """Node k has the children 2k and 2k + 1. Below depth 15 the numbers wrap around."""
    nodes[0].number = 1
    for node in nodes:
        if not node.stop:
            nodes[node.left].number = 2 * node.number
            nodes[node.left + 1].number = 2 * node.number + 1
