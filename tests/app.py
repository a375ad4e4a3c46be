"""Run the app without a browser."""

from streamlit.testing.v1 import AppTest

from scripts.driver import ROOT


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
