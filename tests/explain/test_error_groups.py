"""Groups are what their names say."""

import numpy as np
import pandas as pd
import pytest

from gbdt_core.explain.error_groups import Groups, groups_note, worst_groups
from gbdt_core.explain.row_misses import Misses
from tests.conftest import train


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.random(2000), "city": random.choice(list("abcd"), 2000)})
    table["twin"], table["pool"] = table["city"].str.upper(), random.random(2000).clip(0.9)
    table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 99, 2000), "D")
    table.loc[:4, ["city", "twin"]] = "tiny"
    table.loc[100:199, "x"] = np.nan
    noise = 1 + 4 * (table["city"] == "c") + 20 * (table["city"] == "tiny") + 4 * table["x"].isna()
    return table.assign(y=noise * random.normal(size=2000))


def test_the_noisy_groups_come_first_once_each_and_tiny_ones_never(table):
    model = train(table)
    groups = worst_groups(misses := Misses(model))
    assert list(groups.index[:2]) == ["x is blank", "city = c"]
    assert not groups.index.str.contains("twin|tiny").any()
    errors = table["y"] - model.predict(table)
    own = errors[table["city"] == "c"]
    rmse = np.sqrt((own**2).mean())
    wanted = [len(own), rmse, rmse / np.sqrt((errors**2).mean()), own.mean()]
    assert list(groups.loc["city = c"]) == pytest.approx(wanted)
    assert "at least 20 rows" in groups_note(misses, groups)


@pytest.mark.parametrize("feature", ["x", "pool"])
def test_a_range_holds_the_rows_that_its_name_selects(table, feature):
    model = train(table)
    groups = Groups.of(Misses(model), model.features.index(feature))
    assert np.count_nonzero(groups.sizes[:-1]) > 1
    for group in np.flatnonzero(groups.sizes[:-1]):
        rule = groups.name(group).replace(" = ", " == ").replace("≤", "<=").replace("≥", ">=")
        assert list(table.query(rule).index) == list(np.flatnonzero(groups.members == group))


def test_dates_are_named_as_dates(table):
    model = train(table)
    assert Groups.of(Misses(model), model.features.index("day")).name(0).startswith("day < 2020-")


def test_every_loss_has_groups_and_a_tiny_table_has_none(model, height):
    assert (worst_groups(Misses(model))["× overall"] > 1).all()
    groups = worst_groups(misses := Misses(train(height)))
    assert groups.empty and groups_note(misses, groups).startswith("No group")
