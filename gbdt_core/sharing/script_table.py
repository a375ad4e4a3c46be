"""The CSV file that a library's script loads."""

from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.explain.row_tables import beside
from gbdt_core.model.trained_model import Model
from gbdt_core.sharing.downloads import spreadsheet_text, to_csv
from gbdt_core.tables.date_parsing import to_moments
from gbdt_core.tables.row_encoding import Feature
from gbdt_core.tables.typed_columns import Role

ROW, HELD_OUT = "row", "held_out"


def as_written(text: str) -> str:
    """A name or a label as pandas reads it back. It would end one at a NUL."""
    return spreadsheet_text(text.replace("\0", "␀")) or ""


def column_names(model: Model) -> list[str]:
    """Of the features, and then of the target."""
    names: dict[str, Any] = dict.fromkeys((ROW, HELD_OUT))
    for name in (*model.features, model.target):
        names |= beside({as_written(name): None}, names)
    return list(names)[2:]


def script_data(model: Model) -> bytes:
    """The rows as they were read for training, so that the script has nothing to guess."""
    data, targets = model.data, model.fit.targets
    columns = [_cells(*each) for each in zip(data.features, data.values, strict=True)]
    columns.append(_labels(model.class_names, targets) if model.loss.classifies else targets)
    table = dict(zip(column_names(model), columns, strict=True)) | {HELD_OUT: model.held_out}
    return to_csv(pd.DataFrame(table, pd.Index(data.rows + 1, name=ROW)))


def _cells(feature: Feature, values: np.ndarray) -> np.ndarray:
    if feature.kind is Role.CATEGORY:
        return _labels(feature.categories, values)
    return to_moments(values) if feature.kind is Role.DATE else values


def _labels(names: tuple[str, ...], codes: np.ndarray) -> np.ndarray:
    written = np.array([*map(as_written, names), None], object)
    return written[np.nan_to_num(codes, nan=-1).astype(np.intp)]
