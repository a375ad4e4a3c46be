"""One description of each setting. It drives validation, the sidebar, links and project files."""

from dataclasses import dataclass, replace
from typing import Any

from gbdt_core.engine.loss_functions import LOSSES
from gbdt_core.engine.methods import METHODS, Method
from gbdt_core.errors import InputError
from gbdt_core.specs import described, specs_of
from gbdt_core.wording.messages import N_, _

MAX_CLASSES = 20
THRESHOLDS = {"observed": N_("observed"), "midpoint": N_("midpoint")}
REAL_TABLE_ROWS = 50  # From here on, a table is for predicting, not for working by hand.


def _setting(default: Any, link_key: str, label: str, help: str, **bounds: Any) -> Any:
    return described(default, link_key, label=label, help=help, **bounds)


@dataclass(frozen=True)
class Settings:
    n_trees: int = _setting(
        100, "trees", N_("Trees"),
        N_("Rounds of boosting. Each fits a tree to what is still wrong."),
        low=1, high=1000, whole=True,
    )  # fmt: skip
    learning_rate: float = _setting(
        0.1, "rate", N_("Learning rate"),
        N_("The share of each leaf value that is added to the prediction."),
        low=0.01, high=1,
    )  # fmt: skip
    max_depth: int | None = _setting(
        3, "depth", N_("Depth"),
        N_("Splits from root to leaf. Depth 1 is one split and two leaves; "
           "tutorials that count levels call that “2 levels”."),
        low=1, high=8, whole=True, optional=True,
    )  # fmt: skip
    loss: str | None = _setting(
        None, "loss", N_("Loss"),
        N_("What the trees try to make small. Log loss treats the target as classes."),
        choices=LOSSES.keys(),
    )  # fmt: skip
    validation: float = _setting(
        0.0, "held_out", N_("Held-out share"),
        N_("Rows that no tree sees. Their loss shows when the model overfits."),
        low=0, high=0.9,
    )  # fmt: skip
    patience: int | None = _setting(
        None, "patience", N_("Patience"),
        N_("Stop after this many rounds without a better held-out loss "
           "(training loss if nothing is held out)."),
        low=1, high=1000, whole=True,
    )  # fmt: skip
    min_samples_leaf: int = _setting(
        1, "leaf_rows", N_("Rows per leaf"),
        N_("A split must leave at least this many rows on each side."),
        low=1, high=1_000_000, whole=True,
    )  # fmt: skip
    subsample: float = _setting(
        1.0, "subsample", N_("Row subsample"),
        N_("The share of the training rows that each round draws at random."),
        low=0.01, high=1,
    )  # fmt: skip
    seed: int = _setting(
        0, "seed", N_("Seed"),
        N_("Decides which rows are held out and drawn. The same seed gives the same model."),
        low=0, high=2**32 - 1, whole=True,
    )  # fmt: skip
    threshold: str | None = _setting(
        None, "threshold", N_("Thresholds"),
        N_("Split at a value in the table, or halfway to the next lower one as scikit-learn does. "
           "Unless you choose, only the classic method on under 50 rows gets observed values."),
        choices=THRESHOLDS.keys(),
    )  # fmt: skip
    max_step: float | None = _setting(
        None, "max_step", N_("Leaf cap"),
        N_("No leaf value goes beyond ± this, and 0 means no cap. Without one, a log-loss leaf of "
           "nearly certain rows can overshoot wildly."),
        low=0, high=10**9,
    )  # fmt: skip
    method: str = _setting(
        "classic", "method", N_("Method"),
        N_("Whose rules choose the splits and the leaf values."),
        choices=METHODS.keys(),
    )  # fmt: skip
    l2: float | None = _setting(
        None, "l2", N_("λ (shrinks leaves)"),
        N_("Added to the cover in every similarity and leaf value. Small leaves shrink most."),
        low=0, high=10**9,
    )  # fmt: skip
    min_gain: float | None = _setting(
        None, "min_gain", N_("γ (least gain)"),
        N_("What a split must gain. XGBoost prunes the grown tree; LightGBM stops at once."),
        low=0, high=10**15,
    )  # fmt: skip
    min_cover: float | None = _setting(
        None, "min_cover", N_("Least cover"),
        N_("A split must leave at least this sum of h on each side."),
        low=0, high=10**9,
    )  # fmt: skip
    max_leaves: int | None = _setting(
        None, "max_leaves", N_("Most leaves"),
        N_("The leaf that gains most is split next, until the tree has this many."),
        low=2, high=256, whole=True,
    )  # fmt: skip
    start: float | None = _setting(
        None, "start", N_("Starting value"),
        N_("f_0, in place of the constant with the least loss. For classes it is a score, "
           "not a probability."),
        low=-(10**15), high=10**15,
    )  # fmt: skip

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            object.__setattr__(self, name, spec.check(getattr(self, name), name))

    @property
    def rules(self) -> Method:
        return METHODS[self.method]

    @property
    def unused(self) -> list[str]:
        """The settings that have a value although the method lacks them."""
        lacking = (name for name in SPECS if not self.rules.has(name))
        return [name for name in lacking if getattr(self, name) is not None]

    def for_method(self) -> "Settings":
        """With the method's defaults for what was left open, and without what it lacks."""
        defaults = self.rules.defaults
        changes: dict[str, Any] = {
            name: value for name, value in defaults.items() if getattr(self, name) is None
        }
        changes |= dict.fromkeys(self.unused)
        return replace(self, **changes)

    @property
    def leaf_limit(self) -> int | None:
        return self.max_leaves or self.rules.defaults.get("max_leaves")

    @property
    def depth_limit(self) -> int:
        """The most splits from root to leaf, by either limit."""
        if self.leaf_limit:
            return min(self.max_depth or self.leaf_limit, self.leaf_limit - 1)
        if self.max_depth is None:
            raise InputError(_("A tree needs a limit. Choose its depth or its most leaves."))
        return self.max_depth


SPECS = specs_of(Settings)


def choice_title(setting: str, value: object) -> str:
    """How a setting's value is shown."""
    titles = {
        "loss": {name: loss.title for name, loss in LOSSES.items()},
        "method": {name: method.title for name, method in METHODS.items()},
        "threshold": THRESHOLDS,
    }
    return _(titles[setting][str(value)]) if setting in titles else str(value)
