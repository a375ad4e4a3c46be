import pytest

from gbdt_core.cli import main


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
