"""Every sentence is a whole message that gettext can find, and no code depends on its English."""

import ast
import functools
import gettext
import re
import string

import pytest

from gbdt_core.errors import InputError
from gbdt_core.practice import practice_tables
from gbdt_core.practice.exercises import Exercise
from gbdt_core.sharing.reports import worked_solution, worksheet
from gbdt_core.tables.example_tables import EXAMPLES, find_example
from gbdt_core.wording import messages
from scripts.driver import ROOT
from scripts.update_catalogues import read_catalogue, source_messages
from tests.app import live, start, text, tour, upload, visit

SOURCES = [*(ROOT / "gbdt_core").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
# What is not language: names from the table, symbols, and the product's own name.
NOT_WORDS = re.compile(
    r"GBDT Explorer|XGBoost|LightGBM|scikit-learn|PNG|SVG|UTF|res_|exp|sign|median|fail|pass"
)


def texts_of(message):
    return [message] if isinstance(message, str) else message


def extracted():
    return [text for each in source_messages() if each.id for text in texts_of(each.id)]


def fields_of(message):
    parts = string.Formatter().parse(message)
    return {re.split(r"[.\[]", part[1])[0] for part in parts if part[1] is not None}


def test_messages_are_literal_and_are_given_their_named_fields():
    for path in SOURCES:
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if getattr(getattr(call, "func", None), "id", "") in ("_", "ngettext", "N_"):
                first, where = call.args[0], f"{path.name}:{call.lineno}"
                assert not isinstance(first, ast.JoinedStr | ast.BinOp), where
                given = {keyword.arg for keyword in call.keywords}
                if isinstance(first, ast.Constant) and call.func.id != "N_" and None not in given:
                    assert fields_of(first.value) <= given | {"count"}, where
    assert not [
        message for message in extracted() if any(not f[:1].isalpha() for f in fields_of(message))
    ]


def test_the_chinese_catalogue_has_every_message_with_its_fields_and_no_other():
    translated = [each for each in read_catalogue("zh") if each.id]
    assert {each.id for each in translated} == {each.id for each in source_messages() if each.id}
    for each in translated:
        (text,), english = texts_of(each.string), texts_of(each.id)[-1]
        assert text and not each.fuzzy and fields_of(text) == fields_of(english), english


@pytest.mark.parametrize("example", ["height_zh", "penguins", "dosage"])
def test_every_page_works_in_chinese_and_python_stays_english(example):
    said = []
    app = start(lang="zh", example=example)
    # AppTest writes a list's options itself, in this thread.
    messages.in_language("zh", lambda: tour(app, lambda app: said.append(text(app))))
    assert "负梯度" in " ".join(said)
    with pytest.raises(InputError, match="There is no example"):
        find_example("none")


class Shouting(gettext.NullTranslations):
    """A language that has a word for every extracted message, and none for anything else."""

    def __init__(self):
        super().__init__()
        self.known = set(extracted())

    def gettext(self, message):
        if message not in self.known:
            return message
        return re.sub(
            r"\{[^}]*\}|([a-z])", lambda at: chr(0x4E00 + ord(at[1])) if at[1] else at[0], message
        )

    def ngettext(self, singular, plural, count):
        return self.gettext(plural)


def shown(app):
    yield re.sub(
        r"<[^>]*>|&\w+;|:color|\{foreground[^}]*\}", "", text(app).replace(style_sheet(app), "")
    )
    for kind in ("button", "selectbox", "multiselect", "tabs", "expander"):
        for widget in getattr(app, kind):
            yield from [widget.label, *getattr(widget, "options", ())]
    for grid in app.dataframe:
        if "role" not in grid.value:  # That one has labels for its columns and its roles.
            yield from [*map(str, grid.value.columns), *map(str, grid.value.to_numpy().ravel())]
    for kind in ("table", "slider", "number", "select", "button", "play", "chart"):
        yield from (re.sub(r"<[^>]*>|&\w+;", "", each) for each in words_in(live(app, kind)))


def words_in(spec, is_read=False):
    """A chart's traces have names that are read. A control's name is for Python alone."""
    read = {"text", "label", "labels", "title", "help", "hint", "cells", "ticktext", "placeholder"}
    if isinstance(spec, dict):
        for key, part in spec.items():
            is_name = key == "name" and "type" in spec
            part = [text for _, text in part] if key == "options" else part
            yield from words_in(part, key in {*read, "options"} or is_name)
    elif isinstance(spec, list):
        for part in spec:
            yield from words_in(part, is_read)
    elif is_read and isinstance(spec, str):
        yield spec


def style_sheet(app):
    return next((each.value for each in app.html if "<style>" in each.value), "\0").replace(
        "\\", ""
    )


@pytest.mark.parametrize("labels", ["1,2,4,8,9,5,3,7", "A,A,B,B,A,B,B,A", "A,A,B,B,C,C,C,A"])
def test_every_page_can_be_shown_without_a_word_of_english(labels, monkeypatch):
    monkeypatch.setattr(messages, "catalogue", functools.cache(Shouting))
    cells = zip("1234567 ", "UVUV VUU", labels.split(","), strict=True)
    content = "X,Z,Y\n" + "".join(",".join(row) + "\n" for row in cells)
    app, english = (
        upload(start(held_out="0.25", depth="2", patience="9"), content.encode(), "T"),
        set(),
    )

    def look(app):
        words = NOT_WORDS.sub("", " ".join(shown(app)).replace("nan", ""))
        english.update(re.findall(r"[A-Za-z][a-z]{2,}", words))

    tour(app, look)
    english -= set(messages.LANGUAGES.values())
    model = visit(app).project.train()
    exercise = Exercise(practice_tables.random_table(model, model.settings, 0), 0, 0)
    for page in (
        worked_solution(model, "T", visit(app).project.table),
        worksheet([exercise], True),
    ):
        words = re.sub(r"(?s)<style>.*</style>|<[^>]*>|&\w+;", "", page.decode())
        english.update(re.findall(r"[A-Za-z][a-z]{2,}", NOT_WORDS.sub("", words)))
    assert english <= set(EXAMPLES)  # Their names are those that Python and addresses use.
