"""Links, project files, reports and downloads."""

import base64
import csv
import io
import json
import tracemalloc
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import gbdt_core as gbdt
from gbdt_core.limits import HOSTED
from gbdt_core.settings import SPECS, Settings
from gbdt_core.sharing import downloads, links, report
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.project_format import from_json, to_json
from gbdt_core.sharing.view import VIEW_SPECS, View
from gbdt_core.tables.examples import EXAMPLES
from gbdt_core.tables.grid import ReadOptions
from gbdt_core.tables.reader import read_as_given, read_bytes
from gbdt_core.tables.table import Table
from tests import reference
from tests.conftest import NEW_PERSON, train

pytestmark = pytest.mark.filterwarnings("ignore::gbdt_core.InputWarning")

SAMPLES = Path(__file__).parent / "samples"
FILE = SAMPLES / "version_1.gbdt.json"
TOKEN = (SAMPLES / "version_1.link").read_text().strip().partition(links.FRAGMENT_START)[2]


def token_of(content):
    return base64.urlsafe_b64encode(zlib.compress(content)).decode()


def test_version_1_still_opens_and_gives_the_model_that_it_gave():
    linked, view = links.open_link(TOKEN, HOSTED)
    assert view == View("trees", tree=3, node=2)
    for project in (linked, gbdt.open_project(FILE)):
        assert project.table["size"][3] == "6o" and project.table["built"][0] == pd.Timestamp(
            "2001-03-04"
        )
        assert project.roles == {"rooms": "category", "note": "left out"}
        assert_allclose(
            project.train().predict(project.new_rows), [1080.5799003749996, 931.0329191249999]
        )


@pytest.mark.parametrize("seed", range(15))
def test_a_link_gives_back_the_table_and_the_model(seed):
    table = gbdt.read_table(reference.random_table(seed, 20).to_csv(index=False).encode())
    project = Project(
        "mine", Table.of(table), "y", Settings(n_trees=9, subsample=0.8, validation=0.2, seed=seed)
    )
    link = links.make_link("https://host/base/", project, View("predict"))
    assert link.startswith("https://host/base/predict?table=link#project=")
    opened, _ = links.open_link(link.partition("=link#project=")[2], HOSTED)
    assert_frame_equal(opened.table, table, check_exact=True)
    assert_array_equal(opened.train().stages(), project.train().stages())


def test_a_link_holds_a_hundred_rows_of_four_columns_and_not_many_more():
    def link(n_rows):
        table = pd.DataFrame(
            np.random.default_rng(0).integers(0, 10**5, (n_rows, 4)) / 100, columns=list("abcy")
        )
        return links.make_link(
            "https://host", Project("mine", Table.of(table), "y", Settings()), View()
        )

    assert len(link(100)) < 6000
    assert link(1000) is None


def test_every_cut_or_changed_link_is_refused():
    for place in range(0, len(TOKEN) - 2, 7):
        changed = TOKEN[:place] + ("A" if TOKEN[place] != "A" else "B") + TOKEN[place + 1 :]
        for token in (TOKEN[:place], changed):
            with pytest.raises(gbdt.InputError, match="cut off or was altered"):
                links.open_link(token, HOSTED)


def test_unpacking_is_bounded():
    with pytest.raises(gbdt.InputError, match="longer than 6,000"):
        links.open_link("A" * 6001, HOSTED)
    with pytest.raises(gbdt.InputError, match="Unpacked"):
        links.unpack(token_of(b" " * 41 * 2**20), HOSTED, "stored table")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer GBDT Explorer"),
        ({"format": "other"}, "not a GBDT Explorer"),
        ({"target": "gone"}, "no column “gone”"),
        ({"settings": {"n_trees": 10**6}}, "n_trees must be"),
        ({"settings": {"colour": 1}}, "damaged"),
        ({"table": {"example": "../height"}}, "no example"),
        (
            {
                "table": {
                    "name": "x",
                    "columns": [{"name": "rent", "type": "number", "cells": [[1]]}],
                }
            },
            "damaged",
        ),
        ({"view": {"page": "../cli"}}, "page must be one of"),
        ({"roles": None}, "damaged"),
    ],
)
def test_a_bad_project_is_explained(change, message):
    with pytest.raises(gbdt.InputError, match=message):
        gbdt.open_project(json.dumps(json.loads(FILE.read_bytes()) | change).encode())


@pytest.mark.parametrize("name", ["sample", *EXAMPLES])
def test_the_python_lines_reproduce_the_model(name, tmp_path, monkeypatch):
    project = gbdt.open_project(FILE) if name == "sample" else Project.of_example(EXAMPLES[name])
    if name == "sample":
        awkward = 'it\'s \\ "rent"\n'
        table = Table.of(project.table.rename(columns={"rent": awkward}))
        project = replace(project, source=table, target=awkward)
    monkeypatch.chdir(tmp_path)
    Path(downloads.project_file_name(project)).write_bytes(to_json(project, View()))
    exec(
        downloads.python_code(project, project.train().loss.name, project.roles_for_train()),
        names := {},
    )
    assert_frame_equal(names["model"].stages(), project.train().stages(), check_exact=True)


