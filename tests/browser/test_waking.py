"""A server with an empty cache."""

import psutil
from playwright.sync_api import expect

from scripts import driver


def test_the_first_screen_does_not_wait_for_the_compiler(visitor, tmp_path):
    cold = {"NUMBA_CACHE_DIR": str(tmp_path)}
    with driver.serve(driver.streamlit_command(), environment=cold) as server:
        (compiler,) = visit_while_compiling(visitor, server)
        page = visitor(f"{server.url}/?example=cars", is_app=False)
        expect(page.get_by_text("Getting ready")).to_be_visible()
        expect(page.get_by_text("Round 1 of 100")).to_be_visible(timeout=120_000)
        assert not compiler.is_running()
        assert list(tmp_path.rglob("grower.grow_*.nbi"))


def visit_while_compiling(visitor, server):
    page = visitor(server.url)
    expect(page.get_by_text("f_0 = 1.475")).to_be_visible()
    return psutil.Process(server.pid).children()


def test_the_compiler_ends_with_its_server(visitor, tmp_path):
    cold = {"NUMBA_CACHE_DIR": str(tmp_path)}
    with driver.serve(driver.streamlit_command(), environment=cold) as server:
        (compiler,) = visit_while_compiling(visitor, server)
    compiler.wait(60)
    assert not list(tmp_path.rglob("tree_shap.*.nbi"))
