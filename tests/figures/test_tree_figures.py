"""Tree figures against the trees that they draw."""

import itertools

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
    go.Figure(figure["data"], figure["layout"])
    assert [int(each["key"]) for each in figure["things"]] == [node.number for node in tree.nodes]
    small = tree_figures.thumbnails(model, range(3, 8), 0, 4, 5)
    go.Figure(small["data"], small["layout"])
    assert len(small["data"][1]["x"]) == sum(len(model.tree(each).leaves) for each in range(3, 8))


@pytest.mark.parametrize("width", [350, 540, 1080])
def test_no_two_nodes_overlap(model, width):
    for number in range(1, 9):
        root = model.tree(number).root
        places = tree_figures.window(root, 2 if width < 400 else 3)
        boxes = tree_figures.tree_graph(model, places, selected=root, width=width)["things"]
        for one, other in itertools.combinations(boxes, 2):
            assert any(one[at][1] <= other[at][0] or other[at][1] <= one[at][0] for at in "xy")


def test_only_leaves_show_a_value():
    model = train(gbdt.example_table("rents"), loss="absolute_error")
    figure = tree_figures.tree_graph(model, tree_figures.window(model.tree(1).root, 3))
    assert figure["data"][-1]["text"][0] == "<b>sqfeet &lt; 850</b><br>node 1, 5 rows"