def test_downloads_hold_no_formulas():
    table = pd.DataFrame({"=name": ["=2+2", "@sum", "-1+1", "-5", None], "n": [-1.5, 2, 3, 4, 5]})
    rows = list(csv.reader(io.StringIO(downloads.to_csv(table).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=name", "'=2+2", "'@sum", "'-1+1", "-5", ""]
    assert rows[1][1] == "-1.5"


def test_the_worked_solution_has_every_step(height):
    page = report.worked_solution(train(height), "height", pd.DataFrame([NEW_PERSON])).decode()
    for text in (
        "= 1.475",
        "-0.375",
        "0.186667",
        "age &lt; 21",
        "Round 5",
        "1.362385",
        "Prediction: 1.5876",
    ):
        assert text in page
    assert "http:" not in page and "<script" not in page


def test_users_text_stays_text_in_the_report():
    mark = "<img src=x onerror=alert(1)>"
    table = pd.DataFrame({mark: [f"{mark}a", "b", "b"], f"y{mark}": [f"{mark}c", "d", "e"]})
    page = report.worked_solution(train(table), mark, table).decode()
    assert "<img" not in page and "&lt;img" in page


def test_the_worked_solution_says_what_it_leaves_out():
    cars = gbdt.example_table("cars")
    page = report.worked_solution(
        train(cars, n_trees=1, max_depth=4), "cars", cars.head(10)
    ).decode()
    assert "The first 8 of this tree's 16 leaves" in page and "The first 3 of 10 rows" in page


def test_a_worked_solution_keeps_no_array_of_its_rounds():
    table = pd.DataFrame(np.random.default_rng(0).random((40_000, 3)), columns=list("aby"))
    peaks = []
    for n_trees in (3, 30):
        model = train(table, n_trees=n_trees, max_depth=2)
        tracemalloc.start()
        report.worked_solution(model, "mine", table.head(1))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("name", ["version_1_classes", "version_2"])
def test_stored_projects_give_the_stages_that_they_gave(name):
    project = gbdt.open_project(SAMPLES / f"{name}.gbdt.json")
    expected = json.loads((SAMPLES / "stages.json").read_text())[name]
    assert_allclose(project.train().stages(project.new_rows).iloc[:, -1], expected, rtol=1e-12)


def table_of(kind, n_bytes):
    """As much as fits in a file of that size."""
    random = np.random.default_rng(0)
    if kind == "doubles":
        cells = pd.DataFrame(random.random((n_bytes // 84, 10)), columns=list("abcdefghiy"))
        return cells.to_parquet(use_dictionary=False)
    line = {
        "blanks": lambda: "," * 99 + "1",
        "digits": lambda: ",".join(map(str, random.integers(0, 10, 100))),
        "text": lambda: f"{base64.b64encode(random.bytes(150)).decode()}{',' * 99}1",
    }[kind]
    lines = [",".join(f"c{place}" for place in range(99)) + ",y"]
    lines += [line() for _ in range((n_bytes - 500) // (len(line()) + 1))]
    return "\n".join(lines).encode()


@pytest.mark.parametrize("kind", ["doubles", "blanks", "digits", "text"])
def test_a_table_and_a_batch_at_the_limit_open_again(kind):
    limits = replace(HOSTED, megabytes=1)
    content = table_of(kind, limits.n_bytes)
    table = Table.of(read_bytes(content, ReadOptions(), limits).frame)
    project = Project("mine", table, "y", Settings(), {}, read_as_given(content, limits).frame)
    opened, _ = from_json(to_json(project, View()), limits)
    assert_frame_equal(opened.table, project.table, check_exact=True)
    assert_frame_equal(opened.new_rows, project.new_rows, check_exact=True)


def test_every_field_of_the_view_travels_in_a_link_and_in_an_address():
    others = {
        name: spec.choices[-1] if spec.choices else (1,) if spec.most_items else int(spec.high)
        for name, spec in VIEW_SPECS.items()
    }
    assert View(**others).changes == others
    link = links.make_link("", Project.of_example(EXAMPLES["height"]), View(**others))
    assert links.open_link(link.partition(links.FRAGMENT_START)[2], HOSTED)[1] == View(**others)
    specs = {spec.link_key: (name, spec) for name, spec in VIEW_SPECS.items()}
    assert {name: spec.parse(spec.spell(others[name])) for name, spec in specs.values()} == others
    assert not set(specs) & {"example", "table", *(spec.link_key for spec in SPECS.values())}
