"""The worked solution, the worksheet and its answer key, each as one HTML file."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.explain.curve_advice import early_stop
from gbdt_core.explain.receipts import Receipt
from gbdt_core.explain.round_arithmetic import Round, meaning_of_y, start_line
from gbdt_core.explain.row_tables import all_rows, first_of, row_table
from gbdt_core.explain.rule_wording import cells_of, describe, why_leaf
from gbdt_core.explain.split_summary import SplitSummary
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node
from gbdt_core.practice.exercises import Exercise
from gbdt_core.settings import SPECS, choice_title
from gbdt_core.wording.digits import ColumnFormat, Notation
from gbdt_core.wording.messages import _, language, rows_counted, sentences

MOST_ROWS, _MOST_TREES = 20, 30
_TREES_OF_A_LARGE_TABLE, _CANDIDATES_OF_A_LARGE_TABLE = 3, 5
_SHEET_CHARACTERS, _LONGEST_WORD = 86, 20
_MOST_CANDIDATES, _MOST_NODES, _MOST_PREDICTIONS = 24, 7, 3


@cache
def _templates() -> jinja2.Environment:
    """Autoescaping is the one way for users' text to enter a report."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )


def _render(template: str, **values: Any) -> bytes:
    page = _templates().get_template(template)
    return page.render(
        _=_, language=language.get(), in_parts=_in_parts, longest=_LONGEST_WORD, **values
    ).encode()


def _settings_of(model: Model) -> str:
    chosen = {name: value for name, value in vars(model.settings).items() if value is not None}
    return "; ".join(
        f"{_(SPECS[name].label)}: {choice_title(name, value)}"
        for name, value in chosen.items()
        if value or name != "max_step"
    )


def _least_width(name: object, cells: Iterable[object]) -> int:
    """In characters, with the padding. Text breaks between words, and within very long ones."""
    words = " ".join(map(str, [name, *cells])).split()
    return min(max(map(len, words), default=0), _LONGEST_WORD) + 2


