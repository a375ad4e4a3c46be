import pytest

from gbdt_core.cli import main
from tests.opening.libraries import fitted, rows_and_target, saved


@pytest.mark.parametrize(
    ("content", "message"), [(None, "cannot be opened"), ("a,b\n1,2,3\n", "Line 2 has 3 cells")]
)
def test_a_bad_table_is_refused_before_the_server_starts(tmp_path, content, message):
    if content:
        (tmp_path / "mine.csv").write_text(content)
    with pytest.raises(SystemExit, match=message):
        main([str(tmp_path / "mine.csv")])


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("GBDT_MAX_ROWS", "many")
    with pytest.raises(SystemExit, match="GBDT_MAX_ROWS must be a whole number"):
        main([])


def test_a_table_that_does_not_suit_the_model_is_refused(tmp_path):
    (tmp_path / "model.json").write_bytes(saved(fitted("xgboost", *rows_and_target())))
    (tmp_path / "mine.csv").write_text("x,y\n1,2\n3,4\n")
    with pytest.raises(SystemExit, match="The model needs the columns"):
        main([str(tmp_path / "mine.csv"), str(tmp_path / "model.json")])
