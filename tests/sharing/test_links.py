"""Links give back what they were made from, or say why not."""

import base64
import zlib

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import gbdt_core as gbdt
from gbdt_core.limits import HOSTED
from gbdt_core.settings import SPECS, Settings
from gbdt_core.sharing import links
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.view import VIEW_SPECS, View
from gbdt_core.tables.example_tables import EXAMPLES
from gbdt_core.tables.settled_table import Table
from tests import reference
from tests.sharing.test_project_format import TOKEN

pytestmark = pytest.mark.filterwarnings("ignore::gbdt_core.InputWarning")


def token_of(content):
    return base64.urlsafe_b64encode(zlib.compress(content)).decode()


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
        links.unpack(token_of(b" " * 41 * 2**20), HOSTED, links.OF_A_LINK)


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
