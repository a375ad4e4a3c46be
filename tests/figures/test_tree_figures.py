"""Tree figures against the trees that they draw."""

import numpy as np
import plotly.graph_objects as go
import pytest

import gbdt_core as gbdt
from gbdt_core.figures import (
    tree_figures,
)
from tests.conftest import train


def test_tree_figures(model):
    tree = model.tree(2)
    figure = tree_figures.tree_graph(
        model, tree_figures.window(tree.root, 3), selected=tree.root, lit=tree.nearest(9)
    )
    go.Figure(figure)
    assert figure["data"][-1]["customdata"] == [node.number for node in tree.nodes]
    widths = [trace["line"]["width"] for trace in figure["data"][:-1]]
    assert np.corrcoef(widths, [node.n_rows for node in tree.nodes[1:]])[0, 1] == pytest.approx(1)
    small = tree_figures.thumbnails(model, range(3, 8), 0, 4, 5)
    go.Figure(small)
    assert len(small["data"][1]["x"]) == sum(len(model.tree(each).leaves) for each in range(3, 8))


def test_only_leaves_show_a_value():
    model = train(gbdt.example_table("rents"), loss="absolute_error")
    figure = tree_figures.tree_graph(model, tree_figures.window(model.tree(1).root, 3))
    assert figure["layout"]["annotations"][0]["text"] == "<b>sqfeet < 850</b><br>5 rows".replace(
        " <", " &lt;"
    )
