"""Why other libraries give other numbers, and the parameters that bring them closest."""

from gbdt_core.model import Model

CONVENTIONS = {
    "Depth or levels": "Depth counts splits. A tutorial's “2 levels” is depth 1 here.",
    "Thresholds": (
        "All three split halfway between two values. Training rows fall the same way; a new row "
        "in the gap may not. Choose midpoint thresholds to match."
    ),
    "Ties": "scikit-learn breaks ties at random. Here the leftmost column wins.",
    "XGBoost's lambda": "It adds 1 to every leaf's denominator, which shrinks small leaves.",
    "LightGBM's 20 rows per leaf": "By default it cannot split a table of fewer than 40 rows.",
    "Scaled leaves": (
        "LightGBM and XGBoost store leaves already multiplied by the rate, and LightGBM folds "
        "f_0 into the first tree."
    ),
    "Other losses": (
        "For classes, XGBoost and LightGBM weigh splits by p(1 − p). For absolute error, the "
        "libraries take the median of an even count in their own ways."
    ),
}


def library_calls(model: Model) -> dict[str, str]:
    """Python that builds each library's estimator as `estimator`."""
    settings, loss = model.settings, model.loss.name
    kind = "Classifier" if model.classes is not None else "Regressor"
    shared: dict[str, object] = {
        "n_estimators": max(model.n_trees_used, 1),
        "learning_rate": settings.learning_rate,
        "max_depth": settings.max_depth,
    }
    is_subsampled = settings.subsample < 1
    if is_subsampled:
        shared |= {"subsample": settings.subsample, "random_state": settings.seed}
    sklearn = {"loss": loss, "min_samples_leaf": settings.min_samples_leaf}
    xgboost: dict[str, object] = {"tree_method": "exact", "reg_lambda": 0, "min_child_weight": 0}
    lightgbm: dict[str, object] = {
        "num_leaves": 2**settings.max_depth,
        "min_child_samples": settings.min_samples_leaf,
        "min_child_weight": 0,
        "min_data_in_bin": 1,
        **({"subsample_freq": 1} if is_subsampled else {}),
    }
    if model.classes is None:
        xgboost["min_child_weight"] = settings.min_samples_leaf
    if loss == "absolute_error":
        xgboost["objective"], lightgbm["objective"] = "reg:absoluteerror", "l1"
    return {
        "scikit-learn": _call("sklearn.ensemble", f"GradientBoosting{kind}", shared | sklearn),
        "XGBoost": _call("xgboost", f"XGB{kind}", shared | xgboost),
        "LightGBM": _call("lightgbm", f"LGBM{kind}", shared | lightgbm),
    }


def _call(module: str, estimator: str, parameters: dict[str, object]) -> str:
    arguments = "".join(f"    {name}={value!r},\n" for name, value in parameters.items())
    return f"from {module} import {estimator}\n\nestimator = {estimator}(\n{arguments})"
