"""Run the app without a browser."""

import json

import pandas as pd
from streamlit.testing.v1 import AppTest

from gbdt_core.sharing.view import PAGES
from scripts.driver import ROOT

TABS = {
    "convergence": ("convergence_tab", ["quality", "rates"]),
    "predict": ("receipt_tab", ["feature"]),
    "practice": ("practice_tab", ["what_if", "challenges", "teachers"]),
}


def start(**query):
    app = AppTest.from_file(ROOT / "streamlit_app.py", default_timeout=120)
    app.query_params.update(query)
    return app.run()


def go_to(app, page):
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception
    return app


def upload(app, content, name="mine.csv"):
    app.file_uploader[0].upload(name, content).run()
    assert not app.exception
    return app


def visit(app):
    return app.session_state["visit"]


def live(app, kind):
    """What the page's scripts are told to draw, of one kind."""

    def within(spec):
        yield from [spec] if spec["kind"] == kind else ()
        for child in spec.get("children", ()):
            yield from within(child)

    mounted = (json.loads(each.proto.json) for each in app.get("bidi_component"))
    return [spec for data in mounted if "spec" in data for spec in within(json.loads(data["spec"]))]


def control(app, name):
    specs = (spec for kind in ("slider", "number", "select", "button") for spec in live(app, kind))
    return next(spec for spec in specs if spec["name"] == name)


def send(app, name, value=None):
    """As a live control does."""
    app.session_state["page"].listeners[name](value)
    assert not app.run().exception
    return app


def text(app):
    messages = [*app.error, *app.warning, *app.info, *app.success]
    elements = [*app.markdown, *app.caption, *app.subheader, *app.html, *messages]
    said = [*(each.value for each in elements), *(each.label for each in app.metric)]
    drawn = [part[0] for spec in live(app, "text") for part in spec["parts"]]
    return " ".join([" ".join(said).replace("\\", "").replace("\u2060", ""), *drawn])


def tables(app):
    """As they are printed, with the numbers read back."""
    for spec in live(app, "table"):
        titles = [column["title"] for column in spec["columns"]]
        frame = pd.DataFrame([row["cells"] for row in spec["rows"]], columns=titles)
        for title in (column["title"] for column in spec["columns"] if column["isNumber"]):
            frame[title] = pd.to_numeric(frame[title].str.replace(",", ""), errors="coerce")
        yield frame


def table_with(app, column):
    return next(frame for frame in tables(app) if column in frame)


def labelled(widgets, label):
    return next(each for each in widgets if each.label == label)


def press(app, label):
    if drawn := [spec for spec in live(app, "button") if spec["text"] == label]:
        return send(app, drawn[0]["name"])
    return labelled(app.button, label).click().run()


def tour(app, look=lambda app: None):
    """Every page, tab and view."""

    def check(**view):
        visit(app).look(**view)
        assert not app.run().exception and not app.error, (visit(app).view.page, view)
        look(app)

    visit(app).look(tree=2, row=1, more_settings=1, libraries=1, reading=1, cross_validate=1)
    for page in PAGES:
        assert not go_to(app, page).error, page
        look(app)
        for count in range(3) if page == "overview" else ():
            check(fit_features=count, across=1, up=2)
        for step in ("split", "leaves", "update") if page == "walkthrough" else ():
            check(step=step)
        if page == "walkthrough":
            check(whole_round=1)
        if page == "misses":
            check(decision=30, miss_order="relative", cell=1)
        field, tabs = TABS.get(page, ("", []))
        for tab in tabs:
            check(**{field: tab})
    visit(app).look(node=2**8)
    for page in ("overview", "trees", "walkthrough"):
        look(go_to(app, page))
