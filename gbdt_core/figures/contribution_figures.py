"""SHAP values of many rows: all features at a glance, and one against its value."""

from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.explain.contribution_sample import ContributionSample
from gbdt_core.explain.row_tables import sample_of, sample_rows
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import quick_marks
from gbdt_core.figures.figure_style import Figure, Trace, plain, row_hover
from gbdt_core.figures.scatter_by_feature import ScatterByFeature
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import _, sentences

_MOST_FEATURES = 10
_SUMMARY_ROWS = 300
# Blue and orange are the sign of a value, so a feature's level has other colours.
_LOW, _MIDDLE, _HIGH = "#2cb5b0", "#b59a1c", "#c9564c"
_LEVELS = [[0, _LOW], [0.5, _MIDDLE], [1, _HIGH]]
_SHADES = [style.blend(_MIDDLE, _LOW if at < 0 else _HIGH, abs(at) / 5) for at in range(-5, 6)]


def _title(sample: ContributionSample) -> str:
    return _("adds to {subject}", subject=plain(sample.subject, 30))


def summary(sample: ContributionSample) -> Figure:
    """A line of dots for each feature, coloured by how high the row's value is."""
    model, importance = sample.model, sample.importance[:_MOST_FEATURES]
    features = [model.features.index(name) for name in importance.index]
    places = sample_rows(np.arange(len(sample.rows)), _SUMMARY_ROWS)
    x = sample.parts[features][:, places].ravel()
    y = np.add.outer(np.arange(len(features)), style.jitter(len(places))).ravel()
    rows = np.tile(sample.rows[places], len(features))
    levels = np.concatenate([_levels(sample, feature, places) for feature in features])
    key = {
        "title": {"text": _("the feature's value"), "side": "right"},
        "tickvals": [0, 1],
        "ticktext": [_("low"), _("high")],
        "thickness": 8,
        "outlinewidth": 0,
    }
    has_level, size = ~np.isnan(levels), style.marker_size(len(places))
    hover = row_hover(model, rows)
    hover["hovertemplate"] = hover["hovertemplate"].replace("%{y", "%{x")
    traces = [quick_marks.hover_targets(x, y) | hover]
    if not has_level.all():
        marker = {"color": style.TRAINING, "symbol": "diamond", "size": size, "opacity": 0.7}
        others = style.points(x[~has_level], y[~has_level], _("category or blank"), **marker)
        traces.append(others | {"hoverinfo": "skip"})
    if has_level.any():  # No point, but its colour bar.
        scale: dict[str, Any] = {"colorscale": _LEVELS, "cmin": 0, "cmax": 1, "colorbar": key}
        traces.append(style.points([None], [None], color=[0], **scale))
    names = [plain(name, 18) for name in importance.index]
    ticks = {"tickvals": list(range(len(names))), "ticktext": names}
    return style.figure(
        traces,
        110 + 30 * max(len(features), 3),
        showlegend=not has_level.all(),
        shapes=_level_dots(x, y, levels, size),
        xaxis=style.axis(_title(sample), range=style.padded_range(x), zeroline=True, showgrid=True),
        yaxis=style.axis("", range=[len(names) - 0.5, -0.5], showgrid=False, **ticks),
    )


def _level_dots(x: np.ndarray, y: np.ndarray, levels: np.ndarray, size: int) -> list[Trace]:
    """A shape has one colour. The middle levels come first, so that neither end hides the other."""
    steps, last = np.rint(levels * (len(_SHADES) - 1)), len(_SHADES) - 1
    order = sorted(range(len(_SHADES)), key=lambda step: abs(2 * step - last))
    return [
        quick_marks.dots(x[steps == step], y[steps == step], _SHADES[step], size) | {"opacity": 0.7}
        for step in order
        if step in steps
    ]


def summary_note(sample: ContributionSample) -> str:
    """What `summary` leaves out, if anything."""
    n_features, n_rows = len(sample.model.features), len(sample.model.data.rows)
    top = _("The top {shown} of {count:,} features.", shown=_MOST_FEATURES, count=n_features)
    return sentences(top * (n_features > _MOST_FEATURES), sample_of(_SUMMARY_ROWS, n_rows))


def _levels(sample: ContributionSample, feature: int, places: np.ndarray) -> np.ndarray:
    """From 0 to 1 by rank, which one outlier cannot flatten. Categories and blanks have none."""
    if sample.model.ensemble.features[feature].kind is Role.CATEGORY:
        return np.full(len(places), np.nan)
    ranks = pd.Series(sample.cells(feature)[places]).rank()
    return ((ranks - ranks.min()) / (ranks.max() - ranks.min() or 1)).round(2).to_numpy()


def dependence(sample: ContributionSample, feature: int, followed: int | None = None) -> Figure:
    scatter, parts = ScatterByFeature(sample.model, feature, sample.rows), sample.parts[feature]
    traces = scatter.points(parts, (parts >= 0).astype(np.int8), followed)
    return scatter.figure(traces, _title(sample))
