"""CSV files, and the Python that repeats a model."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import gbdt_core as gbdt
from gbdt_core.sharing import downloads
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.project_format import to_json
from gbdt_core.sharing.view import View
from gbdt_core.tables.example_tables import EXAMPLES
from gbdt_core.tables.settled_table import Table
from tests.sharing.test_project_format import FILE

pytestmark = pytest.mark.filterwarnings("ignore::gbdt_core.InputWarning")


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


def test_a_download_reads_back_as_the_same_table():
    table = pd.DataFrame(
        {
            "number": [0.1 + 0.2, 1e-300, None],
            "phone": [13812345678.0, None, 1.0],
            "text": ['a,"b"', "two\nlines", "é"],
            "kind": pd.Categorical(["=1", "x", None]),
            "day": pd.to_datetime(["2024-02-29 00:00", "2024-03-01 03:00", None]),
        },
        pd.Index([4, 5, 6], name="row"),
    )
    file = io.BytesIO(downloads.to_csv(table))
    assert b",13812345678.0," in file.getvalue()
    back = pd.read_csv(file, index_col="row", parse_dates=["day"])
    pd.testing.assert_frame_equal(back, table.assign(kind=["'=1", "x", None]))
