"""Units, times, Chinese dates and marks for a blank."""

import datetime
import json
from contextvars import copy_context

import numpy as np
import pandas as pd
import pytest

import gbdt_core as gbdt
from gbdt_core.explain.rule_wording import describe
from gbdt_core.limits import LOCAL
from gbdt_core.settings import Settings
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.project_format import from_json, to_json
from gbdt_core.sharing.view import View
from gbdt_core.tables.column_roles import guess_target
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.table_edits import rename_column
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import language
from tests.conftest import train
from tests.tables.test_table_edits import opened, saved_and_opened, typed
from tests.tables.test_table_reader import read, workbook


def as_file(cells):
    return "v;y\n" + "".join(f"{cell};{row}\n" for row, cell in enumerate(cells.split("|")))


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ("1248 CC|998 cc|1498 CC", [1248, 998, 1498], "CC"),
        ("81.26平米|49平米", [81.26, 49], "平米"),
        ("2 years|1 year|3 years|0", [2, 1, 3, 0], "years"),
        ("-3,5 °C|12 °C", [-3.5, 12], "°C"),
        ("70 m2|85 m2|-", [70, 85, np.nan], "m2"),
        ("5km/h|7km/h", [5, 7], "km/h"),
    ],
)
def test_numbers_with_a_unit(cells, values, unit):
    table, notices = read(as_file(cells))
    np.testing.assert_array_equal(table["v"], values)
    assert f"numbers in “{unit}”" in notices


@pytest.mark.parametrize(
    "cells",
    [
        "1st|2nd|3rd|3rd",
        "4th|5th|6th",
        "4th grade|5th grade",
        "2 BHK|3 BHK|1 BHK|4 Bedroom",
        "A+|0+|0-|AB+|0+",
        "0 Rh+|0 Rh-|0 Rh+",
        "3A|4A|5A",
        "1室0厅|2室2厅",
        "1 Main St|2 Elm St|9 High St",
    ],
)
def test_text_that_starts_with_a_number_stays_text(cells):
    table, notices = read(as_file(cells))
    assert table["v"].tolist() == cells.split("|") and not notices


def test_notices_from_other_threads_are_in_the_readers_language():
    context = copy_context()
    context.run(language.set, "zh")
    assert "为单位的数值" in context.run(opened, as_file("1 kg|2 kg")).notices[0].text


def test_a_number_without_the_unit_is_named():
    assert "even “900”" in read(as_file("10k|12k|900|3k"))[1]


def test_another_unit_is_a_stray_cell():
    table = opened(as_file("|".join([*(f"{each} kmpl" for each in range(10, 22)), "17 km/kg"])))
    assert (table.columns[0].values[0], table.columns[0].strays) == (10, {12: "17 km/kg"})


def test_later_cells_may_have_the_unit():
    content = as_file("1248 CC|998 CC|1498 CC")
    table = rename_column(saved_and_opened(opened(content)), "v", "engine")
    column = typed(table, "engine", "800 CC", "2 L", "-").columns[0]
    assert (column.values[0], column.strays) == (800, {1: "2 L"})
    model = train(read(content)[0], n_trees=1, learning_rate=1, max_depth=2)
    assert model.predict({"v": ["998 CC", "1498"]}) == pytest.approx([1, 2])


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        ("3:21:00 PM|12:09:00 AM|12:30 p.m.|7 am", [921, 9, 750, 420]),
        ("下午3:21|上午7:49", [921, 469]),
        ("9:05|27:00:00|100:30|-0:15", [545, 1620, 6030, -15]),
        ("1:30.0|0:45.0", [1.5, 0.75]),
        ("2h 50m|19h|1 hr 5 mins|1 days 03:00:00|1d 2h", [170, 1140, 65, 1620, 1560]),
    ],
)
def test_times(cells, minutes):
    table = opened(as_file(cells))
    for each in (table, saved_and_opened(table)):
        assert each.frame["v"].tolist() == [pd.Timedelta(minutes=count) for count in minutes]


def test_times_split_in_order_print_as_times_and_can_be_the_target():
    rows = [[datetime.time(hour), datetime.timedelta(hours=3 * hour)] for hour in (2, 9, 10)]
    table, _ = read(workbook(a=[["start", "took"], *rows]))
    model = train(table, n_trees=1, max_depth=1, learning_rate=1)
    assert model.split_table().query("chosen")["threshold"].item() == pd.Timedelta(hours=9)
    assert describe(model, model.tree(1).root.rule) == "start < 9:00:00"
    assert model.predict({"start": ["3 AM", "23:00"]}) == pytest.approx([21_600, 102_600])


def test_a_total_under_times():
    table, notices = read("who,start,y\na,8:00,1\nb,9:00,2\nTotal,,3\n")
    assert len(table) == 2 and "total of the others" in notices


def test_chinese_dates():
    table, _ = read(as_file("2023年3月26日|2023年12月1日 8:30|2024年2月|2024年5月1日9时05分"))
    moments = ["2023-03-26", "2023-12-01 08:30", "2024-02-01", "2024-05-01 09:05"]
    assert table["v"].tolist() == list(map(pd.Timestamp, moments))


def test_marks_are_blanks_among_numbers_only():
    table, _ = read("sign,y\n-,1\n+,--\n-,...\n+,*\n+,5\n")
    assert table["sign"].notna().all() and table["y"].isna().sum() == 3
    labels = pd.DataFrame({"x": range(5), "y": ["0", "1", "-", "1", "0"]})
    assert train(labels).class_names == ("0", "1")


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("cells", [["1 kg", "2 kg"], ["8:00", "9:00"]])
def test_a_stored_category_stays_one(version, cells):
    table = Table.of(pd.DataFrame({"x": [1, 2], "y": cells}), {"y": Role.CATEGORY})
    document = json.loads(to_json(Project("t", table, "y", Settings()), View()))
    del document["table"]["reading"]["units"]
    if version == 1:
        del document["table"]["reading"]
    project = from_json(json.dumps(document | {"version": version}).encode(), LOCAL)[0]
    assert list(project.train().class_names) == cells


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ("Class,a,b", "Class"),
        ("target,class,b", "target"),
        ("y,a,b", "y"),
        ("x,y,height", "height"),
        ("a,是否购买,b", "是否购买"),
    ],
)
def test_the_app_prefers_a_named_target_and_train_the_last_column(names, target):
    table = gbdt.read_table(f"{names}\n1,2,3\n4,5,6\n".encode())
    assert guess_target(Table.of(table).columns) == target
    assert train(table).target == table.columns[-1]
