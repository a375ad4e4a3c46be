"""The bundled tables. data/README.md gives their sources."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.paths import APP_FOLDER
from gbdt_core.settings import Settings
from gbdt_core.tables.settled_table import Table
from gbdt_core.wording.messages import N_, _, listed, quoted


@dataclass(frozen=True)
class Example:
    name: str
    story: str
    settings: Settings
    new_row: dict[str, object] = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        """Shared by all visitors; edits make new tables. Our own files need no guessing."""
        return Table.of(pd.read_csv(APP_FOLDER / "data" / f"{self.name}.csv"))


EXAMPLES = {
    example.name: example
    for example in (
        Example(
            N_("height"),
            N_("Four people's heights from their age and weight: small enough to check by hand."),
            Settings(n_trees=5, learning_rate=0.1, max_depth=1),
            {"id": 5, "age": 25, "weight": 65},
        ),
        Example(
            N_("rents"),
            N_("Five flats, one of them very dear. Compare squared error with absolute error."),
            Settings(n_trees=3, learning_rate=1, max_depth=1, threshold="midpoint"),
            {"sqfeet": 875},
        ),
        Example(
            N_("dosage"),
            N_("Four doses of a drug and their effects: one XGBoost tree, to try λ and γ on."),
            Settings(n_trees=1, learning_rate=0.3, max_depth=2, method="xgboost", l2=0, start=0.5),
            {"dosage": 22},
        ),
        Example(
            N_("textbook"),
            N_("Ten points and six stumps, starting from 0, as in Li Hang's textbook."),
            Settings(n_trees=6, learning_rate=1, max_depth=1, threshold="midpoint", start=0),
            {"x": 4.2},
        ),
        Example(
            N_("wave"),
            N_("A generated noisy wave with one feature: watch small steps add up to a curve."),
            Settings(n_trees=60, learning_rate=0.2, max_depth=2, validation=0.25),
            {"x": 4.5},
        ),
        Example(
            N_("cars"),
            N_("Miles per gallon of 398 cars from 1970 to 1982, with a category and a few blanks."),
            Settings(n_trees=100, learning_rate=0.1, max_depth=3, validation=0.2),
        ),
        Example(
            N_("penguins"),
            N_("Three penguin species from their measurements, with blanks and categories."),
            Settings(n_trees=30, learning_rate=0.2, max_depth=2, validation=0.2),
        ),
        Example(
            N_("moons"),
            N_("Two generated, interlocking half moons: boxes add up to a curved boundary."),
            Settings(n_trees=50, learning_rate=0.2, max_depth=3, validation=0.25),
            {"x1": 0.5, "x2": 0.25},
        ),
        Example(
            N_("xor"),
            N_("A generated chequerboard of four squares: neither feature says anything alone."),
            Settings(n_trees=50, learning_rate=0.2, max_depth=3, validation=0.25),
            {"x1": 0.5, "x2": -0.5},
        ),
        Example(
            N_("height_zh"),
            N_("The height table with its columns in Chinese."),
            Settings(n_trees=5, learning_rate=0.1, max_depth=1),
            {"id": 5, "年龄": 25, "体重": 65},
        ),
    )
}
DEFAULT_EXAMPLE = EXAMPLES["height"]
FIRST_EXAMPLES = {"zh": EXAMPLES["height_zh"]}  # By language, for an address that says nothing.


def find_example(name: object) -> Example:
    if not isinstance(name, str) or name not in EXAMPLES:
        message = N_("There is no example {name}. There are {examples}.")
        raise InputError(_(message, name=quoted(name), examples=listed([*EXAMPLES], len(EXAMPLES))))
    return EXAMPLES[name]


def example_table(name: str) -> pd.DataFrame:
    """One of the bundled tables. Its last column is the target."""
    return find_example(name).table.frame.copy()
