"""What a server gives up when its memory is tight, and what it never does."""

import gc
import weakref

import pytest

from gbdt_core.ui.controls import widgets
from gbdt_core.ui.state import memory_budget
from tests.app import go_to, start, table_with, text, upload, visit

TABLE = b"x,y\n" + b"".join(b"%d,%d\n" % (row, row % 7) for row in range(6000))


@pytest.fixture(autouse=True)
def nobody_else(monkeypatch):
    monkeypatch.setattr(memory_budget, "_holders", weakref.WeakKeyDictionary())


def test_the_least_recently_used_model_goes_first_and_is_rebuilt(monkeypatch):
    older, newer, active = (upload(start(), TABLE) for _ in range(3))
    shown, benches = (
        table_with(older, "f_0"),
        [visit(each).bench for each in (older, newer, active)],
    )
    monkeypatch.setattr(memory_budget, "_is_tight", lambda limits: visit(older).bench is benches[0])
    active.run()
    kept = [
        visit(each).bench is bench
        for each, bench in zip((older, newer, active), benches, strict=True)
    ]
    assert kept == [False, True, True]
    assert table_with(older.run(), "f_0").equals(shown)


def test_a_full_server_refuses_an_upload_until_someone_leaves(monkeypatch):
    monkeypatch.setenv("GBDT_MAX_MEMORY", "2")
    first, second = upload(start(), TABLE), start()
    assert "The server is full" in text(upload(second, TABLE))
    assert len(visit(second).project.source) == 4 and not first.run().error
    visit(first).leave()
    assert len(visit(upload(second, TABLE, "again.csv")).project.source) == 6000


@pytest.mark.parametrize("page", ["trees", "convergence", "predict", "practice", "share"])
def test_a_download_holds_no_model_and_still_works_without_it(monkeypatch, page):
    makers = []
    monkeypatch.setattr(widgets.st, "download_button", lambda _, make, *a, **k: makers.append(make))
    app = upload(start(), TABLE)
    visit(app).look(practice_tab="teachers")
    go_to(app, page)
    before, run = [make() for make in makers], weakref.ref(visit(app).model().fit._run)
    visit(app).drop_derived()
    gc.collect()
    assert run() is None
    assert before
    assert [len(make()) for make in makers] == list(map(len, before))
