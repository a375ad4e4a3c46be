"""The worked solution, the worksheet and its answer key, each as one HTML file."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from gbdt_core.engine.flat_trees import Tree
from gbdt_core.errors import InputError
from gbdt_core.explain.advice import early_stop
from gbdt_core.explain.candidates import SplitSummary
from gbdt_core.explain.exercises import Exercise
from gbdt_core.explain.receipt import Receipt
from gbdt_core.explain.rounds import Round, meaning_of_y, start_line
from gbdt_core.explain.rows import all_rows, extent, row_table
from gbdt_core.explain.rules import describe, rule_of, value_text, why_leaf
from gbdt_core.model import Model
from gbdt_core.settings import SPECS

MOST_TREES, MOST_ROWS = 30, 20
_MOST_CANDIDATES, _MOST_NODES, _MOST_PREDICTIONS = 24, 7, 3


@cache
def _templates() -> jinja2.Environment:
    """Autoescaping is the one way for users' text to enter a report."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )


def _render(template: str, model: Model, **values: Any) -> bytes:
    write = model.notation

    def cell(value: object) -> object:
        if isinstance(value, float):
            return "" if np.isnan(value) else write.long(value)
        return value

    settings = {spec.label: getattr(model.settings, name) for name, spec in SPECS.items()}
    settings[SPECS["max_step"].label] = model.settings.max_step or None
    page = _templates().get_template(template)
    return page.render(model=model, cell=cell, settings=settings, **values).encode()


def _outline(model: Model, tree: Tree, number: int = 1) -> dict[str, Any]:
    node: Any = tree.find(number)
    common = {"number": number, "rows": int(node["n_rows"])}
    if node["stop"]:
        return common | {
            "value": float(node["value"]),
            "why": why_leaf(model, node),
            "children": [],
        }
    children = [_outline(model, tree, 2 * number + side) for side in (0, 1)]
    return common | {"rule": describe(model, rule_of(tree, node)), "children": children}


def _split(model: Model, tree: int, node: int, output: int) -> dict[str, Any]:
    summary = SplitSummary(model, tree, node, output, _MOST_CANDIDATES)
    losses = ["left loss", "right loss", "total"]
    table = summary.table.assign(
        **{name: summary.loss_format(2).texts(summary.table[name].to_numpy()) for name in losses}
    )
    return {"node": node, "table": table, "caption": f"{summary.extent} {summary.outcome}"}


def _round(model: Model, number: int, output: int, rows: np.ndarray) -> dict[str, Any]:
    """Only what is printed. A `Round` holds arrays as long as the table."""
    step = Round(model, number, output)
    nodes = np.sort(step.tree.nodes, order="number")
    searched, leaves = nodes["number"][nodes["stop"] == 0].tolist(), nodes[nodes["stop"] > 0]
    residuals = step.residual_table(rows)
    residuals[step.residual_name] = list(map(step.write.long, step.residuals[rows]))
    return {
        "number": number,
        "class_name": model.output_title(output) if model.loss.n_outputs > 1 else "",
        "residual_lines": step.residual_lines(rows[0]),
        "residuals": residuals,
        "splits": [_split(model, number, node, output) for node in searched[:_MOST_NODES]],
        "n_splits": len(searched),
        "tree": _outline(model, step.tree),
        "leaf_lines": [step.leaf_line(leaf) for leaf in leaves[: _MOST_NODES + 1]],
        "n_leaves": len(leaves),
        "update_line": step.update_line(rows[0]),
        "updates": step.update_table(rows),
        "loss_change": step.loss_change(),
    }


def _prediction(model: Model, values: np.ndarray, n_rounds: int) -> dict[str, Any]:
    receipt, cells = Receipt(model, values), zip(model.data.features, values, strict=True)
    return {
        "result": receipt.prediction,
        "row": ", ".join(f"{each.name} = {value_text(each, value)}" for each, value in cells),
        "subject": receipt.subject,
        "steps": receipt.table(range(n_rounds + 1)),
        "lines": receipt.lines(),
    }


def worked_solution(model: Model, name: str, new_rows: pd.DataFrame) -> bytes:
    outputs, rows = range(model.loss.n_outputs), all_rows(model)[:MOST_ROWS]
    n_rounds = min(model.n_trees_used, max(MOST_TREES // len(outputs), 1))
    try:
        predicted, problem = model.data.encode(new_rows.head(_MOST_PREDICTIONS))[0].T, ""
    except InputError as error:
        predicted, problem = np.empty(0), str(error)
    return _render(
        "solution.html",
        model,
        name=name,
        early_stop=early_stop(model),
        table=row_table(model, rows, {}, range(len(model.features))),
        extent=extent(len(rows), len(model.data.rows)),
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


def worksheet(exercise: Exercise, with_answers: bool) -> bytes:
    model = exercise.model
    return _render(
        "worksheet.html",
        model,
        exercise=exercise,
        with_answers=with_answers,
        meaning=meaning_of_y(model, exercise.output),
        table=exercise.table(len(exercise.questions) if with_answers else 0),
        tree=_outline(model, exercise.step.tree),
    )
