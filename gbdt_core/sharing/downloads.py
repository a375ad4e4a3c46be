"""Tables as CSV that spreadsheets open safely, and the Python that repeats a model."""

import io
import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd
import pyarrow as pa

from gbdt_core.settings import Settings
from gbdt_core.sharing.project import Project
from gbdt_core.tables.cell_texts import cell_text, text_series
from gbdt_core.tables.typed_columns import Role

MAX_DOWNLOAD_CELLS = 2_500_000

_FORMULA = re.compile(r"(?![-+][\d.]+(e[-+]?\d+)?$)\s*[=+\-@\t\r]")


def spreadsheet_text(cell: object) -> str | None:
    """The one way for users' text to enter a spreadsheet. An apostrophe disarms a formula."""
    text = cell_text(cell)
    return f"'{text}" if text and _FORMULA.match(text) else text


def to_csv(table: pd.DataFrame) -> bytes:
    """A named index is written too. The byte-order mark tells Excel that this is UTF-8."""
    safe = pd.DataFrame({name: _safe_cells(cells) for name, cells in table.items()}, table.index)
    header = [spreadsheet_text(name) or "" for name in table.columns]
    has_index, file = table.index.name is not None, io.BytesIO()
    safe.to_csv(file, header=header, index=has_index, lineterminator="\r\n", encoding="utf-8-sig")
    return file.getvalue()


def _safe_cells(cells: pd.Series) -> Any:
    if cells.dtype.kind == "O":
        return cells.map({cell: spreadsheet_text(cell) for cell in cells.dropna().unique()}).array
    # Arrow writes fractions several times as fast as pandas, but a long id as 1.3812345678e+10.
    if cells.dtype == float and not (cells.abs() >= 1e10).any():
        return text_series(pa.array(cells)).array
    return cells.array


def in_a_file_name(text: str) -> str:
    return re.sub(r"\W+", "_", text).strip("_")[:60]


def file_stem(project: Project) -> str:
    return in_a_file_name(project.name.partition(".")[0]) or "table"


def project_file_name(project: Project) -> str:
    return f"{file_stem(project)}.gbdt.json"


def python_code(project: Project, loss: str, roles: Mapping[str, Role]) -> str:
    opening = f"gbdt.open_project({project_file_name(project)!r})"
    if project.opened:
        return f"import gbdt_core as gbdt\n\nmodel = {opening}.train()  # The stored trees."
    source = f"{opening}.table"
    if project.example:
        source = f"gbdt.example_table({project.example.name!r})"
    always = ("n_trees", "learning_rate", "max_depth", "loss")
    arguments: dict[str, object] = {"target": project.target}
    if roles:
        arguments["roles"] = {name: str(role) for name, role in roles.items()}
    for name, value in (asdict(project.settings) | {"loss": loss}).items():
        is_chosen = value != getattr(Settings, name) and name not in project.settings.unused
        if name in always or is_chosen:
            arguments[name] = value
    lines = "".join(f"    {name}={value!r},\n" for name, value in arguments.items())
    return (
        f"import gbdt_core as gbdt\n\ntable = {source}\n"
        f"model = gbdt.train(\n    table,\n{lines})\nprint(model.predict(table))"
    )
