"""What the pages offer after an upload."""

import pytest

from gbdt_core.tables.table_edits import RowEdit
from tests.app import go_to, labelled, press, start, text, tour, upload, visit
from tests.tables.test_table_reader import workbook, zipped

PAGES = ["overview", "data"]


def opened(page, content):
    return upload(go_to(start(), page), content)


@pytest.mark.parametrize("page", PAGES)
def test_a_file_and_a_sheet_can_be_chosen(page):
    book = workbook(one=[["a", "b"], [1, 2], [3, 4]], two=[["class", "d"], [1, 2], [3, 4]])
    app = opened(page, zipped(**{"a.csv": "e,f\n1,2\n3,4\n", "b.xlsx": book}))
    labelled(app.selectbox, "Sheet").select("two").run()
    assert visit(app).project.target == "class" and "because of its name" in text(app)
    labelled(app.selectbox, "File").select("a.csv").run()
    assert visit(app).project.source.names == ["e", "f"]


@pytest.mark.parametrize("page", PAGES)
def test_few_numbers_become_classes_with_one_click(page):
    app = press(opened(page, b"x,grade\n1,3\n2,3\n3,5\n4,5\n5,8\n6,8\n"), "Treat as 3 classes")
    assert visit(app).model().class_names == ("3", "5", "8")
    assert not [each for each in app.button if "Treat as" in each.label]


def test_spellings_are_merged_with_one_click():
    app = opened("overview", b"x,buys\n1,Yes\n2,yes\n3,yes\n4,no\n")
    assert "both “Yes” and “yes”" in text(app)
    press(app, "Merge the spellings in “buys”")
    assert visit(app).model().class_names == ("no", "yes") and not app.warning


def test_an_empty_table_trains_once_it_has_cells():
    app = press(go_to(start(), "data"), "New table")
    assert "The table is empty" in text(app)
    visit(app).edit_rows(RowEdit({0: {"x": "1", "y": "2"}, 1: {"x": "2", "y": "6"}}))
    assert not app.run().error and visit(app).model().features == ["x"]


def test_json_is_refused_by_name():
    assert "This is JSON" in text(opened("data", b'{"a": 1}\n{"a": 2}\n'))


def test_every_page_shows_times():
    rows = "".join(f"{hour}:30,{hour % 3} kg,{2 * hour}:00\n" for hour in range(8, 20))
    app = opened("overview", f"start,load,took\n{rows}".encode())
    seen = []
    tour(app, lambda app: seen.append(text(app)))
    assert "start < 13:30:00" in " ".join(seen) and "0 days" not in " ".join(seen)
