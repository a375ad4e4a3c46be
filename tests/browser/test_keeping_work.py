"""Nothing that a visitor chose is lost, whatever happens to the page or its connection."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from scripts import driver
from scripts.driver import ROOT, go_to, settle
from scripts.relay import relayed
from tests.browser.conftest import (
    answer,
    click,
    downloaded,
    grid_with,
    main,
    paste,
    shared_link,
    type_cell,
)


def expect_start(page, mean):
    expect(grid_with(page, "f_0")).to_contain_text(mean)


def slide(page, _):
    driver.slider(page, "Trees").press("ArrowLeft")
    expect(main(page)).to_contain_text("1 tree removed")
    assert "trees=6" in page.url
    expect_start(page, "2.025")


def edit(page, _):
    type_cell(page, 1, "5.1")
    expect_start(page, "3.025")


def upload(page, folder):
    (file := folder / "plums.csv").write_text("x,y\n1,501\n2,503\n")
    page.locator("input[type=file]").set_input_files(file)
    expect_start(page, "502")


def switch_page(page, _):
    go_to(page, "Walkthrough")
    expect(main(page)).to_contain_text("(1.1 + 1.3 + 1.7 + 4) / 4")
    expect(main(page)).to_contain_text("Round (0 to 7)")


def download(page, _):
    assert "1.1,1.3,1.7,4]" in downloaded(page, "Project file")


FIRST_ACTIONS = [slide, edit, upload, switch_page, download]


def edited_page(visitor, url, action):
    page = visitor(f"{url}/?trees=7")
    type_cell(page, 4, "4")
    expect_start(page, "2.025")
    settle(page)
    if action is download:
        go_to(page, "Share")
    return page


@pytest.mark.parametrize("action", FIRST_ACTIONS)
def test_the_first_action_after_a_dropped_connection_works(server, visitor, tmp_path, action):
    with relayed(server.url) as relay:
        page = edited_page(visitor, relay.url, action)
        relay.drop(2)
        driver.wait_to_reconnect(page)
        action(page, tmp_path)
        page.close()


def test_the_first_action_after_a_restart_works(visitor, tmp_path):
    port, command = driver.free_port(), driver.streamlit_command()
    with driver.serve(command, port) as first:
        pages = [edited_page(visitor, first.url, action) for action in FIRST_ACTIONS]
        exercise = visitor(f"{first.url}/practice")
        answer(exercise, "1.475")
    with driver.serve(command, port) as second:
        for page, action in zip(pages, FIRST_ACTIONS, strict=True):
            page.locator('[data-test-connection-state="CONNECTED"]').wait_for(timeout=90_000)
            action(page, tmp_path)
        answer(exercise, "-0.375", "-0.175", "0.225", "0.325")
        expect(main(exercise)).to_contain_text("Step 3 of 7")
        assert "Traceback" not in second.log.read_text()


def test_an_exercise_keeps_its_step(server, visitor):
    with relayed(server.url) as relay:
        page = visitor(f"{relay.url}/practice")
        answer(page, "1.475")
        answer(page, "-0.375", "-0.175", "0.225", "0.325")
        driver.slider(page, "Trees").press("ArrowRight")
        settle(page)
        page.reload()
        expect(main(page)).to_contain_text("Step 3 of 7")
        settle(page)
        relay.drop(2)
        driver.wait_to_reconnect(page)
        answer(page, "0.14")
        expect(main(page)).to_contain_text("Step 4 of 7")
        page.close()


def test_an_exercise_link_opens_the_same_exercise_also_after_a_reload(server, visitor):
    teacher = visitor(f"{server.url}/practice?exercise_on=random&exercise=4&exercise_round=2")
    expect(grid := grid_with(teacher, "hours")).to_contain_text("f_1")
    table = grid.text_content()
    teacher.get_by_role("tab", name="For teachers").click()
    student = visitor(teacher.get_by_test_id("stCode").inner_text().strip())
    expect(grid_with(student, "hours")).to_have_text(table)
    student.reload()
    expect(grid_with(student, "hours")).to_have_text(table)


def test_the_view_survives_a_reload_and_travels_in_a_link(server, visitor):
    page = visitor(f"{server.url}/trees?example=penguins&row=7")
    driver.choose(page, "Class", "Chinstrap")
    click(page, "(Node|Leaf) 3")
    heading = main(page).get_by_role("heading", name=re.compile("node")).inner_text()
    go_to(page, "Features")
    driver.choose(page, "Feature", "sex")
    go_to(page, "Convergence")
    page.get_by_role("tab", name="Learning rates").click()
    page.get_by_test_id("stMultiSelect").get_by_role(
        "button", name=re.compile(r"0\.03")
    ).last.click()
    settle(page)
    page.reload()
    settle(page)
    for each in (page, visitor(shared_link(page, "Convergence"))):
        go_to(each, "Convergence")
        expect(main(each)).to_contain_text("Use rate 0.1 with")
        expect(main(each)).not_to_contain_text("Use rate 0.03 with")
        go_to(each, "Features")
        expect(main(each)).to_contain_text("With “sex” set to")
        go_to(each, "Trees")
        assert "Chinstrap" in heading and not heading.endswith("node 1")
        expect(main(each)).to_contain_text(heading)
        expect(main(each)).to_contain_text("Following row 7.")


def test_reset_brings_back_the_original_after_a_reload(server, visitor, tmp_path):
    page = visitor(f"{server.url}/data")
    (file := tmp_path / "mine.csv").write_text("x;y\n1;1,105\n2;1,31\n")
    driver.upload(page, file)
    for row, text in ((1, "1,315"), (2, "7")):
        type_cell(page, row, text)
        settle(page)
        page.reload()
        settle(page)
    expect(grid_with(page, "1,315")).to_contain_text("7")
    page.get_by_role("button", name="Reset").click()
    expect(grid_with(page, "1,105")).to_contain_text("1,31")


def test_back_from_a_link_returns_to_the_edited_table(server, visitor):
    link = shared_link(visitor(f"{server.url}/?example=rents"), "Overview")
    page = edited_page(visitor, server.url, None)
    page.goto(link)
    expect_start(page, "1418")
    settle(page)
    page.go_back()
    expect_start(page, "2.025")
    page.go_forward()
    expect_start(page, "1418")


def test_back_goes_to_the_previous_page_and_keeps_the_settings(server, visitor):
    page = visitor(server.url)
    go_to(page, "Walkthrough")
    for count in (6, 7, 8):
        driver.slider(page, "Trees").press("ArrowRight")
        expect(main(page)).to_contain_text(f"Round (0 to {count})")
    page.go_back()
    expect(grid_with(page, "f_0")).to_contain_text("f_8")
    assert page.url == f"{server.url}/?trees=8"


def test_the_whole_link_opens_after_a_cut_off_one(server, visitor):
    link = shared_link(visitor(f"{server.url}/?example=rents"), "Overview")
    page = visitor(link[:-20])
    expect(main(page)).to_contain_text("cut off")
    page.goto(link)
    expect_start(page, "1418")


def test_a_download_holds_what_was_just_typed(server, visitor):
    page = visitor(f"{server.url}/share?more=1")
    for seed in (7, 8):
        page.get_by_role("spinbutton", name="Seed").fill(str(seed))
        assert json.loads(downloaded(page, "Project file"))["settings"]["seed"] == seed
    go_to(page, "Predict")
    box = page.get_by_test_id("stDataFrame").first.bounding_box()
    page.mouse.dblclick(box["x"] + box["width"] - 40, box["y"] + 50, delay=100)
    page.locator("#portal textarea").fill("99")
    assert "5,25,99," in downloaded(page, "The rows with their predictions")


@pytest.mark.parametrize("path", ["", "data"])
def test_a_paste_is_read_as_one_and_a_wide_one_is_named(server, visitor, path):
    page = visitor(f"{server.url}/{path}")
    paste(page, 1, "1\t5\t20\t1,1\n2\t7\t30\t1,325\n3\t21\t70\t1,75\n4\t30\t60\t1,805")
    settle(page, 700)
    expect(page.get_by_test_id("stAlert")).to_have_count(0)
    paste(page, 2, "2\t7\t30\t1,3\tlost")
    expect(main(page)).to_contain_text("had 5 columns, but the grid has room for only 4 columns")
    go_to(page, "Walkthrough")
    expect(main(page)).to_contain_text("(1.1 + 1.3 + 1.75 + 1.805) / 4")


def test_a_link_keeps_a_base_path_that_ends_like_a_page(visitor):
    base = {"STREAMLIT_SERVER_BASE_URL_PATH": "boosted-trees"}
    with driver.serve(driver.streamlit_command(), environment=base) as server:
        link = shared_link(visitor(f"{server.url}/?example=rents"), "Overview")
        assert link.startswith(f"{server.url}/?table=link")
        expect_start(visitor(link), "1418")


def sparse_table(path, n_rows, n_columns):
    random = np.random.default_rng(0)
    cells = random.integers(0, 10, (n_rows, n_columns)).astype(str).astype(object)
    cells[:, :-1][random.random((n_rows, n_columns - 1)) < 0.7] = ""
    pd.DataFrame(cells).add_prefix("c").to_csv(path, index=False)


def dense_table(path, n_rows, n_columns):
    cells = np.random.default_rng(0).random((n_rows, n_columns))
    pd.DataFrame(cells).add_prefix("c").to_parquet(path, use_dictionary=False)


@pytest.mark.parametrize(
    ("write", "shape"), [(sparse_table, (20_000, 150)), (dense_table, (100_000, 13))]
)
def test_the_project_of_a_table_at_the_limit_opens_again(server, visitor, tmp_path, write, shape):
    write(file := tmp_path / "large", *shape)
    page = visitor(f"{server.url}/share?trees=2")
    go_to(page, "Overview")
    driver.upload(page, file)
    expect(first := grid_with(page, "f_2")).to_contain_text(f"c{shape[1] - 1}")
    shown = first.text_content()
    go_to(page, "Share")
    (saved := tmp_path / "large.gbdt.json").write_text(downloaded(page, "Project file"))
    driver.upload(other := visitor(server.url), saved)
    expect(grid_with(other, "f_2")).to_have_text(shown)


def test_the_commands_project_is_there_again_after_a_reload(visitor, tmp_path):
    document = json.loads((ROOT / "tests" / "samples" / "version_1.gbdt.json").read_bytes())
    for column in document["table"]["columns"]:
        column["cells"] *= 12_000
    (file := tmp_path / "big.gbdt.json").write_text(json.dumps(document))
    with driver.serve([*driver.COMMAND[:-1], str(file), "--port"]) as server:
        page = visitor(server.url)
        page.reload()
        expect(page.get_by_test_id("stSidebar")).to_contain_text("96,000 rows, predicting “rent”")
        driver.choose(page, "Target", "Target: rooms")
        page.reload()
        expect(page.get_by_test_id("stSidebar")).to_contain_text("96,000 rows, predicting “rooms”")
