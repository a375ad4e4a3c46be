"""Derived values are kept while they are needed, and no longer."""

import gc
import weakref

from gbdt_core.engine.boosting import Booster
from gbdt_core.sharing.view import PAGES
from tests.app import go_to, send, start, visit


def test_looking_around_never_retrains_and_more_trees_continue(monkeypatch):
    app, rounds, add_round = start(example="cars"), [], Booster._add_round
    monkeypatch.setattr(
        Booster, "_add_round", lambda *given: (rounds.append(given[1]), add_round(*given))
    )
    for page in set(PAGES) - {"practice"}:
        go_to(app, page)
    send(send(go_to(app, "trees"), "tree", 40), "n_trees", 50)
    assert not rounds
    send(app, "n_trees", 125)
    assert rounds == list(range(101, 126))


def test_a_disconnected_visitor_holds_no_model_and_loses_no_action():
    app = go_to(start(example="wave", tree="2", row="3"), PAGES[0])
    for page in PAGES:
        data = visit(go_to(app, page)).bench.trainer(visit(app).project).data
        held = weakref.ref(data)
        del data
        visit(app).leave()
        gc.collect()
        assert held() is None, page
    assert visit(send(app, "n_trees", 7)).settings.n_trees == 7
