"""Tables, and models that the real libraries train on them."""

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble

KINDS = ("xgboost", "lightgbm", "hist", "classic")


def rows_and_target(n_classes=0, seed=0, n_rows=400, is_plain=False):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"a b": random.normal(size=n_rows).round(2), "n": random.normal(size=n_rows)}
    )
    signal = rows["a b"] + np.sin(3 * rows["n"]) + random.normal(size=n_rows) / 3
    if not is_plain:
        names = ["z", "NA", " b", "c", "d", "e"]
        rows["kind"] = pd.Categorical(random.choice(names, n_rows), names)
        rows["size"] = pd.Categorical(random.choice([30, 10, 20], n_rows))
        signal += 2 * rows["kind"].isin(["NA", "d"]) + (rows["size"] == 20)
        for name in ("n", "kind"):
            rows.loc[random.random(n_rows) < 0.15, name] = np.nan
        signal += 2 * rows["n"].isna()
    return rows, pd.qcut(signal, n_classes, labels=False) if n_classes else signal + 50


def fitted(kind, rows, target, **options):
    ending = "Classifier" if target.dtype.kind != "f" else "Regressor"
    module, name, usual = {
        "xgboost": (xgboost, "XGB", {"n_estimators": 8, "enable_categorical": True, "n_jobs": 1}),
        "lightgbm": (lightgbm, "LGBM", {"n_estimators": 8, "verbose": -1, "n_jobs": 1}),
        "hist": (ensemble, "HistGradientBoosting", {"max_iter": 4}),
        "classic": (ensemble, "GradientBoosting", {"n_estimators": 8}),
    }[kind]
    fit = options.pop("fit", {})
    return getattr(module, name + ending)(**usual | options).fit(rows, target, **fit)


def saved(model, form="json"):
    if hasattr(model, "get_booster"):
        return bytes(model.get_booster().save_raw(form))
    return model.booster_.model_to_string().encode()


def raw_scores(model, rows):
    if hasattr(model, "get_booster"):
        return model.predict(rows, output_margin=True)
    if hasattr(model, "booster_"):
        return model.predict(rows, raw_score=True)
    return getattr(model, "decision_function", model.predict)(rows)
