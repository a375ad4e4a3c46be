"""The worked solution, the worksheet and its answer key, each as one HTML file."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from gbdt_core.engine.flat_trees import Tree
from gbdt_core.explain.candidates import SplitSummary
from gbdt_core.explain.exercises import Exercise
from gbdt_core.explain.notation import Notation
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
    write = Notation.of(model)

    def cell(value: object) -> object:
        if isinstance(value, float):
            return "" if np.isnan(value) else write.long(value)
        return value

    settings = {spec.label: getattr(model.settings, name) for name, spec in SPECS.items()}
    page = _templates().get_template(template)
    return page.render(model=model, cell=cell, settings=settings, **values).encode()


def _outline(model: Model, tree: Tree, number: int = 1) -> dict[str, Any]:
    node: Any = tree.find(number)
    common = {"number": number, "rows": int(node["n_rows"]), "value": float(node["value"])}
    if node["stop"]:
        return common | {"why": why_leaf(model, node), "children": []}
    children = [_outline(model, tree, 2 * number + side) for side in (0, 1)]
    return common | {"rule": describe(model, rule_of(tree, node)), "children": children}


def _round(model: Model, number: int, output: int, rows: np.ndarray) -> dict[str, Any]:
    step = Round(model, number, output)
    nodes = np.sort(step.tree.nodes, order="number")
    searched = nodes["number"][nodes["stop"] == 0].tolist()
    return {
        "step": step,
        "residual_lines": step.residual_lines(rows[0]),
        "residuals": step.residual_table(rows),
        "splits": {
            node: SplitSummary(model, number, node, output, _MOST_CANDIDATES)
            for node in searched[:_MOST_NODES]
        },
        "n_splits": len(searched),
        "tree": _outline(model, step.tree),
        "leaf_lines": [
            step.leaf_line(leaf) for leaf in nodes[nodes["stop"] > 0][: _MOST_NODES + 1]
        ],
        "update_line": step.update_line(rows[0]),
        "updates": step.update_table(rows),
    }


def worked_solution(model: Model, name: str, new_rows: pd.DataFrame) -> bytes:
    outputs, rows = range(model.loss.n_outputs), all_rows(model)[:MOST_ROWS]
    n_rounds = min(model.n_trees, max(MOST_TREES // len(outputs), 1))
    predictions = []
    for values in model.data.encode(new_rows.head(_MOST_PREDICTIONS))[0].T:
        receipt = Receipt(model, values, int(model.score(values[:, None]).argmax()))
        cells = zip(model.data.features, values, strict=True)
        row = ", ".join(
            f"{feature.name} = {value_text(feature, value)}" for feature, value in cells
        )
        predictions.append((row, receipt, receipt.table(range(n_rounds + 1))))
    return _render(
        "solution.html",
        model,
        name=name,
        table=row_table(model, rows, {}, range(len(model.features))),
        extent=extent(len(rows), len(model.data.rows)),
        starts=[(meaning_of_y(model, output), start_line(model, output)) for output in outputs],
        n_rounds=n_rounds,
        rounds=[
            _round(model, number, output, rows)
            for number in range(1, n_rounds + 1)
            for output in outputs
        ],
        predictions=predictions,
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
