"""Tell what kind of model a file or an object is, and read it or say why not."""

import json
import os
import re
from dataclasses import replace
from typing import Any

from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.opening import binary_json
from gbdt_core.opening.lightgbm_reader import read_lightgbm
from gbdt_core.opening.sklearn_reader import read_sklearn
from gbdt_core.opening.stored_model import StoredModel, reading
from gbdt_core.opening.xgboost_reader import read_xgboost
from gbdt_core.tables.table_reader import load
from gbdt_core.wording.messages import N_, _, sentences

_HOW_TO_SAVE = N_(
    'Save it with model.save_model("model.json") in XGBoost, or '
    'model.booster_.save_model("model.txt") in LightGBM. '
    "In Python, gbdt.open_model also takes the fitted model itself, and scikit-learn's."
)
_CATBOOST = N_("CatBoost's models cannot be opened.")
_TOO_LARGE = N_("The model file is larger than the limit of {megabytes:,} MB.")
_JSON = re.compile(rb'\s*\{\s*"(learner|Config|Model)"\s*:|\s*\{\s*"version"\s*:\s*\[')
_UBJ = re.compile(rb"(?s)\{(L\0{7}|[iU]).(learner|Config|Model|version)")
_TEXT = re.compile(rb"tree\r?\nversion=")
_REFUSED = {
    # Also what joblib writes, plain or with its usual compression.
    rb"\x80[\x02-\x05][\x95c(\]}]|c(copy_reg|xgboost|lightgbm|sklearn)\S*\n\w+\n"
    rb"|x[\x01\x9c\xda]|x\^(?=[\s\S]{0,80}[\x00-\x08])": N_(
        "This is a pickle. It is never loaded, because that could run any code."
    ),
    rb'CBM1[\s\S]{0,4}\0|\s*\{\s*"(ctr_data|features_info|model_info|oblivious_trees)"': _CATBOOST,
    rb'booster\[0\]|0:(\[.+\] yes=|leaf=)|\s*\[?\s*\{\s*"nodeid"|\s*\{\s*"name"\s*:\s*"tree"': N_(
        "This is a text dump, which lacks part of the model or rounds its thresholds."
    ),
    rb"binf[\s\S]{0,20}\0|[\s\S]{100,200}\0{7}gbtree": N_("This is XGBoost's old binary format."),
}


def _head(content: bytes) -> bytes:
    return content[:400].removeprefix(b"\xef\xbb\xbf")


def is_model(content: bytes) -> bool:
    """Also one that will be refused."""
    patterns = (_JSON.pattern, _UBJ.pattern, _TEXT.pattern, *_REFUSED)
    return any(re.match(each, _head(content)) for each in patterns)


def read_model_file(content: bytes, limits: Limits) -> StoredModel:
    head = _head(content)
    if len(content) > limits.for_projects.n_bytes:
        raise InputError(_(_TOO_LARGE, megabytes=limits.for_projects.megabytes))
    with reading():
        if _JSON.match(head):
            return read_xgboost(json.loads(content), {})
        if _UBJ.match(head):
            return read_xgboost(binary_json.parse(content), {})
        if _TEXT.match(head):
            return read_lightgbm(content.decode("utf-8-sig"))
    reasons = (reason for pattern, reason in _REFUSED.items() if re.match(pattern, head))
    reason = next(reasons, N_("This is not a model file of XGBoost or LightGBM."))
    raise InputError(sentences(_(reason), _(_HOW_TO_SAVE) * (reason != _CATBOOST)))


def read_model(source: Any, limits: Limits) -> StoredModel:
    """No library is imported: an object is known by the names of its classes."""
    if isinstance(source, str | os.PathLike | bytes | bytearray) or hasattr(source, "read"):
        return read_model_file(load(source, limits.for_projects), limits)
    kinds = {(each.__module__.partition(".")[0], each.__name__) for each in type(source).__mro__}
    if any(package == "catboost" for package, _name in kinds):
        raise InputError(_(_CATBOOST))
    is_sklearn = kinds & {("sklearn", f"Base{each}GradientBoosting") for each in ("", "Hist")}
    is_estimator = is_sklearn or kinds & {("xgboost", "XGBModel"), ("lightgbm", "LGBMModel")}
    if is_estimator and not hasattr(source, "n_features_in_"):
        raise InputError(_("This model has not been fitted yet."))
    with reading():
        if is_sklearn:
            return read_sklearn(source)
        if ("xgboost", "XGBModel") in kinds:
            saved = bytes(source.get_booster().save_raw("ubj"))
            return read_xgboost(binary_json.parse(saved), source.get_params())
        if ("xgboost", "Booster") in kinds:
            return read_xgboost(binary_json.parse(bytes(source.save_raw("ubj"))), {})
        if ("lightgbm", "LGBMModel") in kinds:
            stored = read_lightgbm(source.booster_.model_to_string())
            return replace(stored, labels=source.classes_.tolist()) if stored.n_classes else stored
        if ("lightgbm", "Booster") in kinds:
            return read_lightgbm(source.model_to_string())
    message = N_(
        "{kind} cannot be opened. Give a model file, or a fitted model of XGBoost, LightGBM, or "
        "scikit-learn's GradientBoosting or HistGradientBoosting."
    )
    raise InputError(_(message, kind=type(source).__name__))
