"""`explore` and the plots, in a real Jupyter kernel that has only the built wheel."""

import os
import re
import subprocess
import sys
import zipfile

import psutil
from jupyter_client.manager import start_new_kernel
from playwright.sync_api import expect

from scripts.driver import ROOT

CELL = """
import gbdt_core as gbdt, lightgbm
table = gbdt.example_table("penguins").astype({"island": "category"})
theirs = lightgbm.LGBMClassifier(n_estimators=7, verbose=-1)
theirs.fit(table[["island"]], table["species"])
model = gbdt.open_model(theirs, table, "species")
display(model, gbdt.plot_tree(model), gbdt.explore(model, browser=False), gbdt.__file__)
"""


def test_a_notebook_opens_the_app_and_leaves_nothing_behind(visitor, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"PYTHONPATH": str(site), "TMPDIR": str(scratch)}
    manager, client = start_new_kernel(cwd=str(scratch), env=environment)
    try:
        said = []
        reply = client.execute_interactive(CELL, output_hook=said.append, timeout=240)
        assert reply["content"]["status"] == "ok", reply["content"]
        shown = [each["content"]["data"] for each in said if each["msg_type"] == "display_data"]
        assert "LightGBM" in shown[0]["text/html"] and str(site) in shown[-1]["text/plain"]
        assert any("application/vnd.plotly.v1+json" in each for each in shown)
        page = visitor(re.search(r"http://127.0.0.1:\d+", shown[-2]["text/html"])[0], is_app=False)
        expect(page.locator("body")).to_contain_text("this model of 7 rounds", timeout=120_000)
        kernel = psutil.Process(manager.provisioner.pid)
        (server,) = kernel.children()
        kernel.kill()  # It gets no chance to tidy up.
        psutil.wait_procs([server], timeout=5)
        assert not server.is_running() or server.status() == psutil.STATUS_ZOMBIE
        assert not [path for path in scratch.rglob("*") if path.is_file()]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
