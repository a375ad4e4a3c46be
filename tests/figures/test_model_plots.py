import pytest
from plotly import graph_objects

import gbdt_core as gbdt
from tests.opening.libraries import fitted, rows_and_target


@pytest.mark.parametrize("is_ours", [True, False])
def test_the_plots_are_plotlys_own_and_show_the_model(is_ours):
    rows, target = rows_and_target(3)
    table = rows.assign(**{"<b>y": target})
    if is_ours:
        model = gbdt.train(table, loss="log_loss", n_trees=8)
    else:
        model = gbdt.open_model(fitted("lightgbm", rows, target), table)
    tree, losses = gbdt.plot_tree(model, 2, label=1), gbdt.plot_losses(model)
    assert model.features[model.tree(2, 1).root.rule.feature] in tree.data[-1].text[0]
    assert list(losses.data[0].y) == list(model.losses["training"])
    for by in ("tree", "feature"):
        end = gbdt.plot_receipt(model, rows.iloc[0], 2, by=by).data[-1].x[-1]
        assert end == pytest.approx(model.stages(rows[:1])["f_8"][2].item())
    for features in (None, "kind", ["n", "a b"]):
        assert isinstance(gbdt.plot_fit(model, features=features), graph_objects.Figure)
    assert "&lt;b&gt;y" in model._repr_html_()


def test_a_model_alone_has_trees_and_receipts_but_no_fit():
    rows, target = rows_and_target()
    model = gbdt.open_model(fitted("xgboost", rows, target))
    assert "cover 400" in gbdt.plot_tree(model).data[-1].text[0]
    assert gbdt.plot_receipt(model, rows[:1]).data[-1].x[-1] == pytest.approx(
        model.predict(rows)[0]
    )
    for plot in (gbdt.plot_fit, gbdt.plot_losses):
        with pytest.raises(gbdt.InputError, match="needs the table"):
            plot(model)
