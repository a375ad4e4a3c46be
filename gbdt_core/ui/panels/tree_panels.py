"""Panels about one tree and one node."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from gbdt_core.explain.row_tables import first_of, first_rows, sample_of
from gbdt_core.explain.rule_wording import why_leaf
from gbdt_core.explain.split_summary import LISTED_IN_ORDER, SplitSummary, Verdict
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import split_figures, tree_figures
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node, Rule, Tree
from gbdt_core.sharing.downloads import MAX_DOWNLOAD_CELLS, in_a_file_name
from gbdt_core.ui.controls import grids, pickers, widgets
from gbdt_core.ui.state import browser_tab
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.session import current_visit
from gbdt_core.wording.messages import _

LISTED_ROWS = 100
_TINTS = {
    Verdict.CHOSEN: style.translucent(style.CHOSEN, 0.3),
    Verdict.TIED: style.translucent(style.CHOSEN, 0.12),
}
# The screen's width: the least room that half a page and a whole page have.
_ROOM = {
    browser_tab.NARROW: (350, 350),
    browser_tab.MEDIUM: (440, 600),
    browser_tab.WIDE: (520, 1050),
}


def room(is_whole_page: bool = False) -> tuple[int, int]:
    """The width in pixels for a tree, and how many levels of splits stay readable in it."""
    width = _ROOM[current_visit().width][is_whole_page]
    return width, 2 if width < 400 else 3


def plain_tree(
    model: Model, tree: Tree, key: str, lit: Node | None = None, show_values: bool = True
) -> None:
    """The top of a tree, or the path to `lit` if that runs deeper."""
    width, levels = room()
    places = (
        tree_figures.ladder(lit)
        if lit and lit.depth > levels
        else tree_figures.window(tree.root, levels)
    )
    figure = tree_figures.tree_graph(model, places, lit=lit, show_values=show_values, width=width)
    widgets.chart(figure, key)


def picture_picker() -> str:
    return str(
        widgets.view_control(
            st.segmented_control,
            _("Format of a saved picture"),
            "picture",
            options=["png", "svg"],
            format_func=str.upper,
            required=True,
        )
    )


def tree_graph(scene: Scene, picture: str = "") -> None:
    """With a `picture` format, it is the large tree, which can be saved."""
    width, levels = room(bool(picture))
    top = tree_figures.window_top(scene.node, levels)
    places = tree_figures.window(top, levels)
    figure = tree_figures.tree_graph(
        scene.model,
        places,
        selected=scene.node,
        followed=scene.followed_leaf,
        width=width,
        can_open=True,
    )
    camera = {
        "displayModeBar": bool(picture),
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {
            "format": picture,
            "filename": f"tree_{scene.number}",
            "scale": 2,
        },
    }
    widgets.chart(figure, "tree_graph", scene.select_node, camera)
    if top.depth:
        label = _("Back up: this is the part under node {number}", number=top.number)
        widgets.button(
            label,
            scene.select_node,
            top.parent.number,
            key="back_up",
            icon=":material/arrow_upward:",
            type="tertiary",
        )


def thumbnails(scene: Scene) -> None:
    per_line = {browser_tab.NARROW: 3, browser_tab.MEDIUM: 5, browser_tab.WIDE: 10}[
        scene.visit.width
    ]
    visit = scene.visit
    n_trees, per_page = scene.model.n_trees, max(per_line, 6 if per_line == 3 else 10)
    page = (scene.number - 1) // per_page
    numbers = range(page * per_page + 1, min((page + 1) * per_page, n_trees) + 1)
    figure = tree_figures.thumbnails(
        scene.model, numbers, scene.output, scene.number, min(per_line, max(n_trees, 5))
    )
    widgets.chart(figure, "thumbnails", scene.visit.select_tree)
    if n_trees > per_page:
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.control(
                lambda label, **options: st.pagination(-(-n_trees // per_page), **options),
                "",
                page + 1,
                lambda chosen: visit.select_tree((chosen - 1) * per_page + 1),
                "tree_page",
            )
            widgets.note(
                _(
                    "Trees {first} to {last} of {count:,}.",
                    first=numbers[0],
                    last=numbers[-1],
                    count=n_trees,
                )
            )


def split_table(summary: SplitSummary, on_pick: Callable[[int], object] | None = None) -> None:
    frame = summary.table(31)
    tints = grids.row_tints(frame, (_TINTS.get(each.verdict, "") for each in summary.candidates))
    grids.table(
        frame,
        "split_table",
        summary.write,
        most_rows=LISTED_IN_ORDER if len(frame) <= LISTED_IN_ORDER else 9,
        tints=tints,
        formats=dict.fromkeys(summary.loss_columns, summary.loss_format()),
        on_pick=on_pick,
    )


def split_download(scene: Scene, node: Node) -> None:
    summary, model = scene.splits_of(node), scene.model
    name = f"{in_a_file_name(f'{scene.tree_title.lower()} node {node.number}')}_splits.csv"
    if summary.count <= MAX_DOWNLOAD_CELLS // 10:
        label = _("All {count:,} candidates", count=summary.count)
        widgets.download_table(label, summary.splits.table, name, "splits")
        return
    label, features = _("Download one feature's candidates"), range(len(model.features))
    feature = pickers.feature_picker(scene, label, "download_column", features, 300)
    widgets.download_table(
        _("Its candidates"), partial(summary.splits.table, [feature]), name, "splits"
    )


def row_list(scene: Scene, frame: pd.DataFrame, key: str, most_rows: int = 8) -> None:
    """A table of rows, in which a click follows a row. Its last column is tinted by sign."""
    tints = grids.row_tints(frame, [""] * len(frame))
    visit, numbers, formats = scene.visit, frame.index, {}
    if frame.columns[-1].startswith("res_"):
        residuals = frame.iloc[:, -1].to_numpy()
        formats[frame.columns[-1]] = scene.round.write.column(residuals)
        tints[:, -1] = style.shades(residuals, np.abs(residuals).max(initial=0))
    tints[frame.index == scene.visit.view.row, 0] = style.translucent(style.FOLLOWED, 0.35)
    grids.table(
        frame,
        key,
        scene.write,
        most_rows=most_rows,
        tints=tints,
        formats=formats,
        on_pick=lambda position: visit.follow(numbers[position]),
    )


def residual_list(
    scene: Scene, rows: np.ndarray, key: str, feature: int | None = None, most_rows: int = 8
) -> None:
    shown = first_rows(rows, LISTED_ROWS, scene.followed)
    row_list(
        scene,
        scene.round.residual_table(shown, [] if feature is None else [feature]),
        key,
        most_rows,
    )
    widgets.note(first_of(len(shown), len(rows)))


def split_on_data(scene: Scene, rule: Rule) -> None:
    sides = scene.round.sides(scene.node, rule)
    widgets.chart(
        split_figures.split_on_data(scene.round, rule, sides, scene.followed),
        "split_on_data",
        scene.visit.follow,
    )
    if not rule.right_codes:  # Categories are drawn as bars, which count every row.
        n_rows = len(scene.round.rows_of(scene.node))
        widgets.note(sample_of(min(split_figures.MOST_POINTS, n_rows), n_rows))


def leaf_reason(scene: Scene) -> None:
    widgets.say(why_leaf(scene.model, scene.node))
    widgets.formulas([scene.round.leaf_line(scene.node)])
    widgets.note(_(scene.model.loss.leaf_reason))
