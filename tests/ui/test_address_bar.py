"""Addresses carry the settings and the view."""

import pytest

from gbdt_core.limits import LOCAL
from gbdt_core.ui.state import address_bar, browser_tab
from tests.app import control, go_to, live, press, send, start, table_with, text, visit


def test_settings_and_selection_survive_page_switches_and_reloads():
    app = start(trees="37", rate="0.015")
    assert [each["value"] for each in live(app, "slider")] == [37, 0.015, 1]
    send(app, "max_depth", 2)
    send(send(go_to(app, "trees"), "tree", 4), "node", "3")
    assert control(go_to(app, "walkthrough"), "round")["value"] == 4
    again = start(**app.query_params)
    assert (visit(again).settings, visit(again).view.tree, visit(again).view.node) == (
        visit(app).settings,
        4,
        3,
    )


def test_a_link_overrides_an_examples_own_settings():
    app = start(example="rents", rate="0.1")
    for each in (app, start(**app.query_params)):
        assert (visit(each).settings.n_trees, visit(each).settings.learning_rate) == (3, 0.1)


@pytest.mark.parametrize(
    "query",
    [
        {"trees": "0"},
        {"rate": "nan"},
        {"depth": "x"},
        {"example": "no"},
        {"node": "-1"},
        {"seed": "9" * 5000},
    ],
)
def test_a_bad_address_value_is_named_and_the_page_still_shows(query):
    app = start(**query)
    message = app.error[0].value.replace("\\", "")
    assert "Part of this address was ignored" in message and next(iter(query)) in message
    assert table_with(app, "f_5")["f_5"][3] == 1.5876


def test_an_address_for_a_table_that_the_visitor_lacks_shows_no_other():
    app = start(table="0123abcd")
    browser_tab.receive(visit(app), None, None)
    assert "does not have" in text(app.run()) and not live(app, "table")
    assert live(press(app, "Open the height example instead"), "table")


def test_the_commands_table_is_there_again_after_a_reload(monkeypatch):
    monkeypatch.setattr(address_bar, "_given_to_the_command", [])
    address_bar.start_with([("mine.csv", b"x,y\n1,5\n2,7\n")], LOCAL)
    assert table_with(start(**start().query_params), "f_0")["f_0"].tolist() == [6, 6]
