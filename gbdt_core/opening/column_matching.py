"""A table's columns as the features of an opened model, read as its library would."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.opening.stored_model import OTHER_CODES, StoredModel
from gbdt_core.tables.cell_texts import BLANKS, column_text, holds_text
from gbdt_core.tables.row_encoding import Feature, encode_rows, find_column, loose_key
from gbdt_core.tables.table_spelling import Spelling
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import N_, _, listed, ngettext, quoted

_TRUTHS = {"false": 0.0, "true": 1.0}
_LARGEST = 1e299  # Stands in for infinity, which the libraries take as a number and not as a blank.


def places_by_name(stored: StoredModel, names: Sequence[str]) -> list[int | None]:
    """LightGBM writes the spaces of a name as underscores."""
    joined = [name.replace(" ", "_") for name in names]
    exact = {name: place for place, name in enumerate(names)}
    return [
        exact[name] if name in exact else find_column(joined, name.replace(" ", "_"))
        for name in stored.names
    ]


def matched_columns(stored: StoredModel, names: Sequence[str]) -> list[int]:
    """Where each feature is. If the model has no names, exactly its columns do, in order."""
    places = places_by_name(stored, names)
    missing = [quoted(name) for name, at in zip(stored.names, places, strict=True) if at is None]
    if not missing:
        return [place or 0 for place in places]
    if stored.has_names:
        raise InputError(
            ngettext(
                "The model needs the column {names}, which these rows lack.",
                "The model needs the columns {names}, which these rows lack.",
                len(missing),
                names=listed(missing),
            )
        )
    if len(names) != len(places):
        message = N_(
            "The model has no column names, so it needs exactly its {count:,} features, in order."
        )
        raise InputError(_(message, count=len(places)))
    return list(range(len(names)))


def widened(rows: pd.DataFrame) -> pd.DataFrame:
    """The libraries compare a float32's exact value, not the decimal that it prints as."""
    rows = rows.copy(deep=False)
    for place, kind in enumerate(rows.dtypes):
        if kind.kind == "f":
            cells = rows.iloc[:, place].to_numpy(float, na_value=np.nan)
            rows.isetitem(place, cells.clip(-_LARGEST, _LARGEST))
    return rows


def encode_for(
    stored: StoredModel, rows: pd.DataFrame, spelling: Spelling
) -> tuple[np.ndarray, list[str]]:
    """(features, rows), and notices."""
    names = [str(name) for name in rows.columns]
    values, notices = np.empty((len(stored.names), len(rows))), []
    for index, place in enumerate(matched_columns(stored, names)):
        feature = replace(stored.ensemble.features[index], name=names[place])
        if feature.kind is Role.CATEGORY:
            values[index], said = _codes(feature, rows.iloc[:, place])
        else:
            values[index], said = encode_rows(_as_numbers(rows.iloc[:, place]), [feature], spelling)
            if said and np.isnan(values[index]).all() and len(rows) > 1:
                message = N_("The model takes {name} as numbers, but that column has none.")
                raise InputError(_(message, name=quoted(feature.name)))
        notices += said
    return values, notices


def _as_numbers(cells: pd.Series) -> pd.DataFrame:
    """A file holds a column of true and false, such as pandas' dummies, as text."""
    if holds_text(cells):
        texts = column_text(cells).to_pandas().str.lower()
        if texts.dropna().isin(_TRUTHS).all():
            cells = texts.map(_TRUTHS).astype(float).rename(cells.name)
    return widened(cells.to_frame())


def _codes(feature: Feature, cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """An exact name comes first: to a library, "NA" and " a" are categories like any other."""
    indexes, texts = pd.factorize(column_text(cells).to_pandas())
    code_of: dict[str | float, int] = {
        loose_key(name.strip()): code for code, name in enumerate(feature.categories)
    }
    exact = {name: code for code, name in enumerate(feature.categories)}
    codes, unseen = np.full(len(texts) + 1, np.nan), []
    for index, text in enumerate(texts):
        key = loose_key(text.strip())
        if text in exact or key in code_of:
            codes[index] = exact[text] if text in exact else code_of[key]
        elif text.strip() in BLANKS:
            continue
        elif OTHER_CODES not in exact:
            unseen.append(quoted(text))
        elif isinstance(key, float):
            codes[index] = exact[OTHER_CODES]
        else:
            message = N_(
                "The model knows the categories of {name} only as the codes 0, 1, 2 and so on. "
                "Give those in place of {cell}."
            )
            raise InputError(_(message, name=quoted(feature.name), cell=quoted(text)))
    message = N_("Column {name} has {cells}, which the model lacks. Such rows go as blanks do.")
    said = [_(message, name=quoted(feature.name), cells=listed(unseen))] if unseen else []
    return codes[indexes], said
