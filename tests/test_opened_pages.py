"""A model from another library, in the app."""

import pickle

import numpy as np
import pytest

import gbdt_core as gbdt
from gbdt_core.limits import LOCAL
from gbdt_core.sharing import links, tab_storage
from gbdt_core.sharing.project_format import to_json
from gbdt_core.sharing.view import PAGES, View
from tests.app import go_to, press, send, start, table_with, text, tour, upload, visit
from tests.opening.libraries import fitted, rows_and_target, saved


def trained(kind, n_classes=0, **options):
    rows, target = rows_and_target(n_classes)
    rows["kind"] = rows["kind"].cat.rename_categories({"NA": "f"})  # A file's NA is a blank.
    return fitted(kind, rows, target, **options), rows, rows.assign(y=target)


def as_csv(table):
    return table.to_csv(index=False).encode()


@pytest.mark.parametrize(
    ("kind", "n_classes", "n_rows"), [("xgboost", 0, 400), ("lightgbm", 3, 12)]
)
def test_every_page_works_alone_and_then_with_a_table(kind, n_classes, n_rows):
    theirs, rows, table = trained(kind, n_classes)
    app = upload(start(), saved(theirs), "model.bin")
    for page in PAGES:
        assert not go_to(app, page).error and "trained this model" in text(app), page
    upload(go_to(app, "data"), as_csv(table[:n_rows]))
    visit(app).look(output=2)
    tour(app)
    checks = set(table_with(send(go_to(app, "trees"), "node", "1"), "our gain")["check"])
    assert checks == {"agrees" if n_rows == 400 else "differs"}
    for node in visit(app).model().tree(2).nodes[-4:]:
        assert not send(app, "node", str(node.number)).error
    np.testing.assert_allclose(visit(app).model().predict(rows), theirs.predict(rows), 1e-6)


def test_it_is_cut_short_kept_and_compared_with_our_own():
    theirs, rows, table = trained("xgboost", max_depth=2, learning_rate=0.2)
    app = upload(upload(start(), as_csv(table)), saved(theirs, "ubj"), "model.ubj")
    assert "Learning rate: 0.2 (inferred)" in text(app)
    send(app, "n_trees", 3)
    project = visit(app).choices.saved
    kept = tab_storage.unpack(tab_storage.pack(tab_storage.Work(project, project), {}), LOCAL, {})
    for again in (gbdt.open_project(to_json(project, View())), kept.project):
        wanted = theirs.predict(rows, iteration_range=(0, 3))
        np.testing.assert_allclose(again.train().predict(rows), wanted, 1e-6)
    with pytest.raises(gbdt.InputError, match="fixed"):
        visit(app).choose(learning_rate=0.5)
    ours = visit(press(app, "Train our own to compare")).model()
    assert not ours.origin and (ours.n_trees, ours.ensemble.rate) == (3, 0.2)
    assert "training loss" in text(app)
    assert visit(press(app, "Back to the opened model")).model().origin


def test_a_small_model_fits_in_a_link_and_bad_files_lose_nothing():
    theirs, rows, table = trained("lightgbm", n_estimators=2)
    app = upload(start(), saved(theirs), "model.txt")
    project = visit(app).project
    for content, reason in [
        (pickle.dumps(theirs), "save"),
        (saved(theirs)[:300], "cut off"),
        (as_csv(table.drop(columns="size")), "needs the column"),
    ]:
        assert reason in upload(app, content).error[0].value and visit(app).project is project
    token = links.make_link("", project, View()).partition(links.FRAGMENT_START)[2]
    linked = links.open_link(token, LOCAL)[0].train()
    np.testing.assert_allclose(linked.predict(rows), theirs.predict(rows))


def test_two_classes_may_have_a_tree_each():
    theirs, rows, table = trained("lightgbm", 2, objective="multiclass", num_class=2)
    app = upload(upload(start(), as_csv(table)), saved(theirs), "model.txt")
    chances = visit(app).model().predict_proba(rows)
    np.testing.assert_allclose(chances, theirs.booster_.predict(rows))
    visit(app).look(output=1)
    tour(app)
