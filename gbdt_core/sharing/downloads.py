"""Tables as CSV that spreadsheets open safely, and the Python that repeats a model."""

import codecs
import io
import re
from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from gbdt_core.settings import Settings
from gbdt_core.sharing.project import Project
from gbdt_core.tables.cell_texts import are_whole, cell_text, column_text
from gbdt_core.tables.typed_columns import Role

MAX_DOWNLOAD_CELLS = 2_500_000

_FORMULA = re.compile(r"(?![-+][\d.]+(e[-+]?\d+)?$)\s*[=+\-@\t\r]")


def spreadsheet_text(cell: object) -> str | None:
    """The one way for users' text to enter a spreadsheet. An apostrophe disarms a formula."""
    text = cell_text(cell)
    return f"'{text}" if text and _FORMULA.match(text) else text


def to_csv(table: pd.DataFrame) -> bytes:
    """A named index is written too. The byte-order mark tells Excel that this is UTF-8."""
    whole = table if table.index.name is None else table.reset_index(allow_duplicates=True)
    header = [spreadsheet_text(name) or "" for name in whole.columns]
    columns = [_safe_cells(series) for _name, series in whole.items()]
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table(columns, header), file)
    return file.getvalue()


def _safe_cells(series: pd.Series) -> pa.Array:
    if series.dtype.kind in "iuf":
        # Arrow would write a phone number or an id as 1.3812345678e+10.
        is_whole = series.dtype.kind == "f" and are_whole(series.dropna().to_numpy(float)).all()
        return pa.array(series, pa.int64() if is_whole else None)
    if series.dtype.kind == "M":  # All with a time of day, or none.
        series = series.astype("str")
    is_text = isinstance(series.dtype, pd.StringDtype)
    return column_text(series.astype("category") if is_text else series, spreadsheet_text)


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
