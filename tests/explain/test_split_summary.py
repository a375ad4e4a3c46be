"""The shown part of a split table, against the whole."""

from numpy.testing import assert_allclose

from gbdt_core.explain.split_summary import SplitSummary


def test_a_long_split_table_shows_its_best_candidates(model):
    summary, whole = SplitSummary(model, 2, 1, 0), model.split_table(2)
    assert summary.count == len(whole) and summary.candidates[0] is summary.winner
    assert_allclose(summary.table()["total"], whole.query("allowed")["total_loss"].nsmallest(50))
