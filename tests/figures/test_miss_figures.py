"""Figures of misses carry their rows and cells, and stay small."""

import numpy as np
import pandas as pd
import pytest

from gbdt_core.explain.class_decisions import Confusion, ThresholdCurves
from gbdt_core.explain.error_groups import drawn_note
from gbdt_core.explain.row_misses import Misses
from gbdt_core.figures import miss_figures
from tests.checks import assert_shapes_draw_the_unseen_points, heights_by_row, traces
from tests.conftest import train


def test_every_held_out_row_is_drawn_against_every_feature(model):
    misses = Misses(model)
    for feature in range(len(model.features)):
        figure = miss_figures.errors_by_feature(misses, feature, misses.rows[0])
        assert heights_by_row(figure) == dict(zip(misses.rows + 1, misses.errors, strict=True))
    assert not drawn_note(misses)


@pytest.fixture(scope="module")
def large():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.random(20_000), "kind": random.integers(0, 40, 20_000)})
    table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(table["kind"], "D")
    table["kind"] = "<b>" + table["kind"].astype(str)
    labels = np.where(table["x"] > random.random(20_000), "<i>", "<a>")
    table = table.mask(random.random(table.shape) < 0.05).assign(y=labels)
    return Misses(train(table, n_trees=30, max_depth=5))


def test_a_sample_has_the_worst_miss_and_says_so(large):
    for feature in range(3):
        drawn = heights_by_row(figure := miss_figures.errors_by_feature(large, feature))
        assert large.table().index[0] in drawn and 1000 <= len(drawn) <= 1050
        assert "<b>" not in str(figure)
    assert_shapes_draw_the_unseen_points(miss_figures.errors_by_feature(large, 0))
    assert "1,000 of 20,000 rows" in drawn_note(large)


def test_a_cell_carries_its_number(large):
    confusion = Confusion(large, 0.3)
    figure = miss_figures.confusion_cells(confusion, 2)
    traces({part: figure[part] for part in ("data", "layout")})
    cells = figure["data"][1]
    assert (
        [each["click"][1] for each in figure["things"]]
        == list(2 * cells["y"] + cells["x"])
        == [0, 1, 2, 3]
    )
    assert cells["text"] == [f"{count:,}" for count in confusion.counts.ravel()]
    assert len(figure["layout"]["shapes"]) == 1
    assert "<i>" not in str([figure["data"], figure["layout"]])


def test_thinned_curves_keep_their_area_and_mark_the_threshold(large):
    curves, (_, (missed, hit)) = ThresholdCurves.of(large), Confusion(large, 0.3).counts
    roc = traces(miss_figures.roc_curve(curves, 0.3))
    line = roc[f"area {curves.roc_area:.3f}"]
    assert len(line["x"]) < 1010 < len(curves.hits)
    assert np.trapezoid(line["y"], line["x"]) == pytest.approx(curves.roc_area, abs=1e-3)
    other = traces(miss_figures.precision_recall_curve(curves, 0.3))
    assert roc["threshold 0.3"]["y"] == other["threshold 0.3"]["x"] == [hit / (hit + missed)]
