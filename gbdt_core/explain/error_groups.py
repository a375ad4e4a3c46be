"""The error within each category or range of a feature, and the groups that are served worst."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbdt_core.explain.row_misses import Misses
from gbdt_core.explain.row_tables import sample_rows
from gbdt_core.explain.rule_wording import value_text
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import N_, _, rows_counted

_RANGES = 5
_ROWS_FOR_EDGES = 5000
_FEWEST_ROWS, _SMALLEST_SHARE = 10, 0.01  # A smaller group's error is mostly luck.
_MOST_POINTS, _WORST_POINTS = 1000, 50


@dataclass(frozen=True, eq=False)
class Groups:
    """One feature's categories, or its ranges between `edges`. The last group is the blanks."""

    misses: Misses
    feature: int
    edges: np.ndarray
    members: np.ndarray  # The group of each place.
    sizes: np.ndarray

    @classmethod
    def of(cls, misses: Misses, feature: int) -> "Groups":
        described = misses.model.ensemble.features[feature]
        cells = misses.model.data.values[feature, misses.rows]
        if described.kind is Role.CATEGORY:
            edges, found, blank = np.empty(0), cells, len(described.categories)
        else:
            edges = _edges(cells, described.kind)
            found, blank = np.searchsorted(edges, cells, "right"), len(edges) + 1
        members = np.where(np.isnan(cells), blank, found).astype(np.intp)
        return cls(misses, feature, edges, members, np.bincount(members, minlength=blank + 1))

    @property
    def cells(self) -> np.ndarray:
        return self.misses.model.data.values[self.feature, self.misses.rows]

    def means(self, values: np.ndarray) -> np.ndarray:
        """By group. That of an empty one is NaN."""
        sums = np.bincount(self.members, values, len(self.sizes))
        return sums / np.where(self.sizes, self.sizes, np.nan)

    def name(self, group: int) -> str:
        feature = self.misses.model.ensemble.features[self.feature]
        cells = self.cells[self.members == group]
        if group == len(self.sizes) - 1:
            return _("{feature} is blank", feature=feature.name)
        if cells.min() == cells.max():
            return f"{feature.name} = {value_text(feature, cells[0])}"
        edges = [value_text(feature, edge) for edge in self.edges]
        if not edges:
            return _("{feature} is not blank", feature=feature.name)
        if group == len(edges):
            return f"{feature.name} ≥ {edges[-1]}"
        below = f"{feature.name} < {edges[group]}"
        return f"{edges[group - 1]} ≤ {below}" if group else below


def _edges(cells: np.ndarray, kind: Role) -> np.ndarray:
    """Round values that cut the cells into ranges of about equal size."""
    cells = cells[sample_rows(np.flatnonzero(~np.isnan(cells)), _ROWS_FOR_EDGES)]
    distinct = np.unique(cells)
    if len(distinct) <= 2 * _RANGES:
        return distinct[1:]
    edges = np.quantile(cells, np.arange(1, _RANGES) / _RANGES, method="lower")
    # A value that most rows share gets a range of its own.
    shared = edges[1:][np.diff(edges) == 0]
    after = np.minimum(np.searchsorted(distinct, shared, "right"), len(distinct) - 1)
    edges = np.union1d(edges, distinct[after])
    if kind is Role.NUMBER and len(edges) > 1:
        decimals = 1 - math.floor(math.log10(np.diff(edges).min()))
        edges = np.array([round(edge, decimals) for edge in edges.tolist()])
    return edges[edges > distinct[0]]


def fewest_rows(misses: Misses) -> int:
    return max(_FEWEST_ROWS, math.ceil(_SMALLEST_SHARE * len(misses.rows)))


def worst_groups(misses: Misses, most: int = 8) -> pd.DataFrame:
    """Each feature's worst group, if it does worse than all rows do; the worst of them first."""
    loss, overall, found = misses.model.loss, misses.losses.mean(), []
    for feature in range(len(misses.model.features)):
        groups = Groups.of(misses, feature)
        is_fair = (groups.sizes >= fewest_rows(misses)) & (groups.sizes < len(misses.rows))
        losses = np.where(is_fair, groups.means(misses.losses), 0)
        found.append((losses.max(), feature, int(losses.argmax())))
    lines: dict[str, tuple[float, ...]] = {}
    for mean_loss, feature, group in sorted(found, key=lambda each: -each[0]):
        if mean_loss <= overall or len(lines) == most:
            break
        groups, error = Groups.of(misses, feature), float(loss.error(mean_loss))
        detail = misses.predicted == misses.targets if loss.classifies else misses.errors
        line = groups.sizes[group], error, error / loss.error(overall), groups.means(detail)[group]
        if line not in lines.values():  # Several features can pick out the very same rows.
            lines[groups.name(group)] = line
    last = _("accuracy") if loss.classifies else _("mean error")
    names = [_("rows"), _(loss.error_title), _("× overall"), last]
    return pd.DataFrame.from_dict(lines, "index", columns=names).rename_axis(_("group"))


def groups_note(misses: Misses, groups: pd.DataFrame) -> str:
    """What `worst_groups` holds."""
    loss = misses.model.loss
    message = (
        N_("Each feature's worst group of at least {rows}. The overall {error} is {value}.")
        if len(groups)
        else N_("No group of at least {rows} does worse than the overall {error}, {value}.")
    )
    value = misses.model.notation.short(float(loss.error(misses.losses.mean())))
    return _(
        message, rows=rows_counted(fewest_rows(misses)), error=_(loss.error_title), value=value
    )


def drawn_places(misses: Misses) -> np.ndarray:
    """A sample alone would seldom have the rows that are looked for."""
    sample = sample_rows(np.arange(len(misses.rows)), _MOST_POINTS)
    return np.union1d(sample, misses.ranked()[:_WORST_POINTS])


def drawn_note(misses: Misses) -> str:
    """Nothing if all rows are drawn."""
    return _(
        "The points are a sample of {shown:,} of {count:,} rows, and the {worst} largest misses. "
        "The means are over all rows.",
        shown=_MOST_POINTS,
        count=len(misses.rows),
        worst=_WORST_POINTS,
    ) * (len(misses.rows) > _MOST_POINTS)
