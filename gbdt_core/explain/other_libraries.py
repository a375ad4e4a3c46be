"""Why other libraries give other numbers, and the parameters that bring them closest."""

from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import N_

CONVENTIONS = {
    N_("Depth or levels"): N_("Depth counts splits. A tutorial's “2 levels” is depth 1 here."),
    N_("Thresholds"): N_(
        "All three split halfway between two values. Training rows fall the same way; a new row "
        "in the gap may not. Choose midpoint thresholds to match."
    ),
    N_("Ties"): N_("scikit-learn breaks ties at random. Here the leftmost column wins."),
    N_("XGBoost's lambda"): N_(
        "It adds 1 to every leaf's denominator, which shrinks small leaves."
    ),
    N_("LightGBM's 20 rows per leaf"): N_(
        "By default it cannot split a table of fewer than 40 rows."
    ),
    N_("Scaled leaves"): N_(
        "LightGBM and XGBoost store leaves already multiplied by the rate, and LightGBM folds "
        "f_0 into the first tree."
    ),
    N_("Other losses"): N_(
        "For classes, XGBoost and LightGBM weigh splits by p(1 − p). For absolute error, the "
        "libraries take the median of an even count in their own ways."
    ),
}


def library_calls(model: Model) -> dict[str, str]:
    """Python that builds each library's estimator as `estimator`."""
    settings = model.settings
    kind = "Classifier" if model.loss.classifies else "Regressor"
    shared: dict[str, object] = {
        "n_estimators": max(model.n_trees_used, 1),
        "learning_rate": settings.learning_rate,
        "max_depth": settings.max_depth,
    }
    is_subsampled = settings.subsample < 1
    if is_subsampled:
        shared |= {"subsample": settings.subsample, "random_state": settings.seed}
    sklearn: dict[str, object] = {"min_samples_leaf": settings.min_samples_leaf}
    xgboost: dict[str, object] = {"tree_method": "exact", "reg_lambda": 0, "min_child_weight": 0}
    lightgbm: dict[str, object] = {
        "num_leaves": settings.max_leaves or 2**settings.depth_limit,
        "min_child_samples": settings.min_samples_leaf,
        "min_child_weight": 0,
        "min_data_in_bin": 1,
        **({"subsample_freq": 1} if is_subsampled else {}),
    }
    if not model.loss.classifies:
        xgboost["min_child_weight"] = settings.min_samples_leaf
    estimators = {
        "scikit-learn": ("sklearn.ensemble", f"GradientBoosting{kind}", sklearn),
        "XGBoost": ("xgboost", f"XGB{kind}", xgboost),
        "LightGBM": ("lightgbm", f"LGBM{kind}", lightgbm),
    }
    return {
        library: _call(module, estimator, {**shared, **model.loss.in_libraries[library], **own})
        for library, (module, estimator, own) in estimators.items()
        if library in model.loss.in_libraries
    }


def _call(module: str, estimator: str, parameters: dict[str, object]) -> str:
    arguments = "".join(f"    {name}={value!r},\n" for name, value in parameters.items())
    return f"from {module} import {estimator}\n\nestimator = {estimator}(\n{arguments})"
