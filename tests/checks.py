"""What the tests of explanations and figures share."""

import plotly.graph_objects as go


def traces(figure):
    """By name, after Plotly has validated the figure."""
    go.Figure(figure)
    return {trace.get("name", ""): trace for trace in reversed(figure["data"])}


def predicted(model, rows, output=0):
    """Through the public interface: values, or one class's probability."""
    if not model.loss.classifies:
        return model.predict(rows)
    return model.predict_proba(rows)[model.output_name(output)].to_numpy()
