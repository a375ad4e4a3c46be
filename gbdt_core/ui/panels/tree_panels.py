"""Panels about one tree and one node."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gbdt_core.explain.leaf_parabola import LeafParabola
from gbdt_core.explain.row_tables import sample_of
from gbdt_core.explain.rule_wording import why_leaf
from gbdt_core.explain.split_summary import LISTED_IN_ORDER, Candidate, SplitSummary, Verdict
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import parabola_figures, split_figures, things, tree_figures
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node, Rule, Tree
from gbdt_core.sharing.downloads import MAX_DOWNLOAD_CELLS, in_a_file_name
from gbdt_core.ui.controls import grids, live, pickers, widgets
from gbdt_core.ui.state import browser_tab
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.session import current_visit
from gbdt_core.wording.messages import _, sentences

_LISTED_ROWS = 50
_TINTS = {
    Verdict.CHOSEN: style.translucent(style.CHOSEN, 0.3),
    Verdict.TIED: style.translucent(style.CHOSEN, 0.12),
}
# The screen's width: the least room that half a page and a whole page have.
_ROOM = {
    browser_tab.NARROW: (350, 350),
    browser_tab.MEDIUM: (450, 700),
    browser_tab.WIDE: (540, 1080),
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
    is_deep = lit is not None and lit.depth > levels
    places = tree_figures.ladder(lit) if lit and is_deep else tree_figures.window(tree.root, levels)
    figure = tree_figures.tree_graph(model, places, lit=lit, show_values=show_values, width=width)
    widgets.chart(figure, _("The tree"), key)


def picture_picker() -> str:
    label = _("Format of a saved picture")
    options = {"options": ["png", "svg"], "format_func": str.upper}
    return str(
        widgets.view_control(st.segmented_control, label, "picture", required=True, **options)
    )


def tree_graph(
    scene: Scene, picture: str = "", height: int = 0, is_growing: bool = False, share: float = 1
) -> live.Spec:
    """With a `picture` format, it is the large tree, which can be saved.

    While it `is_growing`, it has only the splits up to the selected one. It may have only a
    `share` of the usual room.
    """
    (width, levels), selected = room(bool(picture)), scene.split_node if is_growing else scene.node
    top, made = tree_figures.window_top(selected, levels), splits_in_order(scene.tree)
    made = made[: made.index(selected) + 1] if is_growing and made else made
    figure = tree_figures.tree_graph(
        scene.model,
        tree_figures.window(top, levels, set(made).__contains__),
        selected=selected,
        followed=scene.followed_leaf,
        is_growing=is_growing,
        width=max(round(width * share), _ROOM[browser_tab.NARROW][0]),
        height=height,
    )
    saving = {"format": picture, "filename": f"tree_{scene.number}", "scale": 2}
    camera = {"displayModeBar": True, "displaylogo": False, "modeBarButtons": [["toImage"]]}
    config = camera | {"toImageButtonOptions": saving, "staticPlot": False} if picture else {}
    back_up = partial(scene.visit.select_tree, scene.number, top.parent.number)
    label = _("↑ Back up: this is the part under node {number}", number=top.number)
    button = live.button(label, "back_up", back_up, look="link") if top.depth else None
    return live.group("tree", live.chart(figure, scene.tree_title, "", **config), button)


def splits_in_order(tree: Tree) -> list[Node]:
    """As they were made, with those that were then pruned."""
    made = [node for node in tree.nodes if not node.is_leaf or node.pruned_branch]
    return sorted(made, key=lambda node: (node.pruned_branch or node).split_order)


def thumbnails(scene: Scene) -> None:
    visit, n_trees = scene.visit, scene.model.n_trees
    per_line = {browser_tab.NARROW: 3, browser_tab.MEDIUM: 10, browser_tab.WIDE: 10}[visit.width]
    per_page = max(per_line, 6)
    first = (scene.number - 1) // per_page * per_page + 1
    numbers = range(first, min(first + per_page, n_trees + 1))
    figure = tree_figures.thumbnails(
        scene.model, numbers, scene.output, scene.number, min(per_line, max(n_trees, 5))
    )
    extent = _(
        "Trees {first} to {last} of {count:,}.", first=first, last=numbers[-1], count=n_trees
    )
    turning = page_turner(
        "thumbnails",
        extent,
        first > 1,
        numbers[-1] < n_trees,
        lambda way: visit.select_tree(first + way * per_page),
    )
    live.show(live.group("stack", live.chart(figure, _("All trees")), turning), "thumbnails")


def browser(scene: Scene) -> Any:
    """All trees, and the selected one large. Returns the place for a note under it."""
    with widgets.slot():
        thumbnails(scene)
    with widgets.toolbar():
        pickers.tree_picker(scene)
        pickers.class_picker(scene)
        pickers.node_picker(scene)
        picture = picture_picker()
    with (place := widgets.slot()):
        live.show(tree_graph(scene, picture), "tree_graph")
    return place


def page_turner(
    name: str, extent: str, has_earlier: bool, has_later: bool, turn: Callable[[int], object]
) -> live.Spec | None:
    earlier = live.button(
        "‹", f"{name} earlier", partial(turn, -1), label=_("Earlier"), isDisabled=not has_earlier
    )
    later = live.button(
        "›", f"{name} later", partial(turn, 1), label=_("Later"), isDisabled=not has_later
    )
    return (
        live.group("row turner", live.text(extent), earlier, later)
        if has_earlier or has_later
        else None
    )


def row_turner(field: str, shown: range, count: int, per_page: int) -> live.Spec | None:
    visit, page = current_visit(), shown.start // per_page + 1
    extent = _(
        "Rows {first:,} to {last:,} of {count:,}",
        first=shown.start + 1,
        last=shown.stop,
        count=count,
    )
    return page_turner(
        field, extent, page > 1, shown.stop < count, lambda way: visit.look(**{field: page + way})
    )


def split_table(
    summary: SplitSummary,
    picked: Candidate | None = None,
    most_rows: int = 9,
    is_cramped: bool = False,
) -> live.Spec:
    """With a `picked` candidate, any can be picked. It comes last if not among the best."""
    shown = list(summary.candidates)
    if picked and picked.place not in [each.place for each in shown]:
        shown.append(picked)
    frame = summary.table(26, shown)
    rows = [things.of_candidate(each, summary.node, picked) for each in shown]
    grid = grids.grid(
        frame,
        _("Split losses"),
        summary.write,
        most_rows=max(most_rows, len(frame)) if len(frame) <= LISTED_IN_ORDER else most_rows,
        tints=grids.row_tints(frame, (_TINTS.get(each.verdict, "") for each in shown)),
        formats=dict.fromkeys(summary.loss_columns, summary.loss_format()),
        things=rows if picked else (),
        n_pinned=2,
    )
    return _narrowed(grid, summary) if is_cramped else grid


def _narrowed(grid: live.Spec, summary: SplitSummary) -> live.Spec:
    room = max(current_visit().width // 15, 50)  # In characters.
    without_covers = grids.narrowed(grid, [_("left cover"), _("right cover")], room)
    return grids.narrowed(without_covers, summary.loss_columns[:-1], room)


def _candidates(scene: Scene, node_number: int, *features: int) -> pd.DataFrame:
    return scene.splits_of(scene.tree.nearest(node_number)).splits.table(features)


def split_download(scene: Scene, node: Node) -> None:
    summary, model = scene.splits_of(node), scene.model
    name = f"{in_a_file_name(f'{scene.tree_title.lower()} node {node.number}')}_splits.csv"
    if summary.count <= MAX_DOWNLOAD_CELLS // 10:
        label = _("All {count:,} candidates", count=summary.count)
        widgets.download_table(label, scene.later(_candidates, node.number), name, "splits")
        return
    label, features = _("Download one feature's candidates"), range(len(model.features))
    feature = pickers.feature_picker(scene, label, "download_column", features, 300)
    widgets.download_table(
        _("Its candidates"), scene.later(_candidates, node.number, feature), name, "splits"
    )


def row_list(
    scene: Scene, rows: np.ndarray, make: Callable[[np.ndarray], pd.DataFrame], most_rows: int = 8
) -> live.Spec:
    """A page of `rows`, in which a click follows a row. A last column of residuals is tinted."""
    wanted = np.flatnonzero(rows == scene.followed)
    page = widgets.page_of(
        len(rows), _LISTED_ROWS, "rows_page", int(wanted[0]) if len(wanted) else None
    )
    grid = rows_grid(scene, rows[page.start : page.stop], make, most_rows)
    return live.group("stack", grid, row_turner("rows_page", page, len(rows), _LISTED_ROWS))


def rows_grid(
    scene: Scene, rows: np.ndarray, make: Callable[[np.ndarray], pd.DataFrame], most_rows: int
) -> live.Spec:
    frame, name = make(rows), scene.round.residual_name
    tints, formats = grids.row_tints(frame), {}
    if name in frame:
        residuals = frame[name].to_numpy()
        formats[name] = scene.round.write.column(residuals)
        tints[:, frame.columns.get_loc(name)] = style.shades(
            residuals, np.abs(residuals).max(initial=0)
        )
    marks = things.of_rows(scene.model, rows, scene.tree, scene.followed)
    return grids.grid(
        frame,
        _("Rows"),
        scene.write,
        most_rows=most_rows,
        tints=tints,
        formats=formats,
        things=marks,
    )


def node_rows(scene: Scene) -> None:
    step, node = scene.round, scene.node
    make = partial(step.residual_table, features=[] if node.is_leaf else [node.rule.feature])
    live.show(row_list(scene, step.rows_of(node), make), "node_rows")


def split_on_data(scene: Scene, rule: Rule) -> None:
    sides = scene.round.sides(scene.node, rule)
    figure = split_figures.split_on_data(scene.round, rule, sides, scene.followed)
    widgets.chart(figure, _("The split on the data"), "split_on_data", "row")
    if not rule.right_codes:  # Categories are drawn as bars, which count every row.
        widgets.note(sample_of(split_figures.MOST_POINTS, scene.node.n_rows))


def leaf_reason(scene: Scene) -> None:
    widgets.say(why_leaf(scene.model, scene.node))
    widgets.formulas(scene.round.leaf_lines(scene.node))
    widgets.note(scene.round.leaf_reason)


def parabola(scene: Scene, leaf: Node, height: int = 260) -> None:
    """Nothing for the classic method."""
    if scene.model.method.uses_gain:
        found = LeafParabola(scene.round, leaf)
        figure = parabola_figures.leaf_parabola(found, height)
        widgets.chart(figure, _("The parabola that stands in for the loss"), "parabola")
        widgets.note(found.caption)


def key_to_marks(scene: Scene) -> str:
    is_pruned = any(leaf.pruned_branch for leaf in scene.tree.leaves)
    return sentences(
        _("#1, #2 and so on are the order of the splits.") * bool(scene.model.settings.max_leaves),
        _("Faint branches were pruned.") * is_pruned,
    )
