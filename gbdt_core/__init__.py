"""Exact gradient boosted trees whose every number can be checked by hand."""

from gbdt_core.errors import InputError, InputWarning
from gbdt_core.figures.model_plots import plot_fit, plot_losses, plot_receipt, plot_tree
from gbdt_core.model.trained_model import Model
from gbdt_core.model.training import train
from gbdt_core.notebook import explore
from gbdt_core.opening.opened_model import open_model
from gbdt_core.sharing.project_format import open_project
from gbdt_core.tables.example_tables import example_table
from gbdt_core.tables.table_reader import read_table

__all__ = [
    "InputError",
    "InputWarning",
    "Model",
    "example_table",
    "explore",
    "open_model",
    "open_project",
    "plot_fit",
    "plot_losses",
    "plot_receipt",
    "plot_tree",
    "read_table",
    "train",
]
