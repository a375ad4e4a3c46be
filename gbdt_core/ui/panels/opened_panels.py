"""Panels for a model that another library trained, and its pages while it has no table."""

from gbdt_core.figures.node_labels import describe_node
from gbdt_core.ui.controls import grids, pickers, widgets
from gbdt_core.ui.panels import feature_panels, source_panels, tree_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import _, listed, quoted

PAGES_WITHOUT_A_TABLE = ("predict", "share")  # These need no stand-in.
_NODES_LISTED = 200


def stored_beside_ours(scene: Scene) -> None:
    """The selected node and those under it. Nothing for our own trees."""
    if not (check := scene.check):
        return
    shown = scene.node.subtree[:_NODES_LISTED]
    frame = check.table().loc[[str(node.number) for node in shown]]
    widgets.heading(_("Stored numbers beside ours"))
    clicks = [{"click": ["node", name], "isSelected": False} for name in frame.index]
    label = _("Stored numbers beside ours")
    grids.table(frame, label, "stored", scene.write, most_rows=7, things=clicks)
    widgets.note(
        _("Node {number} and the nodes under it.", number=scene.node.number),
        _("Ours come from this table's residuals; the model predicts with the stored ones."),
        _("Leaves are before the learning rate."),
        _("The first {count} are listed.", count=len(shown)) * (len(shown) == _NODES_LISTED),
    )


def ours_not_theirs(scene: Scene) -> None:
    """Above a panel that trains."""
    if origin := scene.model.origin:
        widgets.note(
            _(
                "Trees that are grown here are our own, with this model's settings. "
                "They are not {library}'s.",
                library=origin.library,
            )
        )


def without_a_table(visit: Visit, page: str) -> None:
    scene = Scene.for_page(visit)
    pickers.status_lines(scene)
    widgets.notices(source_panels.storage_notices(visit))
    if page == "features":
        feature_panels.by_loss_removed(scene)
    elif page in ("overview", "trees"):
        with tree_panels.browser(scene):
            widgets.note(describe_node(scene.model, scene.node))
    widgets.heading(_("Add its table"))
    widgets.say(
        _("With the table, every page works, and each stored number is worked out again."),
        _(
            "It needs the target and the columns {names}.",
            names=listed([quoted(name) for name in scene.model.features], 8),
        ),
    )
    source_panels.uploader(visit)
    if page in ("overview", "data"):
        source_panels.reading_options(visit)
        source_panels.example_picker(visit)
        widgets.button(_("Undo"), visit.undo, icon=":material/undo:", disabled=not visit.history)
