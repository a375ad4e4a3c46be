import json
import pickle
import re
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

import gbdt_core as gbdt
from gbdt_core.opening import stored_model
from tests.opening.libraries import fitted, rows_and_target, saved

ROWS, TARGET = rows_and_target(n_rows=200)


@cache
def small_file(form):
    kind = "lightgbm" if form == "text" else "xgboost"
    return saved(fitted(kind, ROWS, TARGET, n_estimators=2, max_depth=2), form)


@pytest.mark.parametrize(
    ("kind", "options", "name"),
    [
        ("xgboost", {"objective": "count:poisson"}, "count:poisson"),
        ("xgboost", {"booster": "dart"}, "dart"),
        ("xgboost", {"num_parallel_tree": 2}, "num_parallel_tree"),
        ("xgboost", {"missing": 0}, "missing=0"),
        ("lightgbm", {"objective": "huber"}, "huber"),
        ("lightgbm", {"boosting_type": "dart"}, "dart"),
        ("lightgbm", {"linear_tree": True}, "linear_tree"),
        ("lightgbm", {"reg_sqrt": True}, "sqrt"),
        ("lightgbm", {"zero_as_missing": True}, "zero_as_missing"),
        ("hist", {"loss": "poisson"}, "poisson"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name(kind, options, name):
    with pytest.raises(gbdt.InputError, match=name):
        gbdt.open_model(fitted(kind, ROWS, TARGET, **options))


def test_other_sources_are_refused_by_name():
    model = fitted("xgboost", ROWS, TARGET)
    accented = ROWS.assign(kind=ROWS["kind"].cat.rename_categories({"c": "é"}))
    for source, reason in [
        (pickle.dumps(model), "pickle.*save_model"),
        (model.get_booster().get_dump()[0].encode(), "text dump"),
        (json.dumps(fitted("lightgbm", ROWS, TARGET).booster_.dump_model()).encode(), "text dump"),
        (b"CBM1\0\0", "CatBoost"),
        (fitted("xgboost", ROWS, np.column_stack([TARGET, TARGET])), "several targets"),
        (fitted("xgboost", accented, TARGET), "not ASCII"),
        (type(model)(), "not been fitted"),
        (b"a,b\n1,2", "not a model file"),
        (3, "int cannot"),
    ]:
        with pytest.raises(gbdt.InputError, match=reason):
            gbdt.open_model(source)


@pytest.mark.parametrize("child", [0, 2, 99, -1, -5, 1.5])
def test_a_loop_or_a_child_out_of_range_is_refused(child):
    document = json.loads(small_file("json"))
    document["learner"]["gradient_booster"]["model"]["trees"][1]["left_children"][0] = child
    with pytest.raises(gbdt.InputError, match="damaged"):
        gbdt.open_model(json.dumps(document).encode())


@pytest.mark.parametrize("form", ["json", "ubj", "text"])
def test_a_file_that_is_cut_off_or_past_a_limit_is_refused(form, monkeypatch):
    content = small_file(form)
    for end in range(30, len(content) - 1, 37):
        with pytest.raises(gbdt.InputError, match="cut off"):
            gbdt.open_model(content[:end])
    monkeypatch.setattr(stored_model, "MOST_NODES", 5)
    with pytest.raises(gbdt.InputError, match="more nodes"):
        gbdt.open_model(content)


@pytest.mark.filterwarnings("ignore::gbdt_core.InputWarning")
@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(some.sampled_from(["json", "ubj", "text"]), some.randoms(use_true_random=True))
def test_a_damaged_file_is_refused_or_still_adds_up(form, random):
    content = small_file(form)
    spots = list(re.finditer(rb"(?s)." if form == "ubj" else rb"-?\d[\d.E-]*", content[:3500]))
    start, stop = random.choice(spots).span()
    texts = [b"0", b"1", b"-1", b"7", b"99999999999", b"1e999", b"NaN", b"", b"null", b"[]"]
    patch = bytes([random.randrange(256)]) if form == "ubj" else random.choice(texts)
    with suppress(gbdt.InputError):
        model = gbdt.open_model(content[:start] + patch + content[stop:])
        parts = model.contributions(ROWS[:20]).to_numpy()
        gaps = np.abs(parts.sum(axis=1) - model.predict(ROWS[:20]))
        assert gaps.max() <= 1e-9 * max(np.abs(parts).max(), model.ensemble.largest_value)
