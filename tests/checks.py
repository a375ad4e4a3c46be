"""What the tests of explanations and figures share."""

import plotly.graph_objects as go

from gbdt_core.figures.quick_marks import as_trace
from gbdt_core.limits import LOCAL
from gbdt_core.model.training import Trainer
from gbdt_core.tables.dataset import Dataset
from gbdt_core.tables.example_tables import EXAMPLES


def trainer_and_settings(name):
    table = EXAMPLES[name].table
    return Trainer(Dataset(table, table.names[-1], {}), LOCAL), EXAMPLES[name].settings


def traces(figure):
    """By name, after Plotly has validated the figure."""
    go.Figure(figure)
    return {trace.get("name", ""): trace for trace in reversed(figure["data"])}


def predicted(model, rows, output=0):
    """Through the public interface: values, or one class's probability."""
    if not model.loss.classifies:
        return model.predict(rows)
    return model.predict_proba(rows)[model.output_name(output)].to_numpy()


def heights_by_row(figure):
    """The y of each point that carries a row's number."""
    go.Figure(figure)
    dots = [trace for trace in figure["data"] if "customdata" in trace]
    return {row: y for each in dots for row, y in zip(each["customdata"], each["y"], strict=True)}


def assert_shapes_draw_the_unseen_points(figure):
    def places(marks):
        return sorted(place for each in marks for place in zip(each["x"], each["y"], strict=True))

    unseen = [each for each in figure["data"] if each["marker"].get("opacity") == 0]
    assert unseen and places(unseen) == places(map(as_trace, figure["layout"]["shapes"]))
