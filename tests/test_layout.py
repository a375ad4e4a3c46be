"""The rules of docs/architecture.md that import-linter cannot check."""

import graphlib
import re
from collections import Counter

import grimp

from scripts.driver import ROOT

PACKAGE = ROOT / "gbdt_core"
FILES = [*PACKAGE.rglob("*.py"), *(ROOT / "pages").glob("*.py")]


def test_no_two_modules_import_each_other_even_for_types():
    graph = grimp.build_graph("gbdt_core", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 50


def test_no_two_files_have_one_name():
    names = Counter(path.name for path in FILES if path.name != "__init__.py")
    assert not [name for name, count in names.items() if count > 1]


def test_nothing_above_the_model_touches_the_engines_records():
    core = (PACKAGE / "engine", PACKAGE / "model")
    above = [path for path in FILES if path.parent not in core]
    inside = re.compile(
        r"\.flat\b|\._run\b(?!,)|\._record\b|\._forest\b|flat_trees|engine\.boosting"
    )
    assert not [path.name for path in above if inside.search(path.read_text("utf-8"))]
