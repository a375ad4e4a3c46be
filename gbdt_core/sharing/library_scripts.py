"""A complete script that trains a model again in XGBoost, LightGBM or scikit-learn.

Users' text enters a script only through `_assigned`, as a literal, and never in a comment.
"""

import textwrap
from collections.abc import Iterator, Mapping

import numpy as np

from gbdt_core.errors import InputError
from gbdt_core.model.trained_model import Model
from gbdt_core.sharing.downloads import file_stem, in_a_file_name
from gbdt_core.sharing.library_setups import Setup, setup_for
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.script_table import HELD_OUT, ROW, as_written, column_names
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import _

LIBRARIES = ("XGBoost", "LightGBM", "scikit-learn")
_WIDTH = 88


def data_file_name(project: Project) -> str:
    return f"{file_stem(project)}_prepared.csv"


def script_file_name(project: Project, library: str) -> str:
    """Never just the library's name, or the script would import itself."""
    return f"{file_stem(project)}_in_{in_a_file_name(library).lower()}.py"


def refusal(model: Model, library: str) -> str:
    """Why there is no script, if so."""
    if library in model.loss.in_libraries:
        return ""
    return _("{library} cannot train with {loss}.", library=library, loss=_(model.loss.title))


def differences(model: Model, library: str) -> list[str]:
    """A verdict, and then what will still differ. Or only the refusal."""
    if refused := refusal(model, library):
        return [refused]
    return _differences(setup_for(model, library))


def _differences(setup: Setup) -> list[str]:
    reasons = [_(message, library=setup.library) for message in setup.differences()]
    verdict = (
        _("The script's predictions can differ from ours.")
        if reasons
        else _("Unless splits tie, the training rows get our predictions, to about 4 digits.")
    )
    ties = _(
        "Of two tied splits, {library} may take the other, which can move the held-out score. "
        "A new row may also go the other way if it lies between two training values, or is blank "
        "where no training row was.",
        library=setup.library,
    )
    return [verdict, *reasons, ties]


def library_script(project: Project, model: Model, library: str) -> str:
    """It reads `script_table.script_data` from the file `data_file_name`, in its own folder."""
    if refused := refusal(model, library):
        raise InputError(refused)
    setup = setup_for(model, library)
    parts = (
        _introduction(setup),
        _imports(setup),
        _names(project, model),
        _loading(model),
        *_preparing(setup),
        _fitting(setup),
        _scoring(setup),
    )
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _comment(text: str, bullet: str = "") -> str:
    first, later = f"# {bullet}", "# " + " " * len(bullet)
    return textwrap.fill(text, _WIDTH, initial_indent=first, subsequent_indent=later)


def _assigned(name: str, value: str | list[str]) -> str:
    line = f"{name} = {value!r}"
    if len(line) <= _WIDTH or isinstance(value, str):
        return line
    return "\n".join([f"{name} = [", *(f"    {each!r}," for each in value), "]"])


def _of_kind(model: Model, kind: Role) -> list[str]:
    pairs = zip(column_names(model), model.data.features, strict=False)
    return [name for name, feature in pairs if feature.kind is kind]


def _introduction(setup: Setup) -> Iterator[str]:
    yield _comment(
        _(
            "A model from GBDT Explorer, trained again in {library}. "
            "Run this in the folder that has the CSV file named below.",
            library=setup.library,
        )
    )
    yield f"#     pip install {' '.join(sorted({'pandas', 'scikit-learn', setup.package}))}\n#"
    verdict, *reasons = _differences(setup)
    yield _comment(verdict)
    yield from (_comment(reason, "- ") for reason in reasons)


def _imports(setup: Setup) -> list[str]:
    taken = ["from sklearn import metrics", f"from {setup.module} import {setup.estimator}"]
    return ["import pandas as pd", *sorted(taken)]


def _names(project: Project, model: Model) -> Iterator[str]:
    yield _assigned("FILE", data_file_name(project))
    yield _assigned("TARGET", column_names(model)[-1])
    if model.loss.classifies:
        yield _assigned("CLASSES", [as_written(name) for name in model.class_names])
    for name, kind in (("CATEGORIES", Role.CATEGORY), ("DATES", Role.DATE)):
        if columns := _of_kind(model, kind):
            yield _assigned(name, columns)


def _call(start: str, arguments: Mapping[str, object]) -> str:
    lines = (f"    {name}={value!r}," for name, value in arguments.items())
    return "\n".join([f"{start}(", *lines, ")"])


