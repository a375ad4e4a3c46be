"""Run the app without a browser."""

from streamlit.testing.v1 import AppTest

from gbdt_core.sharing.view import PAGES
from scripts.driver import ROOT

TABS = {
    "convergence": ("convergence_tab", ["quality", "rates"]),
    "predict": ("receipt_tab", ["feature"]),
    "practice": ("practice_tab", ["what_if", "teachers"]),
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


def text(app):
    messages = [*app.error, *app.warning, *app.info, *app.success]
    elements = [*app.markdown, *app.caption, *app.subheader, *app.html, *messages]
    said = [*(each.value for each in elements), *(each.label for each in app.metric)]
    return " ".join(said).replace("\\", "").replace("\u2060", "")


def table_with(app, column):
    return next(each.value for each in app.dataframe if column in each.value)


def labelled(widgets, label):
    return next(each for each in widgets if each.label == label)


def press(app, label):
    return labelled(app.button, label).click().run()


def tour(app, look=lambda app: None):
    """Every page, tab and view."""

    def check(**view):
        visit(app).look(**view)
        assert not app.run().exception and not app.error, (visit(app).view.page, view)
        look(app)

    visit(app).look(tree=2, row=1, more_settings=1, libraries=1, reading=1)
    for page in PAGES:
        assert not go_to(app, page).error, page
        look(app)
        for count in range(3) if page == "convergence" else ():
            check(fit_features=count)
        field, tabs = TABS.get(page, ("", []))
        for tab in tabs:
            check(**{field: tab})
    visit(app).look(node=2**8)
    for page in ("overview", "trees", "walkthrough"):
        look(go_to(app, page))