def _in_parts(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """As many columns at a time as a sheet of A4 holds beside the index."""
    room = _SHEET_CHARACTERS - _least_width(frame.index.name, frame.index)
    first, used = 0, 0
    for place, (name, cells) in enumerate(frame.items()):
        if used + (width := _least_width(name, cells)) > room:
            yield frame.iloc[:, first:place]
            first, used = place, 0
        used += width
    yield frame.iloc[:, first:]


def _is_small(model: Model) -> bool:
    """A table that is not printed whole cannot be checked by hand, so a little shows the idea."""
    return len(model.data.rows) <= MOST_ROWS


def most_trees(model: Model) -> int:
    return _MOST_TREES if _is_small(model) else _TREES_OF_A_LARGE_TABLE


def _printed(
    frame: pd.DataFrame, write: Notation, formats: Mapping[str, ColumnFormat] | None = None
) -> pd.DataFrame:
    """As a page's grid writes it, with two more digits for working by hand."""
    printed = frame.copy()
    for name, series in frame.items():
        if series.dtype == float:
            cells = series.to_numpy()
            printed[name] = ((formats or {}).get(name) or write.column(cells, 2)).texts(cells)
    return printed


def _node_note(model: Model, node: Node) -> str:
    notes = [rows_counted(node.n_rows)]
    if model.method.uses_gain:
        notes.append(_("cover {cover}", cover=model.notation.short(node.cover)))
        if not node.is_leaf:
            notes.append(_("gain {gain}", gain=model.notation.loss(node.gain)))
    if model.settings.max_leaves and not node.is_leaf:
        notes.append(_("split number {order}", order=node.split_order))
    return ", ".join(notes)


def _outline(model: Model, node: Node) -> dict[str, Any]:
    common = {"number": node.number, "rows": _node_note(model, node)}
    if node.is_leaf:
        value = model.notation.long(node.value)
        pruned = [_outline(model, node.pruned_branch)] if node.pruned_branch else []
        return common | {
            "value": value,
            "why": why_leaf(model, node),
            "children": [],
            "pruned": pruned,
        }
    children = [_outline(model, child) for child in node.children]
    return common | {"rule": describe(model, node.rule), "children": children}


def _split(step: Round, node: Node) -> dict[str, Any]:
    most = _MOST_CANDIDATES if _is_small(step.model) else _CANDIDATES_OF_A_LARGE_TABLE
    summary = SplitSummary(step.model, step.number, node.number, step.output, most)
    is_worked = step.model.method.uses_gain  # G and H are not in the table.
    formats = dict.fromkeys(summary.loss_columns, summary.loss_format(2))
    return {
        "node": node.number,
        "table": _printed(summary.table(), summary.write, formats).set_index(_("goes left if")),
        "winner": [each is summary.winner for each in summary.candidates],
        "lines": step.split_lines(node, summary.best.rule) if is_worked and summary.best else [],
        "caption": sentences(summary.extent, summary.outcome),
    }


def _round(model: Model, number: int, output: int, rows: np.ndarray) -> dict[str, Any]:
    """Only what is printed. A `Round` holds arrays as long as the table."""
    step = Round(model, number, output)
    searched = [node for node in step.tree.nodes if not node.is_leaf or node.pruned_branch]
    leaves = step.tree.leaves
    return {
        "number": number,
        "class_name": model.output_title(output) if model.loss.is_multiclass else "",
        "residual_lines": step.residual_lines(rows[0]),
        "residuals": _printed(step.residual_table(rows), step.write),
        "splits": [_split(step, node) for node in searched[:_MOST_NODES]],
        "n_splits": len(searched),
        "tree": _outline(model, step.tree.root),
        "leaf_lines": [
            line for leaf in leaves[: _MOST_NODES + 1] for line in step.leaf_lines(leaf)
        ],
        "n_leaves_worked": min(len(leaves), _MOST_NODES + 1),
        "n_leaves": len(leaves),
        "update_line": step.update_line(rows[0]),
        "updates": _printed(step.update_table(rows), step.write),
        "loss_change": step.loss_change(),
    }


def _prediction(model: Model, values: np.ndarray, n_rounds: int) -> dict[str, Any]:
    receipt = Receipt(model, values)
    steps = receipt.table(range(n_rounds + 1))
    formats = dict.fromkeys(steps.columns, ColumnFormat(receipt.decimals))
    return {
        "result": receipt.prediction,
        "row": cells_of(model, values),
        "subject": receipt.subject,
        "steps": _printed(steps, receipt.write, formats),
        "lines": receipt.lines(),
    }


def worked_solution(model: Model, name: str, new_rows: pd.DataFrame) -> bytes:
    outputs, rows = range(model.loss.n_outputs), all_rows(model)[:MOST_ROWS]
    n_rounds = min(model.n_trees_used, max(most_trees(model) // len(outputs), 1))
    try:
        predicted, problem = model.encode(new_rows.head(_MOST_PREDICTIONS))[0].T, ""
    except InputError as error:
        predicted, problem = np.empty(0), str(error)
    return _render(
        "solution.html",
        model=model,
        settings=_settings_of(model),
        name=name,
        early_stop=early_stop(model),
        table=_printed(row_table(model, rows, {}, range(len(model.features))), model.notation),
        extent=first_of(len(rows), len(model.data.rows)),
        starts=[(meaning_of_y(model, output), start_line(model, output)) for output in outputs],
        n_rounds=n_rounds,
        rounds=[
            _round(model, number, output, rows)
            for number in range(1, n_rounds + 1)
            for output in outputs
        ],
        predictions=[_prediction(model, values, n_rounds) for values in predicted],
        n_new_rows=len(new_rows),
        problem=problem,
    )


def _sheet(exercise: Exercise, with_answers: bool) -> dict[str, Any]:
    model, n_answered = exercise.model, len(exercise.questions) * with_answers
    return {
        "exercise": exercise,
        "settings": _settings_of(model),
        "meaning": meaning_of_y(model, exercise.output),
        "table": _printed(exercise.table(n_answered), exercise.step.write),
        "tree": _outline(model, exercise.step.tree.root),
    }


def worksheet(exercises: Sequence[Exercise], with_answers: bool) -> bytes:
    """Each starts on a new page, under its number."""
    sheets = [_sheet(exercise, with_answers) for exercise in exercises]
    return _render("worksheet.html", sheets=sheets, with_answers=with_answers)


def class_set(exercises: Sequence[Exercise]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("worksheets.html", worksheet(exercises, with_answers=False))
        archive.writestr("answer_key.html", worksheet(exercises, with_answers=True))
    return packed.getvalue()