def _loading(model: Model) -> Iterator[str]:
    texts = ["*CATEGORIES"] * bool(_of_kind(model, Role.CATEGORY))
    texts += ["TARGET"] * model.loss.classifies
    yield _comment(_("Only an empty cell is blank. The file marks the rows that were held out."))
    yield f"table = pd.read_csv(\n    FILE,\n    index_col={ROW!r},"
    if texts:
        yield f"    dtype=dict.fromkeys([{', '.join(texts)}], str),"
    yield "    keep_default_na=False,\n    na_values=[''],\n)"
    yield f"held_out = table.pop({HELD_OUT!r})"
    yield "y = table.pop(TARGET)" + ".map(CLASSES.index)" * model.loss.classifies
    yield "X = table"


def _preparing(setup: Setup) -> Iterator[list[str]]:
    model, most = setup.model, setup.most_categories
    if _of_kind(model, Role.DATE):
        yield [
            _comment(_("Dates become days since 1970.")),
            "for name in DATES:",
            "    since = pd.to_datetime(X[name], format='ISO8601') - pd.Timestamp('1970-01-01')",
            "    X[name] = since / pd.Timedelta(days=1)",
        ]
    if most and any(len(feature.categories) > most for feature in model.data.features):
        yield [
            _comment(_("All but the {count} commonest categories count as blank.", count=most)),
            "for name in CATEGORIES:",
            f"    commonest = X.loc[~held_out, name].value_counts().index[:{most}]",
            "    X[name] = X[name].where(X[name].isin(commonest))",
        ]
    if setup.needs_complete_numbers:
        yield from _completing(setup)
    elif setup.is_category.any():
        yield ["X = X.astype(dict.fromkeys(CATEGORIES, 'category'))"]
    if setup.needs_plain_names and not all(map(str.isidentifier, column_names(model)[:-1])):
        yield [
            _comment(_("{library} refuses some characters in names.", library=setup.library)),
            "X.columns = [",
            "    f'{place}_' + ''.join(each if each.isalnum() else '_' for each in name)",
            "    for place, name in enumerate(X.columns)",
            "]",
        ]


def _completing(setup: Setup) -> Iterator[list[str]]:
    if setup.is_category.any():
        yield [
            _comment(_("Each category gets a column of 0 and 1, and so does blank.")),
            "X = pd.get_dummies(X, columns=CATEGORIES, dummy_na=True, dtype='float32')",
        ]
    if np.isnan(setup.model.data.values[~setup.is_category]).any():
        why = _(
            "This estimator refuses blanks. They become a very high value, and a very low one in "
            "a copy of their column, so that a split can still send them to either side."
        )
        yield [
            _comment(why),
            "copies = X.loc[:, X.isna().any()].fillna(-1e30).add_suffix(' (blanks low)')",
            "X = pd.concat([X.fillna(1e30), copies], axis=1)",
        ]
    if setup.is_category.any() or np.isnan(setup.model.data.values).any():
        yield [_comment(_("The new columns' names may repeat others.")), "X = X.to_numpy()"]


def _fitting(setup: Setup) -> Iterator[str]:
    if setup.shift:
        yield f"START = {setup.shift!r}"
    if setup.settings.patience is not None:
        yield _comment(_("The number of trees is the best round that early stopping found."))
    yield _call(f"model = {setup.estimator}", setup.parameters())
    yield f"model.fit(X[~held_out], y[~held_out]{' - START' * bool(setup.shift)})"


def _scoring(setup: Setup) -> Iterator[str]:
    model, fit = setup.model, setup.model.fit
    groups = {"~held_out": (_("training"), ~fit.held_out)}
    if fit.has_held_out:
        groups["held_out"] = _("held out"), fit.held_out
    yield _comment(_("GBDT Explorer gets:"))
    scores = fit.scores_after(model.n_trees_used)
    for title, rows in groups.values():
        found = list(model.loss.metrics(fit.targets[rows], scores[:, rows]).items())[:2]
        yield f"#     {title}: " + ", ".join(f"{name} {value:.6g}" for name, value in found)
    if model.loss.classifies:
        yield "predicted = model.predict_proba(X)"
        first = "log_loss(y[rows], predicted[rows], labels=range(len(CLASSES)))"
        second = "accuracy_score(y[rows], predicted[rows].argmax(axis=1))"
    else:
        yield "predicted = model.predict(X)" + " + START" * bool(setup.shift)
        first = "root_mean_squared_error(y[rows], predicted[rows])"
        second = "mean_absolute_error(y[rows], predicted[rows])"
    pairs = ", ".join(f"({title!r}, {mask})" for mask, (title, rows) in groups.items())
    yield f"for title, rows in [{pairs}]:"
    yield "    scores = {"
    for (name, _value), metric in zip(found, (first, second), strict=True):
        yield f"        {name!r}: metrics.{metric},"
    yield "    }"
    yield "    print(f'{title}:', ', '.join(f'{name} {scores[name]:.6g}' for name in scores))"
