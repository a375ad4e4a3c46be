"""What is being looked at. Addresses, links and project files all carry every field."""

from dataclasses import dataclass, replace
from typing import Any

from gbdt_core.opening.stored_model import MOST_TREES
from gbdt_core.practice.challenges import CHALLENGES
from gbdt_core.settings import MAX_CLASSES
from gbdt_core.specs import described, specs_of
from gbdt_core.wording.messages import N_

PAGE_TITLES = {
    "overview": N_("Overview"),
    "data": N_("Data"),
    "walkthrough": N_("Walkthrough"),
    "trees": N_("Trees"),
    "convergence": N_("Convergence"),
    "misses": N_("Misses"),
    "features": N_("Features"),
    "predict": N_("Predict"),
    "practice": N_("Practice"),
    "share": N_("Share"),
}
PAGES = tuple(PAGE_TITLES)
_COLUMN_FIELDS = ("candidate_column", "download_column", "across", "up", "feature", "error_feature")


def _count(default: int | None, link_key: str, low: int = 0, high: int = 2**32 - 1) -> Any:
    return described(default, link_key, low=low, high=high, whole=True)


def _one_of(link_key: str, *choices: str) -> Any:
    return described(choices[0], link_key, choices=choices)


@dataclass(frozen=True)
class View:
    """A column is its number in the table, so that no address holds a user's text.

    A column or class that is None is left to the page, which shows the most telling one.
    """

    page: str = _one_of("page", *PAGES)
    tree: int = _count(0, "tree", high=MOST_TREES)  # 0 is the Walkthrough's start, or tree 1.
    node: int = _count(1, "node", 1, 2**256)
    output: int = _count(0, "class", high=MAX_CLASSES - 1)
    row: int = _count(0, "row")  # The followed row's number in the table, or 0.
    more_settings: int = _count(0, "more", high=1)

    # Page 0 of a list of rows is the one with the followed row, or else the first.
    overview_page: int = _count(0, "overview_page")
    rows_page: int = _count(0, "rows_page")
    table_page: int = _count(0, "table_page")
    reading: int = _count(0, "reading", high=1)

    step: str = _one_of("step", "residuals", "split", "leaves", "update")
    whole_round: int = _count(0, "whole_round", high=1)
    candidate_column: int | None = _count(None, "candidate_column", 1)
    candidate: int = _count(0, "candidate")  # Its place among that column's.
    download_column: int | None = _count(None, "download_column", 1)
    libraries: int = _count(0, "libraries", high=1)
    picture: str = _one_of("picture", "png", "svg")

    convergence_tab: str = _one_of("convergence_tab", "fit", "quality", "rates")
    fit_features: int | None = _count(None, "fit_features", high=2)
    across: int | None = _count(None, "across", 1)
    up: int | None = _count(None, "up", 1)
    stage_kind: str = _one_of("stages", "f", "p", "res")
    stage_page: int = _count(0, "stage_page")
    stage_rounds: int = _count(-1, "rounds", -1)  # The first one shown; -1 spreads them.
    download_round: int = _count(0, "download_round")
    rates: tuple[float, ...] = described(
        (0.03, 0.1, 0.3, 1.0), "rates", low=0.01, high=1, most_items=4
    )

    cross_validate: int = _count(0, "cross_validate", high=1)

    miss_order: str = _one_of("miss_order", "largest", "too_high", "too_low", "relative", "unsure")
    miss_page: int = _count(0, "miss_page")
    error_feature: int | None = _count(None, "error_feature", 1)
    decision: int | None = _count(None, "decision", high=100)  # The threshold, in per cent.
    cell: int | None = _count(None, "cell")  # Of the confusion matrix.
    cell_page: int = _count(0, "cell_page")

    feature: int | None = _count(None, "feature", 1)

    new_rows_page: int = _count(1, "new_rows_page", 1)
    receipt_row: int = _count(1, "receipt_row", 1)
    receipt_output: int | None = _count(None, "receipt_class", high=MAX_CLASSES - 1)
    receipt_tab: str = _one_of("receipt_tab", "tree", "feature")
    receipt_page: int = _count(1, "receipt_page", 1)

    practice_tab: str = _one_of("practice_tab", "exercise", "what_if", "challenges", "teachers")
    exercise_source: str = _one_of("exercise_on", "table", "random")
    exercise_seed: int = _count(0, "exercise")
    exercise_round: int = _count(1, "exercise_round", 1, 1000)
    # Set by the first answer, so that other settings cannot swap the features under the learner.
    exercise_columns: tuple[int, ...] = described(
        (), "exercise_columns", low=1, high=2**32 - 1, whole=True, most_items=3
    )
    steps_done: int = _count(0, "done", high=99)
    steps_check: int = _count(0, "check")  # Of those steps' answers: see `Exercise.checksum`.
    what_if: int = _count(0, "what_if")
    student: int = _count(0, "student", high=1)  # Practice shows the exercise and nothing else.
    variants: int = _count(30, "variants", 2, 99)
    challenge: str = _one_of("challenge", "none", *CHALLENGES)

    library: str = _one_of("library", "XGBoost", "LightGBM", "scikit-learn")
    link_page: str = _one_of("link_page", *PAGES[:-1])

    def for_another_table(self) -> "View":
        """Only what says nothing about a table."""
        kept = (
            "page",
            "more_settings",
            "reading",
            "libraries",
            "picture",
            "rates",
            "link_page",
            "library",
            "whole_round",
        )
        tabs = ("convergence_tab", "receipt_tab", "practice_tab")
        return View(**{name: getattr(self, name) for name in kept + tabs})

    def without_column(self, removed: int) -> "View":
        """The later columns have moved up."""
        numbers: dict[str, Any] = {
            name: None if number == removed else number - (number > removed)
            for name in _COLUMN_FIELDS
            if (number := getattr(self, name))
        }
        return replace(self, exercise_columns=(), **numbers)

    def without_columns(self) -> "View":
        unset: dict[str, Any] = dict.fromkeys(_COLUMN_FIELDS)
        return replace(self, exercise_columns=(), **unset)

    @property
    def changes(self) -> dict[str, Any]:
        """The fields that differ from the first view's."""
        return {name: value for name, value in vars(self).items() if value != getattr(View, name)}


VIEW_SPECS = specs_of(View)
