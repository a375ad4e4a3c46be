"""Links across servers, browsers, frames and proxies."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from scripts import driver
from scripts.driver import ROOT, go_to, settle
from tests.browser.conftest import grid_with, main, shared_link, type_cell


def csv_file(folder, name, offset, repeats=1):
    rows = f"1,{offset + 1}\n2,{offset + 3}\n" * repeats
    (file := folder / f"{name}.csv").write_text(f"x,{name}\n{rows}")
    return file


def test_a_link_rebuilds_the_view_on_a_freshly_started_server(visitor):
    port = driver.free_port()
    with driver.serve(port=port) as first:
        page = visitor(f"{first.url}/?trees=7&rate=0.3&depth=2&tree=3&node=2")
        type_cell(page, 4, "2.35")
        settle(page)
        go_to(page, "Predict")
        prediction = page.get_by_test_id("stMetricValue").inner_text()
        link = shared_link(page, "Trees")
        page.close()
    with driver.serve(port=port):
        page = visitor(link)
        expect(main(page)).to_contain_text("Tree 3, node 2")
        assert "#" not in page.url
        go_to(page, "Predict")
        expect(page.get_by_test_id("stMetricValue")).to_have_text(prediction)
        page.reload()
        expect(page.get_by_test_id("stMetricValue")).to_have_text(prediction)


def test_a_deep_link_to_a_freshly_started_server(visitor):
    with driver.serve(driver.streamlit_command()) as server:
        page = visitor(f"{server.url}/predict?rate=0.3")
        expect(page.get_by_test_id("stMetricValue")).to_have_text("1.6955")
        expect(driver.slider(page, "Trees")).to_be_attached()


def test_links_that_cannot_be_opened_say_why(server, visitor):
    link = shared_link(visitor(server.url), "Overview")
    for broken in (link[:-20], link.partition("#")[0]):
        page = visitor(broken)
        expect(main(page)).to_contain_text("cut off")
        expect(page.get_by_role("table")).to_have_count(0)


def test_a_link_opens_in_a_frame_of_the_same_origin(server, visitor):
    link = shared_link(visitor(f"{server.url}/?example=rents"), "Predict")
    page = visitor("about:blank", is_app=False)
    page.route(
        "**/outer",
        lambda route: route.fulfill(
            content_type="text/html", body='<iframe src="/" width=1300 height=900>'
        ),
    )
    page.goto(f"{server.url}/outer#{link.partition('#')[2]}")
    expect(page.frame_locator("iframe").get_by_test_id("stMetricValue")).to_have_text("1349.58")
    assert "#" not in page.url


def test_two_visitors_at_once_keep_their_own_tables(server, visitor, tmp_path):
    pages = {name: visitor(server.url) for name in ("apples", "pears")}
    for offset, (name, page) in zip((700, 900), pages.items(), strict=True):
        driver.upload(page, csv_file(tmp_path, name, offset))
    for page in pages.values():
        driver.slider(page, "Trees").press("ArrowLeft")
    expect(grid_with(pages["apples"], "f_0")).to_contain_text("702")
    expect(grid_with(pages["pears"], "f_0")).to_contain_text("902")
    stranger = visitor(pages["apples"].url)
    expect(main(stranger)).to_contain_text("this browser tab does not have")
    assert "apples" not in stranger.content() + server.log.read_text()


def test_a_large_upload_touches_no_disk_and_is_said_not_to_survive_a_reload(visitor, tmp_path):
    (file := tmp_path / "large.csv").write_text("x,y\n" + f"{1 / 3},{2 / 3}\n" * 80_000)
    (scratch := tmp_path / "scratch").mkdir()
    with driver.serve(driver.streamlit_command(), environment={"TMPDIR": str(scratch)}) as server:
        page = visitor(server.url)
        untouched = scratch.stat().st_mtime_ns
        driver.upload(page, file)
        expect(main(page)).to_contain_text("after a reload it must be uploaded again")
        assert scratch.stat().st_mtime_ns == untouched
        page.reload()
        expect(main(page)).to_contain_text("Upload it again")


def test_files_are_built_on_a_click(server, visitor):
    page = visitor(f"{server.url}/share")
    for label, text in (
        ("Project file", '"example":"height"'),
        ("Worked solution", "Prediction: 1.5876"),
    ):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        assert text in download.value.path().read_text("utf-8")


def test_the_documented_nginx_block_serves_the_app_under_a_base_path(visitor, tmp_path):
    if not (nginx := shutil.which("nginx")):
        pytest.skip("nginx is not installed. On Debian: apt-get install nginx-light")
    block = (ROOT / "docs" / "hosting.md").read_text("utf-8").split("```nginx")[1].split("```")[0]
    port, base = driver.free_port(), {"STREAMLIT_SERVER_BASE_URL_PATH": "gbdt"}
    with driver.serve(driver.streamlit_command(), environment=base) as server:
        folders = "".join(
            f"{name}_temp_path .;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        location = block.replace("http://127.0.0.1:8501", server.url.removesuffix("/gbdt"))
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {} "
            f"http {{ access_log access.log; {folders} "
            f"server {{ listen 127.0.0.1:{port}; {location} }} }}"
        )
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                driver.wait_until_up(f"http://127.0.0.1:{port}/gbdt", proxy)
                page = visitor(f"http://127.0.0.1:{port}/gbdt/")
                driver.upload(page, csv_file(tmp_path, "plums", 500))
                link = shared_link(page, "Walkthrough")
                assert link.startswith(f"http://127.0.0.1:{port}/gbdt/walkthrough?")
                expect(main(visitor(link))).to_contain_text("(501 + 503) / 2 = 502")
            finally:
                proxy.terminate()
    log = (tmp_path / "access.log").read_text()
    assert "table=link" in log and link[-30:] not in log


def test_the_command_runs_from_a_wheel_that_cannot_cache(visitor, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT],
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    assert [each.name for each in site.iterdir() if "dist-info" not in each.name] == ["gbdt_core"]
    # Files stand where numba wants folders, which stops root too.
    (blocker := site / "gbdt_core" / "engine" / "__pycache__").touch()
    (blocker.parent / "numba_workarounds" / "__pycache__").touch()
    environment = {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(blocker), "NUMBA_CACHE_DIR": ""}
    command = [*driver.COMMAND[:-1], str(csv_file(tmp_path, "figs", 300, 1000)), "--port"]
    with driver.serve(command, environment=environment, folder=tmp_path) as server:
        page = visitor(server.url, is_app=False)
        expect(main(page)).to_contain_text("Getting ready")
        expect(grid_with(page, "f_0")).to_contain_text("302", timeout=120_000)
        expect(main(page)).to_contain_text("100MB")
        expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)  # Our config was found.
