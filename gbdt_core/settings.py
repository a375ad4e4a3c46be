"""One description of each setting. It drives validation, the sidebar, links and project files."""

from dataclasses import dataclass
from typing import Any

from gbdt_core.specs import described, specs_of

MAX_CLASSES = 20
REAL_TABLE_ROWS = 50  # From here on, a table is for predicting, not for working by hand.


def _setting(default: Any, link_key: str, label: str, help: str, **bounds: Any) -> Any:
    return described(default, link_key, label=label, help=help, **bounds)


@dataclass(frozen=True)
class Settings:
    n_trees: int = _setting(
        100, "trees", "Trees",
        "Rounds of boosting. Each fits a tree to what is still wrong.",
        low=1, high=1000, whole=True,
    )  # fmt: skip
    learning_rate: float = _setting(
        0.1, "rate", "Learning rate",
        "The share of each leaf value that is added to the prediction.",
        low=0.01, high=1,
    )  # fmt: skip
    max_depth: int = _setting(
        3, "depth", "Depth",
        "Splits from root to leaf. Depth 1 is one split and two leaves; "
        "tutorials that count levels call that “2 levels”.",
        low=1, high=8, whole=True,
    )  # fmt: skip
    loss: str | None = _setting(
        None, "loss", "Loss",
        "What the trees try to make small. Log loss treats the target as classes.",
        choices=("squared_error", "absolute_error", "log_loss"),
    )  # fmt: skip
    validation: float = _setting(
        0.0, "held_out", "Held-out share",
        "Rows that no tree sees. Their loss shows when the model overfits.",
        low=0, high=0.9,
    )  # fmt: skip
    patience: int | None = _setting(
        None, "patience", "Patience",
        "Stop after this many rounds without a better held-out loss "
        "(training loss if nothing is held out).",
        low=1, high=1000, whole=True,
    )  # fmt: skip
    min_samples_leaf: int = _setting(
        1, "leaf_rows", "Rows per leaf",
        "A split must leave at least this many rows on each side.",
        low=1, high=1_000_000, whole=True,
    )  # fmt: skip
    subsample: float = _setting(
        1.0, "subsample", "Row subsample",
        "The share of the training rows that each round draws at random.",
        low=0.01, high=1,
    )  # fmt: skip
    seed: int = _setting(
        0, "seed", "Seed",
        "Decides which rows are held out and drawn. The same seed gives the same model.",
        low=0, high=2**32 - 1, whole=True,
    )  # fmt: skip
    threshold: str | None = _setting(
        None, "threshold", "Thresholds",
        "Split at a value in the table, or halfway to the next lower one as scikit-learn does. "
        "Unless you choose, tables of 50 rows or more get midpoints.",
        choices=("observed", "midpoint"),
    )  # fmt: skip
    max_step: float | None = _setting(
        None, "max_step", "Leaf cap",
        "No leaf value goes beyond ± this, and 0 means no cap. Without one, a log-loss leaf of "
        "nearly certain rows can overshoot wildly.",
        low=0, high=10**9,
    )  # fmt: skip

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            object.__setattr__(self, name, spec.check(getattr(self, name), name))


SPECS = specs_of(Settings)
