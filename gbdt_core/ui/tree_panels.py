"""Panels about one tree and one node."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from gbdt_core.engine.flat_trees import Tree
from gbdt_core.explain.candidates import LISTED_IN_ORDER, SplitSummary
from gbdt_core.explain.rows import extent, first_rows
from gbdt_core.explain.rules import why_leaf
from gbdt_core.figures import splits, style, trees
from gbdt_core.model import Model
from gbdt_core.sharing.downloads import MAX_DOWNLOAD_CELLS, in_a_file_name
from gbdt_core.splits import Rule
from gbdt_core.ui import browser, grids, pickers, widgets
from gbdt_core.ui.scene import Scene
from gbdt_core.ui.session import current_visit

LISTED_ROWS = 100
_TINTS = {
    "chosen": style.translucent(style.CHOSEN, 0.3),
    "tied": style.translucent(style.CHOSEN, 0.12),
}
# The screen's width: the least room that half a page and a whole page have.
_ROOM = {browser.NARROW: (350, 350), browser.MEDIUM: (440, 600), browser.WIDE: (520, 1050)}


def room(is_whole_page: bool = False) -> tuple[int, int]:
    """The width in pixels for a tree, and how many levels of splits stay readable in it."""
    width = _ROOM[current_visit().width][is_whole_page]
    return width, 2 if width < 400 else 3


def plain_tree(
    model: Model, tree: Tree, key: str, lit: int | None = None, show_values: bool = True
) -> None:
    """The top of a tree, or the path to `lit` if that runs deeper."""
    width, levels = room()
    is_deep = lit is not None and lit.bit_length() - 1 > levels
    places = trees.ladder(lit) if lit and is_deep else trees.window(tree, 1, levels)
    figure = trees.tree_graph(model, tree, places, lit=lit, show_values=show_values, width=width)
    widgets.chart(figure, key)


def picture_picker() -> str:
    return str(
        widgets.view_control(
            st.segmented_control,
            "Format of a saved picture",
            "picture",
            options=["png", "svg"],
            format_func=str.upper,
            required=True,
        )
    )


def tree_graph(scene: Scene, picture: str = "") -> None:
    """With a `picture` format, it is the large tree, which can be saved."""
    width, levels = room(bool(picture))
    top = trees.window_top(scene.tree, scene.node, levels)
    places = trees.window(scene.tree, top, levels)
    figure = trees.tree_graph(
        scene.model,
        scene.tree,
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
    if top > 1:
        label = f"Back up: this is the part under node {top}"
        widgets.button(
            label,
            scene.select_node,
            top // 2,
            key="back_up",
            icon=":material/arrow_upward:",
            type="tertiary",
        )


def thumbnails(scene: Scene) -> None:
    per_line = {browser.NARROW: 3, browser.MEDIUM: 5, browser.WIDE: 10}[scene.visit.width]
    visit = scene.visit
    n_trees, per_page = scene.model.n_trees, max(per_line, 6 if per_line == 3 else 10)
    page = (scene.number - 1) // per_page
    numbers = range(page * per_page + 1, min((page + 1) * per_page, n_trees) + 1)
    figure = trees.thumbnails(
        scene.model, numbers, scene.output, scene.number, min(per_line, max(n_trees, 5))
    )
    widgets.chart(figure, "thumbnails", scene.visit.select_tree)
    if n_trees > per_page:
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.control(
                lambda _, **options: st.pagination(-(-n_trees // per_page), **options),
                "",
                page + 1,
                lambda chosen: visit.select_tree((chosen - 1) * per_page + 1),
                "tree_page",
            )
            widgets.note(f"Trees {numbers[0]} to {numbers[-1]} of {n_trees:,}.")


def split_table(summary: SplitSummary, on_pick: Callable[[int], object] | None = None) -> None:
    frame = summary.narrow_table
    tints = grids.row_tints(frame, (_TINTS.get(verdict, "") for verdict in frame["verdict"]))
    losses = ["left loss", "right loss", "total"]
    grids.table(
        frame,
        "split_table",
        summary.write,
        most_rows=LISTED_IN_ORDER if len(frame) <= LISTED_IN_ORDER else 9,
        tints=tints,
        formats=dict.fromkeys(losses, summary.loss_format()),
        on_pick=on_pick,
    )


def split_download(scene: Scene, node: int) -> None:
    summary, model = scene.splits_of(node), scene.model
    name = f"{in_a_file_name(f'{scene.tree_title.lower()} node {node}')}_splits.csv"
    if summary.count <= MAX_DOWNLOAD_CELLS // 10:
        label = f"All {summary.count:,} candidates"
        widgets.download_table(label, summary.splits.table, name, "splits")
        return
    label, features = "Download one feature's candidates", range(len(model.features))
    feature = pickers.feature_picker(scene, label, "download_column", features, 300)
    widgets.download_table(
        "Its candidates", partial(summary.splits.table, [feature]), name, "splits"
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
    widgets.note(extent(len(shown), len(rows)))


def split_on_data(scene: Scene, rule: Rule) -> None:
    sides = scene.round.sides(scene.node, rule)
    widgets.chart(
        splits.split_on_data(scene.round, rule, sides, scene.followed),
        "split_on_data",
        scene.visit.follow,
    )
    if not rule.right_codes:  # Categories are drawn as bars, which count every row.
        n_rows = len(scene.splits.splits.rows)
        widgets.note(extent(min(splits.MOST_POINTS, n_rows), n_rows, "A sample of"))


def leaf_reason(scene: Scene) -> None:
    node = scene.splits.splits.node
    widgets.say(f"Node {scene.node} is a leaf because {why_leaf(scene.model, node)}.")
    widgets.formulas([scene.round.leaf_line(node)])
    widgets.note(scene.model.loss.leaf_reason)
