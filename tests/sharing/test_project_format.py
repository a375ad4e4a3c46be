"""Project files of every version, and at every size."""

import base64
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import gbdt_core as gbdt
from gbdt_core.limits import HOSTED
from gbdt_core.settings import Settings
from gbdt_core.sharing import links
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.project_format import from_json, to_json
from gbdt_core.sharing.view import View
from gbdt_core.tables.file_cells import ReadOptions
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.table_reader import read_as_given, read_bytes

pytestmark = pytest.mark.filterwarnings("ignore::gbdt_core.InputWarning")

SAMPLES = Path(__file__).parents[1] / "samples"
FILE = SAMPLES / "version_1.gbdt.json"
TOKEN = (SAMPLES / "version_1.link").read_text().strip().partition(links.FRAGMENT_START)[2]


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
